package postgres

import (
	"context"
	"strings"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/run/store"
)

// Page implements store.Database.
func (d *database) Page(ctx context.Context, q store.Query) ([]store.Row, error) {
	scope := "substr(id, 1, length($1::bytea)) = $1"
	if q.ByTenant() {
		scope = "tenant = $1"
	}
	return collect(ctx, d, bulky, scanRow, "SELECT "+rowColumns+" FROM cellblock.runs WHERE "+alive+" AND "+scope+`
		AND (created_ms, id) > ($2, $3) AND $4 IN ('', state) AND metadata @> $5 ORDER BY created_ms, id LIMIT $6`,
		raw(q.Prefix), q.After.CreatedMs, raw(q.After.ID), string(q.State), metadataPairs(q.Metadata), q.Limit)
}

// metadataPairs is the column's form: KEY=VALUE, in bytes, which jsonb would not hold in every encoding. No key has a "=".
func metadataPairs(metadata cell.Metadata) [][]byte {
	pairs := [][]byte{}
	for key, value := range metadata.Map() {
		pairs = append(pairs, []byte(key+"="+value))
	}
	return pairs
}

func readMetadata(pairs [][]byte) (cell.Metadata, error) {
	values := map[string]string{}
	for _, pair := range pairs {
		key, value, _ := strings.Cut(string(pair), "=")
		values[key] = value
	}
	return cell.NewMetadata(values)
}
