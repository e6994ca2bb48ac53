package gitrepo_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/taintgate/taintgate/internal/fault"
	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/internal/testkit/faulttest"
	"github.com/taintgate/taintgate/internal/testkit/gittest"
)

func TestAPanicInAWorkerIsAnError(t *testing.T) {
	g := gittest.Load(t, "agent-branch")
	r, head := open(t, g.Dir), hash(g.Rev("HEAD"))
	files := must(must(r.Tree(t.Context(), head)).Files(t.Context(), all))
	for name, call := range map[string]func(context.Context) error{
		"Read": func(ctx context.Context) error {
			_, err := r.Read(ctx, files, 100)
			return err
		},
		// Files passes over every other failure of its workers.
		"Files": func(ctx context.Context) error {
			_, err := must(r.Tree(ctx, head)).Files(ctx, all)
			return err
		},
		"Versions": func(ctx context.Context) error {
			_, err := r.Versions(ctx, []gitrepo.Commit{must(r.Commit(ctx, head))}, []string{files[0].Path})
			return err
		},
		"Worktree": func(ctx context.Context) error {
			_, err := r.Worktree(ctx, head)
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			err := call(faulttest.InWorker(t.Context(), "gitrepo"))
			if !fault.IsPanic(err) || !strings.Contains(err.Error(), faulttest.Message) {
				t.Fatalf("got %v", err)
			}
			for _, kind := range []error{gitrepo.ErrLimit, gitrepo.ErrMalformed, gitrepo.ErrMissingObject} {
				if errors.Is(err, kind) {
					t.Errorf("it passes for %q", kind)
				}
			}
		})
	}
}
