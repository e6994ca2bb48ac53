package drill

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/github"
	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/internal/gitrepo/remote"
)

// The ids of the questions that a drill can answer.
const (
	linkFragment  = "link-fragment"
	linkLength    = "link-length"
	statusCreator = "status-creator"
	actionsPin    = "actions-pin"
	bareRequests  = "git-bare-requests"
	haveTree      = "git-have-tree"
	pushNotes     = "git-push-notes"
	activityLag   = "activity-lag"
	bodyEdits     = "workflow-body-edits"
	historyQuery  = "query-history"
	surveyQuery   = "query-survey"
	sweepQuery    = "query-sweep"
)

// linkContext names the statuses that try long links. No rule waits for them.
const linkContext = "taintgate-drill/link"

// questions returns every question, unanswered.
func questions() []Question {
	const unreached = "The drill did not get that far."
	return []Question{
		{linkFragment, "Does a status's link keep its fragment?", Open, unreached},
		{linkLength, "Does it keep a link of 2,000 characters?", Open, unreached},
		{statusCreator, "Does GraphQL name the gate's account as the status's creator?", Open, unreached},
		{actionsPin, "Does a commit status satisfy a rule that is pinned to GitHub Actions?", Open, unreached},
		{bareRequests, "Does the git server take a POST with no info/refs before it?", Open, unreached},
		{haveTree, "Does the git server take a `have` that names a tree?", Open, unreached},
		{pushNotes, "Does the git server take the gate's push of notes?", Open, unreached},
		{activityLag, "Does the record of pushes show a force-push in time?", Open, unreached},
		{bodyEdits, "May a workflow's token ask for a private repository's userContentEdits?", Open,
			"It takes a verdict from a workflow's own token, in a private repository."},
		{"workflow-permissions", "Can a workflow's token read a reviewer's permission?", Open, "It takes a second person's approval."},
		{"fork-activity", "Can a workflow's token read a public fork's record of pushes?", Open, "It takes a fork."},
		{"copilot-review", "Does a person's review of Copilot's pull request start the signal?", Open,
			"It takes a pull request by Copilot."},
		{"queue-head", "Has a queue entry its headCommit when merge_group arrives?", Open, "It takes an attempt to merge."},
		{"disarm-permissions", "Which permissions does turning off auto-merge need?", Open, "It takes an attempt to merge."},
		{historyQuery, "Does the server accept the History query?", Open, unreached},
		{surveyQuery, "Does the server accept the Survey query?", Open, unreached},
		{sweepQuery, "Does the sweep's query of 100 pull requests stay within GraphQL's limits?", Open, unreached},
	}
}

func (d *drill) answer(id string, answer Answer, detail string) {
	question := &d.result.Questions[slices.IndexFunc(d.result.Questions, func(q Question) bool { return q.ID == id })]
	question.Answer, question.Detail = answer, detail
}

func yesIf(fact bool) Answer {
	if fact {
		return Yes
	}
	return No
}

// answerBy answers by whether a request worked. A failure that says nothing about
// the request itself leaves the question open.
func (d *drill) answerBy(ctx context.Context, id string, err error, worked string) {
	switch {
	case err == nil:
		d.answer(id, Yes, worked)
	case ctx.Err() != nil:
		d.answer(id, Open, "Interrupted.")
	case github.Inconclusive(err) || errors.Is(err, gitrepo.ErrReadOnly):
		d.answer(id, Open, err.Error())
	default:
		d.answer(id, No, err.Error())
	}
}

// askQuestions tries what the steps did not. No answer changes the drill's health.
func (d *drill) askQuestions(ctx context.Context) {
	d.Progress("trying the gate's other requests")
	for _, ask := range []func(context.Context){d.askWorkflow, d.askQueries, d.askSweep, d.askHaveTree, d.askNotes, d.askLinkLength} {
		if ctx.Err() == nil {
			ask(ctx)
		}
	}
}

// askActivity times the record of the force-push that was just made.
func (d *drill) askActivity(ctx context.Context) {
	const patience = 20 * time.Second
	began, limit := time.Now(), min(d.Wait, patience)
	shown, err := poll(ctx, limit, func() (bool, error) {
		pushes, _, err := d.client.Pushes(ctx, d.client.FullName(), d.name, "")
		return len(pushes) > 0 && pushes[0].After == d.amended.ID.String() && pushes[0].Force, err
	})
	if err == nil && !shown {
		err = fmt.Errorf("it was still missing after %s", limit)
	}
	d.answerBy(ctx, activityLag, err, fmt.Sprintf("It was there within %.1f seconds.", time.Since(began).Seconds()))
}

