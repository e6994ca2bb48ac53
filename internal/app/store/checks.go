package store

import (
	"context"
	"database/sql"
	"time"
)

// Commit names a commit by its repository's id.
type Commit struct {
	Repository int64
	SHA        string
}

// HasCheck reports whether the check run with that digest is the last one posted.
func (db *DB) HasCheck(ctx context.Context, commit Commit, digest string) (has bool, err error) {
	err = db.QueryRowContext(ctx, `SELECT COUNT(*) > 0 FROM taintgate_checks WHERE repository = $1 AND sha = $2 AND digest = $3`,
		commit.Repository, commit.SHA, digest).Scan(&has)
	return has, err
}

// KeepCheck records that a check run was posted.
func (db *DB) KeepCheck(ctx context.Context, commit Commit, digest string) error {
	_, err := db.ExecContext(ctx, `INSERT INTO taintgate_checks (repository, sha, digest, posted_at) VALUES ($1, $2, $3, $4)
		ON CONFLICT (repository, sha) DO UPDATE SET digest = excluded.digest, posted_at = excluded.posted_at`,
		commit.Repository, commit.SHA, digest, time.Now().UnixMilli())
	return err
}

// ForgetCheck makes the next evaluation post a check run, changed or not.
func ForgetCheck(ctx context.Context, tx *sql.Tx, commit Commit) error {
	_, err := tx.ExecContext(ctx, `DELETE FROM taintgate_checks WHERE repository = $1 AND sha = $2`, commit.Repository, commit.SHA)
	return err
}

// ForgetChecksBefore keeps the table from growing with every commit.
func (db *DB) ForgetChecksBefore(ctx context.Context, t time.Time) error {
	_, err := db.ExecContext(ctx, `DELETE FROM taintgate_checks WHERE posted_at < $1`, t.UnixMilli())
	return err
}
