package store

import (
	"context"
	"slices"

	"github.com/cellblock-run/cellblock/cell"
)

// Abandoned reads the rows of the runs under prefix that have an unfinished frame and no owner.
func (s *Store) Abandoned(ctx context.Context, prefix string) ([]Row, error) {
	// Hosts keep asking a database that they share, so that one picks the rows itself.
	if db, ok := s.db.(interface {
		Abandoned(context.Context, string) ([]Row, error)
	}); ok {
		return db.Abandoned(ctx, prefix)
	}
	rows, err := s.Rows(ctx, prefix)
	return slices.DeleteFunc(rows, func(r Row) bool { return r.Busy || r.State != cell.RunUnfinished }), err
}