// askWorkflow draws what it can from a verdict that a workflow's own token posted.
func (d *drill) askWorkflow(context.Context) {
	if d.held.State != github.Failure {
		return
	}
	if d.held.By.Key() != github.ActionsLogin {
		d.answer(actionsPin, Open, "This gate does not post as GitHub Actions.")
		return
	}
	if d.box.Status.State != "" {
		d.answer(actionsPin, Open, fmt.Sprintf("Only a success can show it. Of the failure, GitHub says isRequired: %t.", d.box.Required))
	}
	if !d.repository.Public {
		d.answer(bodyEdits, Yes, "The gate reached a verdict, which takes that query. The description had no edits to show.")
	}
}

func (d *drill) askQueries(ctx context.Context) {
	dossiers, err := d.client.Dossiers(ctx, []int{d.pull.Number}, gate.Context)
	switch {
	case err != nil:
	case len(dossiers) != 1:
		err = errors.New("its reply lacks the pull request")
	case !d.amended.ID.IsZero() && !slices.ContainsFunc(dossiers[0].ForcePushes, d.removesMark):
		err = errors.New("its reply does not name the commit that the force-push removed")
	}
	d.answerBy(ctx, historyQuery, err, "It gave the history of the drill's pull request.")

	head := d.marked.ID.String()
	survey, err := d.client.Survey(ctx, []string{head}, true, gate.Context)
	if _, found := survey.Commits[head]; err == nil && !found {
		err = errors.New("its reply lacks the marked commit")
	}
	d.answerBy(ctx, surveyQuery, err, fmt.Sprintf("It gave the marked commit. Pull requests listed: %d.", len(survey.Neighbours)))
}

func (d *drill) removesMark(push gate.Push) bool { return push.Before == d.marked.ID.String() }

// askSweep makes up the sweep's hundred with closed pull requests, where few are open.
func (d *drill) askSweep(ctx context.Context) {
	const full = 100
	pulls, _, err := d.client.RecentPulls(ctx)
	if err == nil && len(pulls) < full {
		var closed []github.Pull
		closed, err = d.client.ClosedPulls(ctx, func() time.Time { return time.Time{} }, full)
		pulls = append(pulls, closed...)
	}
	if err != nil {
		d.answer(sweepQuery, Open, err.Error())
		return
	}
	pulls = pulls[:min(len(pulls), full)]
	_, err = d.client.Glances(ctx, pulls, gate.Context)
	d.answerBy(ctx, sweepQuery, err, "It answered for 100 pull requests.")
	if err == nil && len(pulls) < full {
		d.answer(sweepQuery, Open, fmt.Sprintf("It accepts the query, but the repository has only %d to ask about.", len(pulls)))
	}
}

// askHaveTree fetches two trees in turn, so that the second request names the first.
func (d *drill) askHaveTree(ctx context.Context) {
	store := remote.Open(d.client.Git())
	if err := store.FetchTrees(ctx, []gitrepo.Hash{d.base.Tree}); err != nil {
		d.answer(haveTree, Open, err.Error())
		return
	}
	d.answerBy(ctx, haveTree, store.FetchTrees(ctx, []gitrepo.Hash{d.marked.Tree}), "It sent the tree that was wanted.")
}

// askNotes pushes as the record does, to a ref of the drill's own.
func (d *drill) askNotes(ctx context.Context) {
	ref := "refs/notes/" + d.name
	d.refs = append(d.refs, ref)
	err := write(ctx, func(ctx context.Context) error {
		return gitrepo.OpenRemote(d.client.Git()).PushNotes(ctx, gitrepo.NotesUpdate{
			Ref: ref, Notes: map[gitrepo.Hash][]byte{d.marked.ID: []byte(d.name + "\n")}, By: d.signature(), Message: title + "\n",
		})
	})
	d.answerBy(ctx, pushNotes, err, "It took one from this token.")
}

// askLinkLength posts ever longer links on the marked commit, and reads each back.
func (d *drill) askLinkLength(ctx context.Context) {
	head, kept := d.marked.ID.String(), ""
	for _, length := range []int{250, 500, 1000, 2000} {
		link := d.pullURL() + "#"
		link += strings.Repeat("x", max(1, length-len(link)))
		status := github.Status{Context: linkContext, State: github.Failure, Description: "The drill tries a long link", TargetURL: link}
		err := d.client.PostStatus(ctx, head, status)
		var statuses []github.Status
		if err == nil || errors.Is(err, github.ErrLinkCut) {
			statuses, err = d.client.Statuses(ctx, head)
		}
		if err == nil && !slices.ContainsFunc(statuses, func(s github.Status) bool { return s.TargetURL == link }) {
			err = errors.New("the link did not come back whole")
		}
		if err != nil {
			d.answerBy(ctx, linkLength, fmt.Errorf("%sat %d characters, %w", kept, len(link), err), "")
			return
		}
		kept = fmt.Sprintf("it kept %d; ", len(link))
	}
	d.answer(linkLength, Yes, "It came back whole.")
}
