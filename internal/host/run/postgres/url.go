package postgres

import (
	"errors"
	"io/fs"
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"
)

// No error here quotes the URL or wraps one of pgx's: in a URL that is malformed, any part may be the password.

// IsURL reports whether text starts as a store's URL does.
func IsURL(text string) bool {
	return strings.HasPrefix(text, "postgres://") || strings.HasPrefix(text, "postgresql://")
}

// Check reports what is wrong with a URL. It does not connect.
func Check(url string) error {
	_, err := parse(url)
	return err
}

func parse(url string) (*pgxpool.Config, error) {
	url = strings.TrimSpace(url) // as it comes from a file of secrets
	if !IsURL(url) {
		return nil, errors.New("the store's URL must look like postgres://USER:PASSWORD@HOST:PORT/DATABASE; for SQLite give none, and name its directory in CELLBLOCK_STATE")
	}
	// pgx would take the rest of such a password for a host or a database, which errors name.
	_, rest, _ := strings.Cut(url, "://")
	if at := strings.LastIndex(rest, "@"); at >= 0 && strings.ContainsAny(rest[:at], "@/?") {
		return nil, errors.New("the store's URL is ambiguous: within a name or a password, write @ as %40, / as %2F and ? as %3F")
	}
	config, err := pgxpool.ParseConfig(url)
	if file, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, errors.New("the store's URL names a file that can't be read: " + file.Error())
	} else if err != nil {
		return nil, errors.New("the store's URL, or a PG variable that completes it, is not valid: check its port, sslmode and other parameters, and write % as %25")
	}
	if !strings.Contains(url, "pool_max_conns=") {
		config.MaxConns = 16
	}
	return config, nil
}
