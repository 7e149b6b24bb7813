package postgres

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/cellblock-run/cellblock/internal/host/run/store"
	"github.com/cellblock-run/cellblock/internal/testing/testpg"
)

func TestHostsThatStartTogetherMigrateOnce(t *testing.T) {
	t.Parallel()
	url := testpg.URL(t)
	var starting sync.WaitGroup
	for range 8 {
		s := open(t, url, Options{})
		starting.Go(func() {
			if _, err := s.List(t.Context(), ""); err != nil {
				t.Error(err)
			}
		})
	}
	starting.Wait()
	if got := query(t, url, "SELECT string_agg(version::text, ' ') FROM cellblock.version"); got != fmt.Sprint(len(migrations)) {
		t.Fatal(got)
	}
}

func TestADatabaseThatCannotBeUsedSaysWhy(t *testing.T) {
	t.Parallel()
	url := testpg.URL(t)
	create(t, open(t, url, unrenewed), "a")
	query(t, url, "UPDATE cellblock.version SET version = 99")
	for url, why := range map[string]string{
		url: "schema version 99",
		url + "&default_transaction_isolation=serializable": "read committed",
		strings.Replace(url, testpg.Password, "wrong", 1):   "password authentication failed",
		strings.Replace(url, "/test", "/missing", 1):        "does not exist",
	} {
		if _, err := open(t, url, Options{}).List(t.Context(), ""); !errors.Is(err, store.ErrStore) || errors.Is(err, store.ErrAway) || !strings.Contains(err.Error(), why) {
			t.Errorf("%v, want %q", err, why)
		}
	}
}

func TestAnOrdinaryRoleWithOnlyItsSchemaIsEnough(t *testing.T) {
	t.Parallel()
	url := testpg.URL(t)
	role := "role_" + query(t, url, "SELECT current_database()")
	query(t, url, fmt.Sprintf("CREATE ROLE %s LOGIN PASSWORD '%s'; CREATE SCHEMA cellblock AUTHORIZATION %[1]s", role, testpg.Password))
	s := open(t, strings.Replace(url, testpg.User+":", role+":", 1)+"&search_path=nowhere", unrenewed)
	log := create(t, s, "a")
	must(t, begin(log, 0))
	log.Close()
	must(t, s.Remove(t.Context(), "a"))
}

func TestNoErrorHasThePassword(t *testing.T) {
	t.Parallel()
	// Those that are well formed lead to an empty directory, or to the test's own server.
	nowhere, served := "host="+t.TempDir(), testpg.URL(t)
	var checking sync.WaitGroup
	for _, url := range []string{
		"postgres://u:SECRET@/db?" + nowhere, "postgresql://u@/db?password=SECRET&" + nowhere, "postgres:///db?sslpassword=SECRET&" + nowhere,
		" postgres://u:SECRET%40x@/db?" + nowhere + "\n", strings.Replace(served, testpg.Password, "SECRET", 1),
		"postgres://u:x@SECRET@/db?" + nowhere, "postgres://u:1/SECRET@/db?" + nowhere, "postgres://u:x?SECRET@/db?" + nowhere,
		"postgres://u:SECRET%zz@/db?" + nowhere, "postgres://u:SECRET/db?" + nowhere, "postgres://?password=x@SECRET&" + nowhere,
		"postgres://u:SECRET@/db?sslmode=odd&" + nowhere, "postgres:///db?password=x&SECRET&" + nowhere,
		"postgres://u:SECRET@[/db?" + nowhere, "postgres://u:SECRET@/db?pool_max_conns=x&" + nowhere,
		"password = SECRET " + nowhere, "mysql://u:SECRET@/db", "postgres:/u:SECRET@/db", "u:SECRET@/db",
	} {
		checking.Go(func() {
			s, err := Open(url, Options{})
			if err == nil {
				defer s.Close()
				_, err = s.List(t.Context(), "")
			}
			if err == nil || strings.Contains(fmt.Sprintf("%v %+v %#v", err, err, err), "SECRET") {
				t.Errorf("%q: %v", url, err)
			}
		})
	}
	checking.Wait()
}

func FuzzURL(f *testing.F) {
	f.Add("u", "", "", "h:5432/db?sslmode=disable")
	f.Add("u", "1/", "?x", "/db")
	f.Fuzz(func(t *testing.T, user, before, after, rest string) {
		const secret = "SECRET"
		// With these, parsing would read files.
		if all := user + before + after + rest; strings.Contains(all, secret) || strings.Contains(all, "=") && rest != "h:5432/db?sslmode=disable" {
			t.Skip()
		}
		config, err := parse("postgres://" + user + ":" + before + secret + after + "@" + rest)
		shown := fmt.Sprint(err)
		if err == nil {
			shown = fmt.Sprint(config.ConnConfig.Host, config.ConnConfig.User, config.ConnConfig.Database, config.ConnConfig.RuntimeParams)
		}
		if strings.Contains(shown, secret) {
			t.Fatal(shown)
		}
	})
}
