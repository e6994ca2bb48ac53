package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/internal/inert"
	"github.com/taintgate/taintgate/internal/install/setup"
	"github.com/taintgate/taintgate/internal/policy"
)

type initOptions struct {
	whereabouts
	action, reviewers, mode             string
	appID                               int64
	public, hosted, protect, yes, force bool
	// given reports whether any of the flags was typed.
	given func(flags ...string) bool
}

func initCommand(env Env) *cobra.Command {
	var o initOptions
	command := &cobra.Command{
		Use:   "init",
		Short: "Write the workflows and the policy, and require the status",
		Long: `Init writes two workflows and a commented policy under .github. That needs no
remote and no token. Run again, it changes only what a flag asks it to, and it
never replaces a file that you edited unless you agree.

Once the files are on the default branch, --protect creates the ruleset that
requires the status. That needs an administrator's token.
` + tokenHelp,
		Example: `  taintgate init --action OWNER/REPO@SHA
  taintgate init --action OWNER/REPO@SHA --public --app-id 12345 --yes
  taintgate init --protect`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			o.given = func(flags ...string) bool { return slices.ContainsFunc(flags, command.Flags().Changed) }
			return o.run(command.Context(), env)
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&o.action, "action", "", "run the Action at `OWNER/REPO@SHA`: your copy of\ntaintgate, and a whole commit hash")
	addChoice(command, &o.reviewers, "reviewers",
		"`WHO` reviews. Whoever asked for a change may\napprove it with solo, and with by-risk if nothing\nin it runs later. One of",
		"team", "solo", "by-risk")
	addChoice(command, &o.mode, "mode", "the policy's `MODE`, one of", "enforce", "report")
	flags.BoolVar(&o.public, "public", false, "leave out pull_request_target, which GitHub may\nblock in a public repository")
	flags.Int64Var(&o.appID, "app-id", 0, "post as your GitHub App `ID`, with its key in an\nenvironment secret")
	flags.BoolVar(&o.hosted, "hosted", false, "write no workflow: that App runs 'taintgate serve'")
	flags.BoolVar(&o.protect, "protect", false, "create the ruleset that requires the status")
	flags.BoolVarP(&o.yes, "yes", "y", false, "ask nothing: a team reviews, and edited files stay")
	flags.BoolVar(&o.force, "force", false, "replace edited files without asking")
	o.addFlags(command)
	return command
}

func (o initOptions) run(ctx context.Context, env Env) error {
	if o.given("action") {
		if err := setup.CheckAction(o.action); err != nil {
			return usagef("--action: %w", err)
		}
	}
	switch {
	case o.appID < 0:
		return usagef("--app-id is negative; use the App ID from the App's settings page")
	case o.hosted && o.appID == 0:
		return usagef("--hosted needs --app-id, to pin the status to that App")
	case o.hosted && o.given("action", "public"):
		return usagef("--hosted writes no workflow, so leave out --action and --public")
	}
	if !o.protect || o.given("action", "reviewers", "mode", "public", "force") {
		if err := o.writeFiles(ctx, env); err != nil || !o.protect {
			return err
		}
	}
	return o.requireStatus(ctx, env)
}

func (o initOptions) writeFiles(ctx context.Context, env Env) error {
	repo, err := gitrepo.Open(o.dir)
	if err != nil {
		return blameUser(err)
	}
	defer repo.Close()
	if repo.Bare() {
		return usagef("this repository has no working tree to write to; run init in a clone")
	}
	checkout, err := setup.OpenCheckout(repo.Root())
	if err != nil {
		return err
	}
	defer checkout.Close()

	want := o.over(checkout.Found)
	plan, err := o.plan(ctx, env.asker(), checkout, &want)
	if errors.Is(err, setup.ErrNoAction) {
		return usagef("--action OWNER/REPO@SHA is required, as the Action has no published home: push taintgate's source to a repository of yours, and name that and its commit")
	} else if err != nil {
		return err
	}
	changed, refused := false, ""
	for _, file := range plan {
		switch file.State {
		case setup.Missing, setup.Outdated:
			if err := checkout.Write(file); err != nil {
				return err
			}
			changed = true
		case setup.Conflicting:
			refused = file.Path
		}
		fmt.Fprintf(env.Stdout, [...]string{
			setup.Missing: "created    %s\n", setup.Same: "unchanged  %s\n", setup.Outdated: "updated    %s\n",
			setup.Edited: "kept       %s (edited)\n", setup.Conflicting: "kept       %s (edited)\n",
		}[file.State], file.Path)
	}
	if refused != "" {
		return usagef("%s was edited, so it does not follow your flags; change it by hand, or pass --force to replace it", refused)
	}
	_, err = fmt.Fprint(env.Stdout, advice(want, changed, o.protect))
	return err
}

