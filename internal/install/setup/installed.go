package setup

import (
	"context"
	"errors"
	"fmt"
	"path"

	"github.com/taintgate/taintgate/detectors"
	"github.com/taintgate/taintgate/internal/github"
	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/internal/policy"
	"github.com/taintgate/taintgate/internal/scan"
)

// maxFileSize is far above any workflow that GitHub will run.
const maxFileSize = 1 << 20

// Installed is what the default branch holds on the server, which is all that
// counts: a local checkout may be ahead of it or behind.
type Installed struct {
	Tree      detectors.Tree
	Workflows []Workflow
	// Unreadable names the workflow files that could not be parsed.
	Unreadable []string
	// Policy is the default if BrokenPolicy is set.
	Policy       policy.Policy
	BrokenPolicy *policy.Error
}

// Gates returns every job that posts a verdict. Those that only sweep come last.
func (i Installed) Gates() []GateJob {
	var gates, sweeps []GateJob
	for _, workflow := range i.Workflows {
		if workflow.OnlySweeps() {
			sweeps = append(sweeps, workflow.Gates()...)
		} else {
			gates = append(gates, workflow.Gates()...)
		}
	}
	return append(gates, sweeps...)
}

// ReadInstalled fetches the default branch's workflows and policy.
func ReadInstalled(ctx context.Context, client *github.Client) (Installed, error) {
	installed, err := readInstalled(ctx, gitrepo.OpenRemote(client.Git()))
	if err != nil {
		return Installed{}, fmt.Errorf("reading the default branch (the token needs Contents: read): %w", err)
	}
	return installed, nil
}

func readInstalled(ctx context.Context, repo *gitrepo.Repo) (installed Installed, err error) {
	refs, err := repo.Refs(ctx, "HEAD")
	if err != nil {
		return installed, err
	}
	if installed.Policy, err = scan.ReadPolicy(ctx, repo, refs["HEAD"]); errors.As(err, &installed.BrokenPolicy) {
		installed.Policy = policy.Default()
	} else if err != nil {
		return installed, err
	}
	if installed.Tree, err = repo.Tree(ctx, refs["HEAD"]); err != nil {
		return installed, err
	}
	files, err := installed.Tree.Files(ctx, func(dir, name string, mode detectors.Mode) bool {
		return dir == path.Dir(GatePath) && (path.Ext(name) == ".yml" || path.Ext(name) == ".yaml") && mode != detectors.ModeSubmodule
	})
	if err != nil {
		return installed, err
	}
	contents, err := installed.Tree.Read(ctx, files, maxFileSize)
	for i, content := range contents {
		if workflow, err := ParseWorkflow(files[i].Path, content.Data); err != nil || content.Truncated {
			installed.Unreadable = append(installed.Unreadable, files[i].Path)
		} else {
			installed.Workflows = append(installed.Workflows, workflow)
		}
	}
	return installed, err
}
