package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/internal/history/agentlog"
	"github.com/taintgate/taintgate/internal/policy"
	"github.com/taintgate/taintgate/internal/report"
	"github.com/taintgate/taintgate/internal/scan"
)

type logOptions struct {
	dir, format string
	unapproved  bool
}

func logCommand(env Env) *cobra.Command {
	options := logOptions{format: "text"}
	command := &cobra.Command{
		Use:   "log [RANGE]",
		Short: "List the commits that agents wrote, and who approved them",
		Long: `Log lists the agent commits in RANGE, which is a revision or BASE..HEAD and
defaults to the history of HEAD. Marks in the commits are enough; the gate's
notes add each commit's pull request, findings and approvers.

Exit codes: 0 done, 1 --unapproved listed a commit, 2 wrong usage or policy
file, 3 the history could not be read.`,
		Example: `  taintgate log
  taintgate log v1.4.0..main --format csv
  taintgate log --unapproved`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			return options.run(command.Context(), env, append(args, "HEAD")[0])
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVarP(&options.dir, "directory", "C", ".", "read the repository that holds `DIR`")
	addChoice(command, &options.format, "format", "write the list as `FORMAT`, one of", "text", "json", "csv")
	flags.BoolVar(&options.unapproved, "unapproved", false, "list only what has no recorded approval, and\nexit 1 if there is any")
	return command
}

func (o logOptions) run(ctx context.Context, env Env, revisions string) error {
	repo, err := gitrepo.Open(o.dir)
	if err != nil {
		return blameUser(err)
	}
	defer repo.Close()
	base, head, err := resolveRange(ctx, repo, revisions)
	if err != nil {
		return blameUser(err)
	}
	rules, err := trunkPolicy(ctx, repo, head)
	if errors.Is(err, gitrepo.ErrMissingObject) && !o.unapproved {
		env.tell("the agents that the policy lists are left out: " + err.Error())
		rules, err = policy.Default(), nil
	}
	if err != nil {
		return err
	}
	log, err := agentlog.Read(ctx, repo, rules.Classifier(), base, head)
	if err != nil {
		return err
	}
	if o.unapproved {
		log = log.Unapproved()
	}
	if err := o.write(env, log); err != nil {
		return err
	}
	if !log.Notes {
		env.tell("this clone has no record of merges and approvals; if the gate keeps one, run: git fetch --no-filter origin 'refs/notes/*:refs/notes/*'")
	}
	const shallow = "this shallow clone lacks the older commits; run `git fetch --unshallow`, or name a range"
	switch {
	case log.Cut && o.unapproved && len(log.Entries) == 0:
		return errors.New(shallow)
	case log.Cut:
		env.tell(shallow)
	}
	if o.unapproved && len(log.Entries) > 0 {
		return errFindings
	}
	return nil
}

func (o logOptions) write(env Env, log agentlog.Log) error {
	switch o.format {
	case "json":
		return report.LogJSON(env.Stdout, log)
	case "csv":
		return report.LogCSV(env.Stdout, log)
	}
	return report.LogText(env.Stdout, log, o.unapproved, env.style())
}

// resolveRange reads REV or BASE..HEAD. As in git, a side that is left out is HEAD.
func resolveRange(ctx context.Context, repo *gitrepo.Repo, revisions string) (base, head gitrepo.Hash, err error) {
	from, to, isRange := strings.Cut(revisions, "..")
	if revisions == "" || revisions == ".." || strings.HasPrefix(to, ".") {
		return base, head, usagef("%q is no range; write a revision, or BASE..HEAD with two dots", revisions)
	}
	if !isRange {
		head, err = repo.Resolve(ctx, revisions)
		return base, head, err
	}
	if base, err = repo.Resolve(ctx, cmp.Or(from, "HEAD")); err == nil {
		head, err = repo.Resolve(ctx, cmp.Or(to, "HEAD"))
	}
	return base, head, err
}

// trunkPolicy returns the policy of the default branch, or where there is none,
// that of the commit.
func trunkPolicy(ctx context.Context, repo *gitrepo.Repo, commit gitrepo.Hash) (policy.Policy, error) {
	name, tip, err := repo.DefaultBase(ctx)
	if errors.Is(err, gitrepo.ErrUnknownRevision) || errors.Is(err, gitrepo.ErrNoCommits) {
		name, tip, err = commit.Short(), commit, nil
	}
	if err != nil {
		return policy.Policy{}, err
	}
	p, err := scan.ReadPolicy(ctx, repo, tip)
	if errors.As(err, new(*policy.Error)) {
		return p, usagef("on %s, %w", name, err)
	} else if err != nil {
		return p, fmt.Errorf("reading the policy: %w", err)
	}
	return p, nil
}
