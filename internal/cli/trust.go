package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/taintgate/taintgate/detectors"
	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/internal/inert"
	"github.com/taintgate/taintgate/internal/local/hook"
	"github.com/taintgate/taintgate/internal/local/prepush"
	"github.com/taintgate/taintgate/internal/local/trust"
	"github.com/taintgate/taintgate/internal/report"
	"github.com/taintgate/taintgate/internal/scan"
)

type trustOptions struct {
	dir string
	yes bool
}

func trustCommand(env Env) *cobra.Command {
	var options trustOptions
	command := &cobra.Command{
		Use:   "trust",
		Short: "Read what would stop a push, and acknowledge it",
		Long: `Trust shows this checkout's hooks, the git settings that run commands, and the
high or critical findings in agent commits of HEAD and of the push that was last
stopped. Once you confirm, it remembers their digests outside the repository,
and only later changes are flagged. It refuses to run in an agent's shell.

Exit codes: 0 all is trusted, 1 you declined, 2 wrong usage or an agent's shell,
3 it could not finish.`,
		Example: `  taintgate trust
  taintgate trust --yes    in a script that has just set up the hooks`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return options.run(command.Context(), env) },
	}
	command.Flags().StringVarP(&options.dir, "directory", "C", ".", "use the repository that holds `DIR`")
	command.Flags().BoolVarP(&options.yes, "yes", "y", false, "do not ask")
	return command
}

func (o trustOptions) run(ctx context.Context, env Env) error {
	if shell, found := hook.AgentShell(env.Getenv); found {
		return usagef("%s is set, so this is an agent's shell; a person has to run `taintgate trust` in their own terminal", shell.Variable)
	}
	repo, err := gitrepo.Open(o.dir)
	if err != nil {
		return blameUser(err)
	}
	defer repo.Close()
	stopped := prepush.Stopped(repo.Places())
	next := prepush.Push{Remote: cmp.Or(stopped.Remote, "origin")}
	if head, err := repo.Resolve(ctx, "HEAD"); err == nil {
		next.Updates = []prepush.Update{{Ref: "HEAD", To: head}}
	}
	if len(stopped.Updates) == 0 {
		stopped.Remote = next.Remote
	}
	pending, err := env.inspect(ctx, repo, stopped, next)
	if pending.damaged != nil {
		return pending.damaged
	}
	// What could be read can be trusted all the same.
	return errors.Join(err, o.acknowledge(ctx, env, pending, err == nil))
}

func (o trustOptions) acknowledge(ctx context.Context, env Env, pending untrusted, complete bool) error {
	if len(pending.Findings)+len(pending.inCheckout) == 0 {
		if complete {
			fmt.Fprintln(env.Stdout, "Nothing here needs your trust.")
		}
		return nil
	}
	// The digests are of what is shown, whatever changes while the person reads.
	items, err := pending.store.ItemsFor(ctx, pending.local, pending.Policy)
	if err != nil {
		return err
	}
	if err := report.Unacknowledged(env.Stdout, pending.Commits, pending.Findings, pending.inCheckout, env.style()); err != nil {
		return err
	}
	if !o.yes && !env.confirm(ctx, "Have you read all of this, and may it run? [y/N] ") {
		env.tell("nothing was trusted; answer y, or pass --yes in a script")
		return errFindings
	}
	if err := pending.store.Add(slices.Concat(items, pending.Items), time.Now()); err != nil {
		return err
	}
	fmt.Fprintln(env.Stdout, inert.Line("Trusted until it changes. To take that back, delete "+pending.store.Path))
	return nil
}

// confirm takes anything but a yes for a no, an interrupt too.
func (e Env) confirm(ctx context.Context, question string) bool {
	fmt.Fprint(e.Stdout, question)
	answer := e.asker().line(ctx)
	if !strings.HasSuffix(answer, "\n") {
		fmt.Fprintln(e.Stdout)
	}
	return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer)))
}

// untrusted is all that nobody has acknowledged in a checkout and its pushes.
type untrusted struct {
	*prepush.Inspection
	// inCheckout are the findings in local.
	inCheckout []scan.Finding
	local      *detectors.Local
	store      *trust.Store
	// damaged is why the store could not be read, and so trusts nothing.
	damaged error
}

// inspect returns what it found even if part of the look failed.
func (e Env) inspect(ctx context.Context, repo *gitrepo.Repo, pushes ...prepush.Push) (pending untrusted, err error) {
	pending.store, pending.damaged = trust.Open(repo.Places(), e.Getenv)
	if pending.Inspection, err = prepush.NewInspection(ctx, repo, pending.store, pushes[0].Remote); err != nil {
		e.tell("the default policy applies: " + err.Error())
	}
	if pending.local, err = repo.Local(ctx); err == nil {
		pending.inCheckout, err = scan.Local(ctx, pending.local, pending.store.Untrusted, pending.Policy)
	} else {
		pending.local = &detectors.Local{}
	}
	for _, push := range pushes {
		err = errors.Join(err, pending.Add(ctx, push))
	}
	return pending, err
}

// untrustedPart returns the filter that keeps a scan quiet about what is trusted.
func (e Env) untrustedPart(repo *gitrepo.Repo) scan.Untrusted {
	return func(local *detectors.Local) *detectors.Local {
		store, err := trust.Open(repo.Places(), e.Getenv)
		if err != nil {
			e.tell("nothing is trusted: " + err.Error())
		}
		return store.Untrusted(local)
	}
}
