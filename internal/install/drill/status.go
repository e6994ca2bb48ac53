package drill

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/internal/evidence"
	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/github"
	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/internal/install/doctor"
	"github.com/taintgate/taintgate/internal/policy"
)

const reportIt = "report this as a fault of taintgate, with this output."

// awaitHold waits for the gate to hold the marked commit.
func (d *drill) awaitHold(ctx context.Context) (held bool, err error) {
	if d.held, held, err = d.awaitFailure(ctx, d.marked.ID, "marked"); held {
		d.ok("%s", posted(d.held))
	}
	return held, err
}

// awaitFailure waits for the gate's verdict on a commit. Unless that is a
// failure, it adds a check that names the cause.
func (d *drill) awaitFailure(ctx context.Context, commit gitrepo.Hash, which string) (github.Status, bool, error) {
	d.Progress(fmt.Sprintf("waiting up to %s for the status on the %s commit of %s", d.Wait, which, d.pullURL()))
	var status github.Status
	came, err := poll(ctx, d.Wait, func() (bool, error) {
		statuses, err := d.client.Statuses(ctx, commit.String())
		status = verdictAmong(statuses)
		return status.State != "", err
	})
	switch {
	case err != nil:
		return status, false, err
	case !came:
		cause, mend := d.explainSilence(ctx)
		d.add(doctor.Stuck,
			fmt.Sprintf("No status %q came on the %s commit in %s. %s", gate.Context, which, d.Wait, cause), mend)
	case strings.EqualFold(status.Context, gate.ReportContext):
		d.add(doctor.Unsafe, fmt.Sprintf("The policy only reports: the gate posted %q, and holds nothing.", gate.ReportContext),
			"set `mode: enforce` in "+policy.Path+".")
	case status.State == github.Success:
		d.add(doctor.Unsafe, fmt.Sprintf("The %s commit passed. %s", which, posted(status)),
			"if that account is not the gate's, stop it from posting this status. "+
				"If someone approved the drill, run it again. Otherwise "+reportIt)
	case status.State == github.Error:
		d.add(doctor.Stuck, fmt.Sprintf("The gate could not judge the %s commit. %s", which, posted(status)),
			"read the log of that run, or the server's.")
	default:
		return status, true, nil
	}
	return status, false, nil
}

// verdictAmong picks from a commit's statuses, which are newest first. A success
// counts even if it was taken back, since a merge needs only a moment.
func verdictAmong(statuses []github.Status) github.Status {
	own := github.InContext(statuses, gate.Context)
	if i := slices.IndexFunc(own, func(s github.Status) bool { return s.State == github.Success }); i >= 0 {
		return own[i]
	}
	for _, status := range append(own, github.InContext(statuses, gate.ReportContext)...) {
		if slices.Contains([]github.State{github.Success, github.Failure, github.Error}, status.State) {
			return status
		}
	}
	return github.Status{}
}

func posted(s github.Status) string {
	return fmt.Sprintf("%s posted %s: %s.", s.By.Name(), s.State, strings.TrimSuffix(cmp.Or(s.Description, "no description"), "."))
}

// explainSilence looks for the reason that the gate did not run.
func (d *drill) explainSilence(ctx context.Context) (cause, mend string) {
	hasWorkflow := len(d.installed.Gates()) > 0
	if hasWorkflow && d.pull.Author.Key() == github.ActionsLogin {
		return "What a workflow's own token does starts no workflow.", "run the drill with a person's token."
	}
	if !hasWorkflow {
		return fmt.Sprintf("No workflow on %s runs the gate, and no App answered.", d.repository.DefaultBranch),
			"run `taintgate init` and merge its files. " +
				"If you host the App, check its installation, its recent deliveries and its /healthz."
	}
	// This is only a hint, so a checkup that fails gives none.
	checkup, _ := doctor.Run(ctx, d.client)
	var causes, mends []string
	for _, check := range checkup.Checks {
		if check.Health == doctor.Stuck {
			causes, mends = append(causes, check.Summary), append(mends, check.Mend)
		}
	}
	if len(causes) > 0 {
		return strings.Join(causes, " "), strings.Join(mends, " Also ")
	}
	return "The settings that this token can read show no cause, so the run may have failed, or may wait for a runner or an approval.",
		"look for it at " + d.client.WebURL() + "/actions. If it was only slow, raise --wait."
}

func (d *drill) pullURL() string { return fmt.Sprintf("%s/pull/%d", d.client.WebURL(), d.pull.Number) }

// checkAmend removes the mark by a force-push, and expects the taint to stay.
func (d *drill) checkAmend(ctx context.Context) (bool, error) {
	d.Progress("amending the commit to remove its mark")
	if err := d.amend(ctx); err != nil {
		return false, err
	}
	d.askActivity(ctx)
	status, held, err := d.awaitFailure(ctx, d.amended.ID, "amended")
	if !held {
		return false, err
	}
	// A failure is no proof by itself, as a policy can hold every pull request.
	tainted, remembered := evidence.Remembered(status.TargetURL, d.pull.Number)
	_, byAgent := gate.AccountTaint(d.installed.Policy.Classifier(), d.pull.Author, gate.TaintOpener)
	switch named := strings.Contains(status.Description, gate.Short(d.marked.ID.String())); {
	case named || tainted && !byAgent:
		d.ok("The taint outlasted a force-push that removed the mark. %s", posted(status))
	case remembered && !tainted:
		d.add(doctor.Unsafe, "The amended commit is held, but no longer as an agent's work. "+posted(status), reportIt)
	case byAgent:
		d.add(doctor.Unknown,
			fmt.Sprintf("The gate takes %s for an agent, so it holds the pull request with or without the mark.", d.pull.Author.Name()),
			"run the drill with a person's token.")
	default:
		d.add(doctor.Unknown,
			"The amended commit is held, but the status does not show that the mark is why. "+posted(status), "")
	}
	return true, nil
}
