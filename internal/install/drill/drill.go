// Package drill proves the gate on a real repository. It opens a pull request
// that is marked as an agent's, watches what the gate and GitHub do with it, and
// removes it again. It never merges, approves, or posts the gate's own status.
package drill

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/taintgate/taintgate/internal/github"
	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/internal/install/doctor"
	"github.com/taintgate/taintgate/internal/install/setup"
)

// Prefix starts the name of the drill's branch, file and notes ref.
const Prefix = "taintgate-drill-"

const (
	// writeTimeout bounds a write, which an interrupt does not end.
	writeTimeout = 30 * time.Second
	// catchUp is the longest wait for one of GitHub's views to agree with another.
	catchUp = time.Minute
)

// Options say how a drill runs.
type Options struct {
	// Wait is how long the gate has for each status.
	Wait time.Duration
	// Progress is told what the drill is about to do.
	Progress func(string)
}

// drill is one run, with what its earlier steps made and saw.
type drill struct {
	Options
	client     *github.Client
	repository github.Repository
	installed  setup.Installed
	// name is that of the branch. No two drills share it, so no later work can be
	// taken for a copy of this one's.
	name string

	base, marked, amended gitrepo.Commit
	pull                  github.Pull
	// held is the gate's status on the marked commit.
	held github.Status
	box  github.MergeBox

	// refs and proposed are set before each write, since one that fails may
	// still have taken effect.
	refs     []string
	proposed bool

	topic  string
	result Result
}

// Run drills the client's repository. It returns an error only before it has
// written anything. When the context ends it cleans up, and reports what it has.
func Run(ctx context.Context, client *github.Client, options Options) (Result, error) {
	token, err := client.Git().Token(ctx)
	if err != nil {
		return Result{}, err
	}
	d := &drill{Options: options, client: client, name: Prefix + strings.ToLower(rand.Text()[:12])}
	if d.repository, err = client.Repository(ctx); err != nil {
		return Result{}, err
	}
	if d.installed, err = setup.ReadInstalled(ctx, client); err != nil {
		return Result{}, err
	}
	server, err := url.Parse(client.Endpoints.Server)
	if err != nil {
		return Result{}, err
	}
	d.result = Result{
		Checkup: doctor.Checkup{Repository: client.FullName(), Branch: d.repository.DefaultBranch},
		Server:  server.Host, Questions: questions(), Left: []Leftover{},
	}
	d.run(ctx)
	// Git's requests carry the token in the second form.
	d.result.hide(token)
	d.result.hide(base64.StdEncoding.EncodeToString([]byte("x-access-token:" + token)))
	return d.result, nil
}

func (d *drill) run(ctx context.Context) {
	defer d.cleanUp(ctx)
	d.takeSteps(ctx)
	if d.pull.Number != 0 && ctx.Err() == nil {
		// The gate may have let the pull request pass, so it does not stay open for the
		// questions. The clean-up tries again, and reports a failure.
		_ = write(ctx, d.closePull)
		d.askQuestions(ctx)
	}
	d.result.Interrupted = ctx.Err() != nil
}

// takeSteps gives every step a check. A step reports whether the next can follow.
func (d *drill) takeSteps(ctx context.Context) {
	goOn := true
	for _, step := range []struct {
		topic string
		take  func(context.Context) (bool, error)
	}{
		{"pull request", d.propose},
		{"failed status", d.awaitHold},
		{"blocked merge", d.checkBlock},
		{"memory", d.checkMemory},
		{"amend", d.checkAmend},
	} {
		d.topic = step.topic
		if !goOn || ctx.Err() != nil {
			d.add(doctor.Unknown, "Not tried.", "")
			continue
		}
		var err error
		switch goOn, err = step.take(ctx); {
		case err != nil && ctx.Err() != nil:
			d.add(doctor.Unknown, "Interrupted.", "")
		case err != nil:
			d.add(doctor.Unknown, fmt.Sprintf("Failed while %v.", err), "")
		}
	}
}

func (d *drill) add(health doctor.Health, summary, mend string) {
	check := doctor.Check{Topic: d.topic, Health: health, Summary: summary, Mend: mend, Vital: health == doctor.Unknown}
	d.result.Checks = append(d.result.Checks, check)
}

func (d *drill) ok(format string, args ...any) {
	d.add(doctor.Healthy, fmt.Sprintf(format, args...), "")
}

// write lets a change finish in spite of an interrupt. One that was abandoned
// could take effect after the clean-up had looked for it.
func write(ctx context.Context, change func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), writeTimeout)
	defer cancel()
	return change(ctx)
}

// poll looks, ever less often, until look says that it is done or the time is up.
func poll(ctx context.Context, limit time.Duration, look func() (bool, error)) (done bool, err error) {
	const shortest, longest = 200 * time.Millisecond, 10 * time.Second
	for began := time.Now(); ; {
		done, err = look()
		spent := time.Since(began)
		if done || err != nil || spent >= limit {
			return done && err == nil, err
		}
		if err := github.Sleep(ctx, min(shortest+spent/4, longest, limit-spent)); err != nil {
			return false, err
		}
	}
}
