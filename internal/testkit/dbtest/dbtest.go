// Package dbtest makes empty databases for tests.
package dbtest

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

// Variable holds the URL of a PostgreSQL database in which tests may create
// schemas. .ci/run sets it.
const Variable = "TAINTGATE_TEST_POSTGRES"

// Kinds returns a maker for each kind of database that is at hand.
func Kinds() map[string]func(testing.TB) string {
	kinds := map[string]func(testing.TB) string{"SQLite": SQLite}
	if os.Getenv(Variable) != "" {
		kinds["PostgreSQL"] = Postgres
	}
	return kinds
}

// Each runs a test on each kind of database, skipping those that are absent.
func Each(t *testing.T, test func(t *testing.T, address string)) {
	t.Parallel()
	for name, create := range map[string]func(testing.TB) string{"SQLite": SQLite, "PostgreSQL": Postgres} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, create(t))
		})
	}
}

// SQLite returns the path of a file that does not exist yet.
func SQLite(t testing.TB) string { return filepath.Join(t.TempDir(), "gate #1?.db") }

// Postgres returns the URL of an empty schema, or skips the test.
func Postgres(t testing.TB) string {
	t.Helper()
	server := os.Getenv(Variable)
	if server == "" {
		t.Skipf("needs PostgreSQL: set %s, as .ci/run does", Variable)
	}
	address, err := url.Parse(server)
	if err != nil {
		t.Fatal(err)
	}
	run := func(statement string) {
		connection, err := pgx.Connect(context.Background(), server)
		if err != nil {
			t.Fatal(err)
		}
		defer connection.Close(context.Background())
		if _, err := connection.Exec(context.Background(), statement); err != nil {
			t.Fatal(err)
		}
	}
	schema := "test_" + strings.ToLower(rand.Text()[:12])
	run("CREATE SCHEMA " + schema)
	t.Cleanup(func() { run("DROP SCHEMA " + schema + " CASCADE") })
	query := address.Query()
	query.Set("search_path", schema)
	address.RawQuery = query.Encode()
	return address.String()
}
