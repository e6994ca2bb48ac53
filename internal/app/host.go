package app

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"fmt"
	"log/slog"
	"strings"

	"github.com/taintgate/taintgate/internal/app/store"
	"github.com/taintgate/taintgate/internal/evaluate"
	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/github"
	"github.com/taintgate/taintgate/internal/inert"
	"github.com/taintgate/taintgate/internal/report"
)

// checkName differs from the status's: a check run and a status that share a
// required name must both pass.
const checkName = "taintgate findings"

// host is the server as an evaluation of one repository sees it.
type host struct {
	server     *server
	repository int64
	client     *github.Client
	log        *slog.Logger
}

func (h *host) Lock(ctx context.Context, commit string) (func(), error) {
	return h.server.queue.Lock(ctx, fmt.Sprintf("%d/%s", h.repository, commit))
}

func (h *host) Witnessed(ctx context.Context, pull int) (gate.Witness, error) {
	return h.server.db.Witnessed(ctx, store.Pull{Repository: h.repository, Number: pull})
}

func (h *host) Remember(ctx context.Context, pull int, taints []gate.Taint) error {
	return h.server.db.Transact(ctx, func(tx *sql.Tx) error {
		return store.Witness(ctx, tx, store.Pull{Repository: h.repository, Number: pull}, gate.Witness{Taints: taints})
	})
}

// Settled keeps the check run in step with the status. The status is the verdict,
// so a failure here is only reported.
func (h *host) Settled(ctx context.Context, result evaluate.Result) {
	h.server.metrics.verdicts.WithLabelValues(string(result.Status.State)).Inc()
	if result.Status.Context == gate.ReportContext {
		return
	}
	check, commit := checkOf(result), store.Commit{Repository: h.repository, SHA: result.Commit}
	digest := fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, check)))
	stands, err := h.server.db.HasCheck(ctx, commit, digest)
	if err == nil && !stands {
		if err = h.client.PostCheck(ctx, check); err == nil {
			err = h.server.db.KeepCheck(ctx, commit, digest)
		}
	}
	if err != nil {
		h.log.Warn("the check run is not up to date (the App needs checks: write)", "error", err)
	}
}

func checkOf(result evaluate.Result) github.Check {
	page, _, _ := strings.Cut(result.Status.TargetURL, "#")
	check := github.Check{
		Name: checkName, Commit: result.Commit, Passed: result.Status.State == github.Success,
		Title: result.Status.Description, Summary: inert.Markdown(result.Status.Description), DetailsURL: page,
	}
	if len(result.Pulls) == 0 {
		return check
	}
	pull := result.Pulls[0]
	check.Summary = report.Summary(pull)
	// On a merge-queue group, the lines may be elsewhere.
	if pull.Facts.Head == result.Commit {
		for _, remark := range report.Remarks(pull, github.MaxAnnotations) {
			check.Annotations = append(check.Annotations, github.Annotation(remark))
		}
	}
	return check
}
