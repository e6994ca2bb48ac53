package doctor

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/internal/github"
	"github.com/taintgate/taintgate/internal/install/setup"
)

// appKey checks that no workflow on another branch can read what the gate posts
// with. A pin to an App is worth no more than that.
func (e *exam) appKey(ctx context.Context) {
	e.topic = "App key"
	for _, gate := range e.gates {
		if _, asApp := gate.App(); !asApp && !usesOtherToken(gate) {
			continue
		}
		environment := string(gate.Job.Environment)
		if environment == "" {
			e.add(Unsafe, fmt.Sprintf("The job %s in %s names no environment, so a workflow on any branch can read its secret and post a success.", gate.ID, gate.Workflow.Path),
				"move the secret to an environment that only "+e.branch+" may use; `taintgate init --app-id ID` writes such a job.")
			continue
		}
		if e.environment(ctx, environment) {
			e.secret(ctx, gate, environment)
		}
		e.otherUsers(gate, environment)
		e.okIfQuiet("It is in the environment %q, which only %s may use.", environment, e.branch)
	}
}

// environment reports whether the environment could be read.
func (e *exam) environment(ctx context.Context, name string) bool {
	environment, err := e.client.Environment(ctx, name)
	if errors.Is(err, github.ErrHidden) {
		e.keep(Check{Topic: e.topic, Health: Unknown, Vital: true,
			Summary: fmt.Sprintf("The environment %q does not exist, or the token may not read it.", name),
			Mend:    "create it at " + e.settings("environments") + " and allow it only " + e.branch + "."})
		return false
	} else if err != nil {
		e.unknown(vital, err)
		return false
	}
	mend := fmt.Sprintf("choose \"Selected branches and tags\", with only the branch %s, at %s", e.branch, e.settings("environments"))
	other := slices.IndexFunc(environment.Refs, func(ref github.RefPattern) bool { return ref.Name != e.branch || ref.Type == "tag" })
	switch {
	case !environment.Selected:
		e.add(Unsafe, fmt.Sprintf("The environment %q is not limited to %s, so a workflow on another branch can read the key and post a success.", name, e.branch), mend)
	case other >= 0:
		e.add(Unsafe, fmt.Sprintf("The environment %q also admits %s, where a workflow can read the key and post a success.", name, environment.Refs[other].Name), mend)
	case len(environment.Refs) == 0:
		e.add(Stuck, fmt.Sprintf("The environment %q admits no branch.", name), mend)
	}
	if environment.Waits {
		e.add(Warning, fmt.Sprintf("The environment %q holds back each run, so a status stays wrong until the run is let through.", name), "remove its reviewers and its timer.")
	}
	return true
}

func (e *exam) secret(ctx context.Context, gate setup.GateJob, environment string) {
	match := regexp.MustCompile(`secrets\.(\w+)`).FindStringSubmatch(gate.Input("private-key") + gate.Input("token"))
	if match == nil {
		e.unknown(vital, errors.New("which secret holds the key, as the step names none"))
		return
	}
	name := strings.ToUpper(match[1])
	shared, sharedErr := e.client.SharedSecrets(ctx, e.repository)
	own, ownErr := e.client.EnvironmentSecrets(ctx, environment)
	switch err := errors.Join(sharedErr, ownErr); {
	case slices.Contains(shared, name):
		e.add(Unsafe, name+" is a secret of the repository or its organisation, which a workflow on any branch can read.",
			fmt.Sprintf("delete it there, and store a new key in the environment %q alone.", environment))
	case err != nil:
		e.unknown(vital, err)
	case !slices.Contains(own, name):
		e.add(Stuck, fmt.Sprintf("The environment %q has no secret %s.", environment, name), fmt.Sprintf("run `gh secret set %s --env %s < KEY.pem`.", name, environment))
	}
}

func (e *exam) otherUsers(gate setup.GateJob, environment string) {
	for _, w := range e.installed.Workflows {
		for _, id := range w.JobIDs() {
			if len(w.Gates()) == 0 && strings.EqualFold(string(w.Jobs[id].Environment), environment) {
				e.add(Warning, fmt.Sprintf("The job %s in %s shares the environment, so whatever it runs can read the key.", id, w.Path),
					"keep that environment for "+gate.Workflow.Path+".")
			}
		}
	}
}
