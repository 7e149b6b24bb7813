package postgres

import "github.com/cellblock-run/cellblock/internal/host/run/store"

// alive is false of a deleted run whose forks share its rows.
const alive = "cellblock.alive(id)"

// Origin implements store.Database.
func (d *database) Origin(run int64) (o store.Origin, err error) {
	err = d.do(d.life, brief, one("SELECT coalesce(parent, 0), parent_entries, parent_files FROM cellblock.runs WHERE run = $1", []any{run},
		&o.Parent, &o.Entries, &o.Files))
	return o, err
}
