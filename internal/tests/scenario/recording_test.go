package scenario

import (
	"fmt"
	"net/http"
	"sync"
	"testing"

	"github.com/taintgate/taintgate/internal/testkit/fakegithub"
	"github.com/taintgate/taintgate/internal/testkit/gittest"
	"github.com/taintgate/taintgate/provenance"
)

func TestSweepRecordsEachMissedMergeOnce(t *testing.T) {
	play(t, func(w *world) {
		w.mayRecord()
		byAgent := w.agentPull().Merge("mei", fakegithub.Squash)
		byPerson := w.open(w.byPerson(w.main(), files{"b.js": "b();\n"})).Merge("mei", fakegithub.Squash)
		abandoned := w.open(w.byAgent(w.main(), files{"c.js": "c();\n"}))
		abandoned.Close("dana")
		w.loseEvents()
		w.door.sweep()
		w.door.sweep()
		w.same("the agent's merge", []any{w.recordOn(byAgent).Origin, w.recordOn(byAgent).Merges[0].Verdict}, "[agent unapproved]")
		w.same("the person's merge", []any{w.recordOn(byPerson).Origin, w.recordOn(byPerson).Merges[0].Verdict}, "[unmarked clear]")
		w.same("the commits of the notes ref", gittest.At(w.t, w.repo.GitDir()).Git("rev-list", "--count", provenance.RecordRef), 2)
	})
}

func TestANoteInTheWayHoldsUpNoOtherRecord(t *testing.T) {
	play(t, func(w *world) {
		w.mayRecord()
		squashed := w.squashIntoStaging("Tidy up" + agentMark)
		gittest.At(w.t, w.repo.GitDir()).Git("notes", "--ref", provenance.RecordRef, "add", "-m", "Something else", squashed)
		last := w.repo.Open(fakegithub.Proposal{By: "mei", Branch: "staging"}).Merge("mei", fakegithub.Squash)
		w.loseEvents()
		w.door.sweep()
		w.same("the origin of the later merge", w.recordOn(last).Origin, provenance.OriginAgent)
	})
}

func TestALongRebaseIsRecordedInFewRequests(t *testing.T) {
	playWorkflow(t, func(w *world, _ *workflow) {
		w.mayRecord()
		pr := w.open(w.write(w.main(), series(60, 1, 7)...))
		pr.Review("ravi", approved)
		w.land(files{"b.js": "b();\n"})
		pr.Merge("mei", fakegithub.Rebase)
		w.run()
		if requests := w.hub.TakeRequests(); len(requests) > 60 {
			t.Errorf("it took %d requests: %v", len(requests), requests)
		}
		w.same("the numbers of agent commits, and of unapproved ones", []int{len(w.log(0)), len(w.log(0, "--unapproved"))}, []int{1, 0})
	})
}

func TestNoFaultLeavesAWrongRecord(t *testing.T) {
	paths := []string{"/activity", "/statuses", "/permission", "History", "Survey", "git-upload-pack", "git-receive-pack"}
	playWorkflow(t, func(w *world, flow *workflow) {
		w.mayRecord()
		pr, _ := w.approvedPull()
		last := pr.Merge("mei", fakegithub.Squash)
		flow.env["INPUT_TASK"] = "record"
		for _, path := range paths {
			mend := w.breakRequests(path, fakegithub.Fault{Status: http.StatusUnprocessableEntity})
			flow.sweep()
			mend()
			w.same("with "+path+" broken, the exit code and the merges", []any{flow.last.exit, w.recordOn(last).Merges}, "[3 []]")
			w.holds("the summary", flow.last.summary, "Not recorded")
		}
		flow.sweep()
		w.same("the verdict", w.recordOn(last).Merges[0].Verdict, provenance.Approved)
	})
}

func TestConcurrentJobsLoseNoRecord(t *testing.T) {
	playWorkflow(t, func(w *world, flow *workflow) {
		w.mayRecord()
		flow.env["INPUT_TASK"] = "record"
		var closings []fakegithub.Event
		for i := range 4 {
			w.open(w.byAgent(w.main(), files{fmt.Sprint("file", i): "text\n"})).Merge("mei", fakegithub.Squash)
			events := w.hub.TakeEvents()
			closings = append(closings, events[len(events)-1])
		}
		var jobs sync.WaitGroup
		for _, event := range append(closings, fakegithub.Event{Name: "schedule"}) {
			jobs.Go(func() { w.same("the exit code", (&workflow{w: w, env: flow.env}).start(event).exit, 0) })
		}
		jobs.Wait()
		w.same("the number of recorded commits", len(w.log(1, "--unapproved")), len(closings))
	})
}

func TestWithoutWriteAccessTheSummarySaysWhyNothingWasRecorded(t *testing.T) {
	playWorkflow(t, func(w *world, flow *workflow) {
		pr, _ := w.approvedPull()
		last := pr.Merge("mei", fakegithub.Squash)
		w.expect(pr, success)
		w.same("the exit code and the merges", []any{flow.last.exit, w.recordOn(last).Merges}, "[0 []]")
		w.holds("the summary", flow.last.summary, "Not recorded", "contents:", "write")
	})
}

func TestEachTaskDoesOnlyItsShare(t *testing.T) {
	playWorkflow(t, func(w *world, flow *workflow) {
		w.mayRecord()
		last := w.agentPull().Merge("mei", fakegithub.Squash)
		open := w.open(w.byAgent(w.main(), files{"b.js": "b();\n"}))

		flow.env["INPUT_TASK"] = "gate"
		w.expect(open, failure)
		flow.sweep()
		w.same("the merges that the gate's job recorded", w.recordOn(last).Merges, "[]")

		flow.env["INPUT_TASK"] = "record"
		open.Review("ravi", approved)
		flow.sweep()
		w.holds("the summary", flow.last.summary, "Recorded pull request 1", "without the approval")
		w.stands(open.Head(), failure)

		flow.env["INPUT_TASK"] = "notes"
		flow.sweep()
		w.same("the exit code of an unknown task", flow.last.exit, 2)
	})
}

func TestWorkflowTokenPushesForAnAppThatMayNot(t *testing.T) {
	playWorkflow(t, func(w *world, flow *workflow) {
		w.mayRecord()
		flow.env["INPUT_APP-ID"], flow.env["INPUT_PRIVATE-KEY"] = fmt.Sprint(fakegithub.AppID), string(w.hub.InstallApp(fakegithub.Grant{}).Key)
		pr, _ := w.approvedPull()
		last := pr.Merge("mei", fakegithub.Squash)
		w.run()
		w.same("the approvers", w.recordOn(last).Merges[0].Approvers(), "[ravi]")
	})
}
