package postgres

import (
	"context"
	_ "embed"
	"fmt"

	"github.com/jackc/pgx/v5"
)

//go:embed schema1.sql
var schema1 string

// migrations[n] takes the schema from version n to n+1. Only ever append.
var migrations = []string{schema1}

// migration is one message and one transaction, so a host that dies or stops holds up no other. Those
// that start together take turns, and all but the first find nothing to do.
const migration = `
SELECT pg_advisory_xact_lock(1128418379, -1);
DO $start$ BEGIN
	IF NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = 'cellblock') THEN
		CREATE SCHEMA cellblock;
	END IF;
	IF NOT EXISTS (SELECT FROM pg_tables WHERE schemaname = 'cellblock' AND tablename = 'version') THEN
		CREATE TABLE cellblock.version AS SELECT 0 AS version;
		ALTER TABLE cellblock.version ADD PRIMARY KEY (version);
	END IF;
END $start$;
DO $step$ BEGIN
	IF (SELECT version FROM cellblock.version) = %d THEN
		%s
		UPDATE cellblock.version SET version = version + 1;
	END IF;
END $step$`

// migrate does nothing once it has succeeded.
func (d *database) migrate(ctx context.Context, conn *pgx.Conn) error {
	for !d.migrated.Load() {
		var isolation string
		var made bool
		var version int
		err := conn.QueryRow(ctx, `SELECT current_setting('transaction_isolation'),
			EXISTS (SELECT FROM pg_tables WHERE schemaname = 'cellblock' AND tablename = 'version')`).Scan(&isolation, &made)
		if err == nil && made {
			err = conn.QueryRow(ctx, "SELECT version FROM cellblock.version").Scan(&version)
		}
		switch {
		case err != nil:
			return err
		case isolation != "read committed":
			// The quotas depend on seeing what was committed while a lock was awaited.
			return fmt.Errorf("its transactions are %s; run ALTER ROLE CURRENT_USER SET default_transaction_isolation = 'read committed'", isolation)
		case version > len(migrations) || version < 0:
			return fmt.Errorf("it has schema version %d, and this Cellblock knows only up to version %d; use a newer one", version, len(migrations))
		case version == len(migrations):
			d.migrated.Store(true)
		default:
			if err := conn.PgConn().Exec(ctx, fmt.Sprintf(migration, version, migrations[version])).Close(); err != nil {
				return err
			}
		}
	}
	return nil
}
