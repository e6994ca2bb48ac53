package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/taintgate/taintgate/internal/evidence"
	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/internal/history/replay"
	"github.com/taintgate/taintgate/internal/policy"
	"github.com/taintgate/taintgate/internal/report"
	"github.com/taintgate/taintgate/internal/scan"
)

type replayOptions struct {
	whereabouts
	count                  int
	branch, policy, format string
	github                 bool
}

func replayCommand(env Env) *cobra.Command {
	o := replayOptions{format: "text"}
	command := &cobra.Command{
		Use:   "replay",
		Short: "Show what the gate would have held in the latest merges",
		Long: `Replay judges the latest merges into the default branch under today's policy,
and changes nothing. It reads the clone's commits and uses no network, so it
misses a mark that a squash dropped.

With --github it reads the merged pull requests instead, as the gate would:
who opened them, who pushed, and who approved what.
` + tokenHelp,
		Example: `  taintgate replay -n 100
  taintgate replay --policy stricter.yml
  taintgate replay --github -n 30 --format json`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			for _, name := range []string{"branch", "policy", "repo"} {
				if flag := command.Flag(name); flag.Changed && flag.Value.String() == "" {
					return usagef("--%s is empty; give it a value or leave it out", name)
				}
			}
			return o.run(command.Context(), env)
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.IntVarP(&o.count, "count", "n", 100, "judge the latest `N` merges")
	flags.StringVar(&o.policy, "policy", "", "try the policy in `FILE` instead of the branch's")
	flags.StringVar(&o.branch, "branch", "", "go back from `REV` (default: the default branch)")
	flags.BoolVar(&o.github, "github", false, "read the pull requests on GitHub; implied by --repo")
	addChoice(command, &o.format, "format", "write the report as `FORMAT`, one of", "text", "json")
	o.addFlags(command)
	return command
}

func (o replayOptions) run(ctx context.Context, env Env) error {
	source := o.fromClone
	if o.github || o.repository != "" {
		if source = o.fromGitHub; o.branch != "" {
			return usagef("--branch is for a clone; on GitHub, replay reads the default branch")
		}
	}
	if o.count < 1 {
		return usagef("-n is %d; ask for 1 merge or more", o.count)
	}
	var trial *policy.Policy
	if o.policy != "" {
		p, err := policyFromFile(o.policy)
		if err != nil {
			return err
		}
		trial = &p
		for _, remark := range unknownRules(p) {
			env.tell(remark)
		}
	}

	past, err := source(ctx, env, trial)
	switch {
	case errors.As(err, new(*policy.Error)):
		return usagef("on the branch, %w; try another with --policy", err)
	case ctx.Err() != nil:
		return errors.New("the replay was interrupted")
	case err != nil:
		return err
	case o.format == "json":
		err = report.ReplayJSON(env.Stdout, past)
	default:
		err = report.ReplayText(env.Stdout, past, env.style())
	}
	if err == nil && past.Unjudged() > 0 {
		err = fmt.Errorf("%d of %d merges could not be judged", past.Unjudged(), len(past.Merges))
	}
	return err
}

// counter is [Env.progress] for a run through merges.
func (e Env) counter() (update func(done, all int), stop func()) {
	step, stop := e.progress()
	return func(done, all int) {
		if step != nil {
			step(fmt.Sprintf("merge %d of %d", done+1, all))
		}
	}, stop
}

func (o replayOptions) fromGitHub(ctx context.Context, env Env, trial *policy.Policy) (past replay.Replay, err error) {
	client, err := o.connect(ctx, env)
	if err != nil {
		return past, err
	}
	repository, err := client.Repository(ctx)
	if err != nil {
		return past, err
	}
	past.Branch, past.Reviews = repository.DefaultBranch, true
	pulls, err := client.LatestMerges(ctx, o.count)
	if err != nil {
		return past, err
	}
	update, stop := env.counter()
	defer stop()
	past.Merges, err = replay.FromGitHub(ctx, evidence.NewSource(client, slog.New(slog.DiscardHandler)), pulls, trial, update)
	return past, err
}

func (o replayOptions) fromClone(ctx context.Context, env Env, trial *policy.Policy) (past replay.Replay, err error) {
	repo, err := gitrepo.Open(o.dir)
	if err != nil {
		return past, blameUser(err)
	}
	defer repo.Close()
	var tip gitrepo.Hash
	if past.Branch = displayName(o.branch); o.branch != "" {
		tip, err = repo.Resolve(ctx, o.branch)
	} else if past.Branch, tip, err = repo.DefaultBase(ctx); errors.Is(err, gitrepo.ErrUnknownRevision) && !errors.Is(err, gitrepo.ErrMissingObject) {
		return past, usagef("this clone has no default branch, main or master; name one with --branch")
	}
	if err != nil {
		return past, blameUser(err)
	}
	if trial == nil {
		p, err := scan.ReadPolicy(ctx, repo, tip)
		if err != nil {
			return past, err
		}
		trial = &p
	}
	base, err := branchOrDefault(ctx, repo, o.branch)
	if err != nil {
		return past, err
	}
	update, stop := env.counter()
	merges, cut, err := replay.FromClone(ctx, repo, base, tip, o.count, *trial, update)
	stop()
	if past.Merges = merges; cut && len(merges) == 0 {
		return past, errors.New("this clone has no history to replay; run `git fetch --unshallow`, or pass --github")
	} else if cut {
		env.tell("the clone's history ends early; `git fetch --unshallow` brings the rest")
	}
	return past, err
}
