package store

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/testkit/dbtest"
)

func open(t *testing.T, address string) *DB {
	t.Helper()
	db, err := Open(t.Context(), address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return db
}

var (
	pull = Pull{Repository: 1 << 33, Number: 7}
	seen = gate.Witness{
		Reviews: map[int64]string{1 << 34: "first"},
		Pushes:  []gate.Push{{After: "first", By: gate.Account{Login: "claude[bot]", Bot: true}}},
		Taints:  []gate.Taint{{Kind: gate.TaintPusher, Agent: "o'brien", Source: "'); DROP TABLE taintgate_taints; --"}},
	}
)

func TestWhatWasSeenFirstStands(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, address string) {
		db := open(t, address)
		for _, w := range []gate.Witness{seen, seen, {Reviews: map[int64]string{1 << 34: "moved"}}} {
			if err := db.Transact(t.Context(), func(tx *sql.Tx) error { return Witness(t.Context(), tx, pull, w) }); err != nil {
				t.Fatal(err)
			}
		}
		db.Close()
		db = open(t, address)
		if got, err := db.Witnessed(t.Context(), pull); err != nil || !reflect.DeepEqual(got, seen) {
			t.Errorf("got %+v, %v", got, err)
		}
		if got, err := db.Witnessed(t.Context(), Pull{Repository: 2, Number: 7}); err != nil || len(got.Taints)+len(got.Pushes)+len(got.Reviews) > 0 {
			t.Errorf("another repository has %+v, %v", got, err)
		}
	})
}

// The sample is frozen: it is what a user's database of that version holds.
func TestSchemaVersion1OpensWhole(t *testing.T) {
	sample, err := os.ReadFile("testdata/version1.sql")
	if err != nil {
		t.Fatal(err)
	}
	dbtest.Each(t, func(t *testing.T, address string) {
		raw, err := connect(t.Context(), address)
		if err != nil {
			t.Fatal(err)
		}
		if _, err = raw.Exec(string(sample)); errors.Join(err, raw.Close()) != nil {
			t.Fatal(err)
		}
		db := open(t, address)
		if got, err := db.Witnessed(t.Context(), pull); err != nil || !reflect.DeepEqual(got, seen) {
			t.Errorf("got %+v, %v", got, err)
		}
		if has, err := db.HasCheck(t.Context(), Commit{pull.Repository, "first"}, "digest"); !has || err != nil {
			t.Errorf("the check run is forgotten: %v", err)
		}
	})
}

func TestLaterSchemaIsRefused(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, address string) {
		if _, err := open(t, address).Exec(`INSERT INTO taintgate_schema (version) VALUES (999)`); err != nil {
			t.Fatal(err)
		}
		if _, err := Open(t.Context(), address); err == nil || !strings.Contains(err.Error(), "version 999") {
			t.Errorf("got %v", err)
		}
	})
}

func TestReplicasMigrateTogether(t *testing.T) {
	address := dbtest.Postgres(t)
	var replicas sync.WaitGroup
	for range 4 {
		replicas.Go(func() {
			if db, err := Open(t.Context(), address); err != nil {
				t.Error(err)
			} else {
				db.Close()
			}
		})
	}
	replicas.Wait()
}

func TestWrongAddressIsRefusedWithoutItsPassword(t *testing.T) {
	for _, address := range []string{"mysql://me:hunter2@127.0.0.1/db", "postgres://me:hunter2%@127.0.0.1:port/db", "host=127.0.0.1 password=hunter2"} {
		if _, err := Open(t.Context(), address); !errors.Is(err, ErrAddress) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", address, err)
		}
	}
}

func TestOtherFileIsLeftAsItIs(t *testing.T) {
	path, text := filepath.Join(t.TempDir(), "notes.txt"), strings.Repeat("Not a database.\n", 100)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := Open(t.Context(), path)
	if after, _ := os.ReadFile(path); err == nil || string(after) != text {
		t.Errorf("got %v, and the file has %d bytes", err, len(after))
	}
}
