package store

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"
	"log/slog"

	"github.com/riverqueue/river/rivermigrate"
)

// File N takes the schema to version N. A released file is never edited.
//
//go:embed migrations/*.sql
var migrations embed.FS

// migrationLock is the advisory lock that replicas take in turn as they start.
const migrationLock = 0x7461696e74 // "taint"

func (db *DB) migrate(ctx context.Context) error {
	if err := db.PingContext(ctx); err != nil {
		return err
	}
	if db.Shared {
		turn, err := db.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		defer func() { _ = turn.Rollback() }() // Ending it frees the lock.
		if _, err := turn.ExecContext(ctx, `SELECT pg_advisory_xact_lock($1)`, int64(migrationLock)); err != nil {
			return err
		}
	}
	// Ours go first, so that a database from a later release is left untouched.
	if err := db.Transact(ctx, func(tx *sql.Tx) error { return migrateOwn(ctx, tx) }); err != nil {
		return err
	}
	migrator, err := rivermigrate.New(db.River, &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err == nil {
		_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	}
	if err != nil {
		return fmt.Errorf("migrating the job queue: %w", err)
	}
	return nil
}

func migrateOwn(ctx context.Context, tx *sql.Tx) error {
	files, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, `CREATE TABLE IF NOT EXISTS taintgate_schema (version INTEGER PRIMARY KEY)`); err != nil {
		return err
	}
	var version int
	if err := tx.QueryRowContext(ctx, `SELECT COALESCE(MAX(version), 0) FROM taintgate_schema`).Scan(&version); err != nil {
		return err
	}
	if version > len(files) {
		return fmt.Errorf("its schema is version %d, and this taintgate knows only up to %d; run a later release", version, len(files))
	}
	for _, file := range files[version:] {
		version++
		statements, err := migrations.ReadFile(file)
		if err == nil {
			_, err = tx.ExecContext(ctx, string(statements))
		}
		if err == nil {
			_, err = tx.ExecContext(ctx, `INSERT INTO taintgate_schema (version) VALUES ($1)`, version)
		}
		if err != nil {
			return fmt.Errorf("migrating to schema version %d: %w", version, err)
		}
	}
	return nil
}