// over lays the flags over the choices that the files already show.
func (o initOptions) over(c setup.Choices) setup.Choices {
	if o.given("action") {
		c.Action = o.action
	}
	if o.given("app-id") {
		c.AppID = o.appID
	}
	if o.given("public") {
		c.Public = o.public
	}
	if o.given("mode") {
		c.Mode = policy.Mode(o.mode)
	}
	if o.given("reviewers") {
		c.Solo, c.ByRisk = o.reviewers == "solo", o.reviewers == "by-risk"
	}
	c.Hosted = o.hosted
	return c
}

const reviewersHelp = `team     Someone other than the person who asked for a change approves it.
solo     You approve your agent's work yourself.
by-risk  The person who asked approves it if nothing in it runs later, such as
         a workflow or an install script. Otherwise someone else does.
`

// plan asks every question before anything is written, and marks as outdated
// each edited file that may be replaced.
func (o initOptions) plan(ctx context.Context, ask asker, checkout *setup.Checkout, want *setup.Choices) ([]setup.File, error) {
	if _, err := checkout.Plan(*want); err != nil {
		return nil, err
	}
	if !checkout.Has(policy.Path) && !o.yes && !o.given("reviewers") {
		fmt.Fprint(ask.out, reviewersHelp)
		answer, err := ask.choose(ctx, "Who reviews here?", "team", "solo", "by-risk")
		if errors.Is(err, errNoAnswer) {
			return nil, usagef("nobody answered; pass --reviewers with team, solo or by-risk, or pass --yes")
		} else if err != nil {
			return nil, err
		}
		want.Solo, want.ByRisk = answer == "solo", answer == "by-risk"
	}
	plan, err := checkout.Plan(*want)
	for i, file := range plan {
		// A policy is meant to be edited, so only a flag about it can replace it.
		replace := o.force && (file.State == setup.Conflicting || file.State == setup.Edited && file.Path != policy.Path)
		if file.State == setup.Conflicting && !o.force && !o.yes {
			answer, err := ask.choose(ctx, file.Path+" was edited. Replace it?", "no", "yes")
			if err != nil && !errors.Is(err, errNoAnswer) {
				return nil, err
			}
			replace = answer == "yes"
		}
		if replace && file.Text == "" {
			return nil, setup.ErrNoAction
		} else if replace {
			plan[i].State = setup.Outdated
		}
	}
	return plan, err
}

// advice is what the user should know and do once the files are written.
func advice(c setup.Choices, changed, protecting bool) string {
	if !changed {
		return "\nNothing changed. `taintgate doctor` checks what is on GitHub.\n"
	}
	text := "\nAn agent that holds a reviewer's token can approve as them, and nothing on\nGitHub shows it. Give agents an account or an App of their own.\n"
	if c.Solo {
		text = "\nYou may approve your own pull requests, so an agent that holds your token can\napprove them as you. Give agents an account or an App of their own.\n"
	}
	if c.ByRisk && !c.Solo {
		text = "\nYou may approve what you asked for if nothing in it runs later, so an agent that\n" +
			"holds your token can approve that as you. Give agents an account or an App of\ntheir own.\n"
	}
	if protecting {
		return text + "\n"
	}
	var steps []string
	if !c.Public && !c.Hosted {
		steps = append(steps, "If the repository is public, run `taintgate init --public`.")
	}
	if c.AppID != 0 && !c.Hosted {
		steps = append(steps, fmt.Sprintf("On GitHub, create the environment %q, allow it only the default\n     branch, and store the App's key in it as %s.", setup.Environment, setup.KeySecret))
	}
	steps = append(steps, "Commit these files, and merge them into the default branch.")
	switch {
	case c.Mode == policy.ModeReport:
		steps = append(steps, "Watch the status taintgate/report. To enforce: taintgate init --mode enforce")
	case c.Hosted:
		steps = append(steps, fmt.Sprintf("Require the status: taintgate init --protect --hosted --app-id %d", c.AppID), "Prove it:           taintgate doctor")
	default:
		steps = append(steps, "Require the status: taintgate init --protect", "Prove it:           taintgate doctor")
	}
	var b strings.Builder
	for i, step := range steps {
		fmt.Fprintf(&b, "  %d. %s\n", i+1, step)
	}
	return text + "\nNext\n" + b.String()
}

func (o initOptions) requireStatus(ctx context.Context, env Env) error {
	client, err := o.connect(ctx, env)
	if err != nil {
		return err
	}
	p, err := setup.Protect(ctx, client, o.appID, o.hosted)
	if err != nil {
		return err
	}
	when, source := "already", "GitHub Actions"
	if p.Created {
		when = "now"
	}
	if p.AppID != 0 {
		source = fmt.Sprint("App ", p.AppID)
	}
	_, err = fmt.Fprintf(env.Stdout, "%s in %s/%s %s requires the status \"taintgate\" from %s:\n%s\n\nNext, prove it: taintgate doctor\n",
		inert.Line(p.Branch), client.Owner, client.Name, when, source, p.URL)
	return err
}
