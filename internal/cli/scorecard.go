package cli

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/internal/scan"
	"github.com/taintgate/taintgate/internal/scorecard"
)

// advisor returns nil unless the flag asks for advice.
func (o scanOptions) advisor(env Env) (*scorecard.Advisor, error) {
	switch {
	case o.scorecard == "" || o.scorecard == scorecard.Off:
		return nil, nil
	case o.format == "sarif" || o.format == "github":
		return nil, usagef("--format %s has no place for Scorecard's advice; use text, json or markdown, or leave out --scorecard", o.format)
	}
	advisor, err := scorecard.New(o.scorecard, "", env.Getenv)
	if err != nil {
		return nil, usageError{err}
	}
	return advisor, nil
}

func advise(ctx context.Context, env Env, advisor *scorecard.Advisor, repo *gitrepo.Repo, result scan.Result) *scorecard.Advice {
	if advisor == nil {
		return nil
	}
	update, stop := env.progress()
	defer stop()
	update("asking Scorecard")
	change := scorecard.Change{Head: result.Checkout, Files: result.Changes, Dependencies: result.Dependencies, Owner: ownerIn(repo.Origin())}
	var err error
	if change.Base, err = repo.Tree(ctx, result.Base); err == nil && change.Head == nil {
		change.Head, err = repo.Tree(ctx, result.Head)
	}
	if err != nil {
		env.tell("there is no advice from Scorecard: " + err.Error())
		return nil
	}
	if !repo.Bare() {
		change.Folder, _ = filepath.EvalSymlinks(repo.Root())
	}
	return new(advisor.Advise(ctx, change))
}

// ownerIn returns the account in a remote's address, or "" for a path.
func ownerIn(address string) string {
	parts := strings.FieldsFunc(address, func(r rune) bool { return r == '/' || r == ':' })
	if len(parts) < 3 || !strings.Contains(address, ":") {
		return ""
	}
	return parts[len(parts)-2]
}
