package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/taintgate/taintgate/detectors"
	"github.com/taintgate/taintgate/internal/cli/heap"
	"github.com/taintgate/taintgate/internal/evidence"
	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/internal/local/edits"
	"github.com/taintgate/taintgate/internal/report"
	"github.com/taintgate/taintgate/internal/scan"
	"github.com/taintgate/taintgate/internal/scorecard"
	"github.com/taintgate/taintgate/provenance"
	"github.com/taintgate/taintgate/rules"
)

type scanOptions struct {
	dir, base, head, policy string
	format, failOn          string
	scorecard               string
}

func scanCommand(env Env) *cobra.Command {
	options := scanOptions{format: "text", failOn: "medium"}
	command := &cobra.Command{
		Use:   "scan",
		Short: "Show who wrote a change and what in it runs later",
		Long: `Scan compares the merge base of --base and the head with the head. Without
--head, the head is the working tree, with staged, unstaged and untracked
changes, and .git/config and the hooks are inspected too. It runs nothing from
the repository and uses no network unless --scorecard is on.

Exit codes: 0 nothing at the --fail-on level, 1 something at or above it,
2 wrong usage or policy file, 3 the scan could not finish.`,
		Example: `  taintgate scan
  taintgate scan --base v1.4.0 --head origin/main --format json
  taintgate scan --fail-on agent`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("scan takes no argument, but got %q; name a folder with -C and revisions with --base and --head", args[0])
			}
			return nil
		},
		RunE: func(command *cobra.Command, _ []string) error {
			if err := refuseEmpty(command, "base", "head", "policy"); err != nil {
				return err
			}
			return options.run(command.Context(), env)
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVarP(&options.dir, "directory", "C", ".", "scan the repository that holds `DIR`")
	flags.StringVar(&options.base, "base", "", "compare against `REV` (default: the remote's default\nbranch, else main, else master)")
	flags.StringVar(&options.head, "head", "", "scan the commit `REV` (default: the working tree)")
	addChoice(command, &options.format, "format", "write the report as `FORMAT`, one of", "text", "json", "markdown", "sarif", "github")
	addChoice(command, &options.failOn, "fail-on", "exit 1 at `LEVEL`, one of", "low", "medium", "high", "critical", "agent", "never")
	flags.StringVar(&options.policy, "policy", "", "try the policy in `FILE` instead of the default branch's")
	addChoice(command, &options.scorecard, "scorecard", "add OpenSSF Scorecard's advice; on sends the\nnames of new public dependencies to deps.dev.\n`MODE` is", scorecard.On, scorecard.Offline, scorecard.Off)
	command.Flag("scorecard").NoOptDefVal = scorecard.On
	return command
}

func (o scanOptions) run(ctx context.Context, env Env) error {
	heap.Reserve()
	// Finding the change leaves a core idle.
	go func() {
		provenance.NewClassifier(nil, nil) // The first one parses the agents' marks.
		detectors.Prepare()
	}()
	advisor, err := o.advisor(env)
	if err != nil {
		return err
	}
	repo, target, err := o.open(ctx, env)
	if err != nil {
		return err
	}
	defer repo.Close()

	update, stop := env.progress()
	target.Progress = update
	target.Untrusted = env.untrustedPart(repo)
	result, err := scan.Run(ctx, repo, target.Request)
	if err == nil && target.Worktree {
		err = addEdits(ctx, repo, &result)
	}
	stop()
	if errors.Is(err, context.Canceled) {
		return errors.New("the scan was interrupted")
	} else if err != nil {
		return target.explain(err)
	}

	err = o.write(env, report.Scan{
		Result: result, BaseName: target.baseName, HeadName: target.headName, Worktree: target.Worktree,
		Branch: target.branch, BranchMark: target.Policy.Classifier().Branch(target.branch), Policy: target.Policy,
		Verdict: evidence.Forecast(result, target.Policy, target.branch, target.baseBranch).Verdict,
		Advice:  advise(ctx, env, advisor, repo, result),
	})
	if err == nil && o.fails(result) {
		return errFindings
	}
	return err
}

// refuseEmpty keeps an unset shell variable from quietly selecting another change.
func refuseEmpty(command *cobra.Command, flags ...string) error {
	for _, name := range flags {
		if flag := command.Flag(name); flag.Changed && flag.Value.String() == "" {
			return usagef("--%s is empty; give it a value or leave it out", name)
		}
	}
	return nil
}

// explain words a scan's error in the terms of the flags.
func (t *target) explain(err error) error {
	switch {
	case errors.Is(err, scan.ErrNoMergeBase):
		return fmt.Errorf("%s and %s share no history; name another --base, or in a shallow clone run `git fetch --unshallow`",
			t.baseName, t.headName)
	case errors.Is(err, scan.ErrSeveralMergeBases):
		return fmt.Errorf("%[1]s and %[2]s have several merge bases, so there is no one change to scan; merge %[1]s into the branch or rebase on it",
			t.baseName, t.headName)
	}
	return err
}

// addEdits credits agents with the uncommitted edits that they have reported.
func addEdits(ctx context.Context, repo *gitrepo.Repo, result *scan.Result) error {
	store := edits.Open(repo, time.Now())
	if paths, err := store.Paths(); len(paths) == 0 {
		return err
	}
	changes, err := result.Uncommitted(ctx, repo)
	if err != nil {
		return err
	}
	held, err := store.Find(ctx, result.Checkout, changes)
	for _, edit := range held {
		result.AddEdit(scan.Edit(edit))
	}
	return err
}

// blameUser marks the errors that a mistyped folder or revision causes.
func blameUser(err error) error {
	mistyped := errors.Is(err, gitrepo.ErrNotRepository) || errors.Is(err, gitrepo.ErrUnknownRevision) || errors.Is(err, gitrepo.ErrNoCommits)
	if mistyped && !errors.Is(err, gitrepo.ErrMissingObject) {
		return usageError{err}
	}
	return err
}

func (o scanOptions) write(env Env, s report.Scan) error {
	switch o.format {
	case "json":
		return report.JSON(env.Stdout, s)
	case "markdown":
		return report.Markdown(env.Stdout, s)
	case "sarif":
		return report.SARIF(env.Stdout, s, version())
	case "github":
		return report.Annotations(env.Stdout, s)
	}
	return report.Text(env.Stdout, s, env.style())
}

func (o scanOptions) fails(result scan.Result) bool {
	var level rules.Severity
	if level.UnmarshalText([]byte(o.failOn)) == nil {
		return result.Worst() >= level
	}
	return o.failOn == "agent" && result.Tainted()
}
