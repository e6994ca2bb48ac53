package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/url"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/taintgate/taintgate/internal/evidence"
	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/github"
	"github.com/taintgate/taintgate/internal/report"
)

type statusOptions struct {
	whereabouts
	format string
	diff   bool
}

func statusCommand(env Env) *cobra.Command {
	o := statusOptions{format: "text"}
	command := &cobra.Command{
		Use:   "status [PR]",
		Short: "List what is held, or show one pull request's verdict and why",
		Long: `Status judges a pull request, named by its number or its address, exactly as
the gate would now. It only reads, and works before the gate is installed.
Without one, it lists what is held, for how long, and who can approve.

With --diff it prints just what is unread: the files that wait for a reader or,
after an earlier approval, what has changed since, without the base's own changes.
` + tokenHelp + `

Exit codes: 0 the gate is open, 1 it holds a pull request, 2 wrong usage,
3 a verdict is missing.`,
		Example: `  taintgate status
  taintgate status --org acme --format json
  taintgate status 42
  taintgate status 42 --diff
  taintgate status https://github.com/acme/meadow/pull/42 --format markdown`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 1 {
				return errors.New("status takes one pull request, by its number or its address")
			}
			return nil
		},
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 0 {
				return o.list(command.Context(), env)
			}
			return o.run(command.Context(), env, args[0])
		},
	}
	o.addFlags(command)
	addChoice(command, &o.format, "format", "write the verdict as `FORMAT`, one of", "text", "json", "markdown")
	command.Flags().BoolVar(&o.diff, "diff", false, "print only the unread difference")
	addOrgToStatus(command, env, &o.format)
	return command
}

// locate reads 42, #42, OWNER/NAME#42 or a pull request's address. The address
// may name the repository, and never chooses the server.
func (o *statusOptions) locate(env Env, pull string) (int, error) {
	repository, digits, found := strings.Cut(pull, "#")
	if !found {
		repository, digits = "", pull
	}
	if address, err := url.Parse(pull); err == nil && address.Host != "" {
		endpoints, _, err := env.endpoints()
		if err != nil {
			return 0, usageError{err}
		}
		if _, host, _ := strings.Cut(endpoints.Server, "://"); !strings.EqualFold(address.Host, host) {
			return 0, usagef("that address is on %s, not on %s; if that is your GitHub server, set GH_HOST=%[1]s", address.Host, host)
		}
		if parts := strings.Split(strings.Trim(address.Path, "/"), "/"); len(parts) >= 4 && parts[2] == "pull" {
			repository, digits = parts[0]+"/"+parts[1], parts[3]
		} else {
			digits = ""
		}
	}
	number, err := strconv.ParseInt(digits, 10, 32)
	switch {
	case err != nil || number < 1:
		return 0, usagef("%q is no pull request; give its number or its address", pull)
	case repository != "" && o.repository != "" && !strings.EqualFold(repository, o.repository):
		return 0, usagef("that pull request is in %s, and --repo says %s; leave --repo out", repository, o.repository)
	case repository != "":
		o.repository = repository
	}
	return int(number), nil
}

func (o statusOptions) run(ctx context.Context, env Env, name string) error {
	if o.diff && o.format != "text" {
		return usagef("--diff has only one format; leave --format out")
	}
	number, err := o.locate(env, name)
	if err != nil {
		return err
	}
	client, err := o.connect(ctx, env)
	if err != nil {
		return err
	}
	pull, err := client.Pull(ctx, number)
	if err != nil {
		// A missing repository or a refused token is the better explanation.
		if _, cause := client.Repository(ctx); cause != nil {
			return cause
		} else if github.IsNotFound(err) {
			return usagef("%s/%s has no pull request %d", client.Owner, client.Name, number)
		}
		return err
	}
	source := evidence.NewSource(client, slog.New(slog.DiscardHandler))
	preview, err := source.Preview(ctx, pull)
	if err != nil {
		return fmt.Errorf("no verdict on #%d: %w", number, err)
	}
	switch {
	case o.diff:
		err = printUnread(ctx, env, source, preview.Case)
	case o.format == "json":
		err = report.PreviewJSON(env.Stdout, preview)
	case o.format == "markdown":
		_, err = io.WriteString(env.Stdout, report.Comment(report.Pull{Case: preview.Case}))
	default:
		err = report.PreviewText(env.Stdout, preview, env.style())
	}
	if err == nil && !preview.Passes() {
		return errFindings
	}
	return err
}

func printUnread(ctx context.Context, env Env, source *evidence.Source, c *evidence.Case) error {
	differences, err := source.Unread(ctx, c)
	if err != nil {
		return fmt.Errorf("reading #%d: %w", c.Number, err)
	}
	changed, whole := c.ToRead()
	if last, _ := c.Verdict.LastReading(); len(changed) > 0 {
		text := fmt.Sprintf("this is what has changed since %s read %s", last.By.Name(), gate.Short(last.Coverage.Read))
		if len(whole) > 0 {
			text += ", and the whole change of each file that needs another reader"
		}
		env.tell(text)
	} else if len(whole) == 0 {
		env.tell(fmt.Sprintf("no file of #%d waits for a reader", c.Number))
	}
	return report.Diff(env.Stdout, report.Pull{Case: c}, differences, env.style())
}
