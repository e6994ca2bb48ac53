package store

import (
	"context"
	"database/sql"

	"github.com/taintgate/taintgate/internal/gate"
)

// Pull names a pull request by its repository's id, which outlives a rename.
type Pull struct {
	Repository int64
	Number     int
}

// Witness adds to what was seen of a pull request. What was seen first stands.
func Witness(ctx context.Context, tx *sql.Tx, pull Pull, seen gate.Witness) (err error) {
	add := func(statement string, values ...any) {
		if err == nil {
			_, err = tx.ExecContext(ctx, statement+` ON CONFLICT DO NOTHING`, append([]any{pull.Repository, pull.Number}, values...)...)
		}
	}
	for review, sha := range seen.Reviews {
		add(`INSERT INTO taintgate_reviews (repository, pull, review, sha) VALUES ($1, $2, $3, $4)`, review, sha)
	}
	for _, push := range seen.Pushes {
		add(`INSERT INTO taintgate_pushes (repository, pull, sha, login, bot) VALUES ($1, $2, $3, $4, $5)`, push.After, push.By.Login, push.By.Bot)
	}
	for _, taint := range seen.Taints {
		add(`INSERT INTO taintgate_taints (repository, pull, kind, agent, subject) VALUES ($1, $2, $3, $4, $5)`, string(taint.Kind), taint.Agent, taint.Source)
	}
	return err
}

// Witnessed returns all that was seen of a pull request, in a fixed order.
func (db *DB) Witnessed(ctx context.Context, pull Pull) (gate.Witness, error) {
	const where = ` WHERE repository = $1 AND pull = $2`
	seen := gate.Witness{Reviews: map[int64]string{}}
	reviews, err := Select(ctx, db, func(r *gate.Review) []any { return []any{&r.ID, &r.Commit} },
		`SELECT review, sha FROM taintgate_reviews`+where, pull.Repository, pull.Number)
	if err != nil {
		return seen, err
	}
	for _, review := range reviews {
		seen.Reviews[review.ID] = review.Commit
	}
	seen.Pushes, err = Select(ctx, db, func(p *gate.Push) []any { return []any{&p.After, &p.By.Login, &p.By.Bot} },
		`SELECT sha, login, bot FROM taintgate_pushes`+where+` ORDER BY login, sha`, pull.Repository, pull.Number)
	if err != nil {
		return seen, err
	}
	seen.Taints, err = Select(ctx, db, func(t *gate.Taint) []any { return []any{&t.Kind, &t.Agent, &t.Source} },
		`SELECT kind, agent, subject FROM taintgate_taints`+where+` ORDER BY kind, agent, subject`, pull.Repository, pull.Number)
	return seen, err
}
