package sqlite

import (
	"context"

	"github.com/cellblock-run/cellblock/internal/host/run/store"
)

// Page implements store.Database. It walks an index from the place until the page is full.
func (s *database) Page(ctx context.Context, q store.Query) ([]store.Row, error) {
	scope := "+id >= ?1 AND +id < ?2" // the + keeps SQLite from using the index of ids, and sorting them all
	if q.ByTenant() {
		scope += " AND rtrim(id, replace(id, '/', '')) = ?1"
	}
	return s.rows(ctx, scope+` AND (created_ms, id) > (?3, ?4) AND ?5 IN ('', state)
		AND NOT EXISTS (SELECT key, value FROM json_each(?6) EXCEPT SELECT key, value FROM json_each(metadata))
		ORDER BY created_ms, id LIMIT ?7`,
		q.Prefix, store.PrefixEnd(q.Prefix), q.After.CreatedMs, q.After.ID, string(q.State), q.Metadata.String(), q.Limit)
}
