package scenario

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/taintgate/taintgate/internal/cli"
	"github.com/taintgate/taintgate/internal/testkit/fakegithub"
	"github.com/taintgate/taintgate/internal/testkit/gittest"
	"github.com/taintgate/taintgate/provenance"
)

// mayRecord gives the gate write access.
func (w *world) mayRecord() { w.door.allow(fakegithub.Grant{WriteContents: true}) }

// recordOn reads a note with git itself. It is the zero Record if there is none.
func (w *world) recordOn(sha string) provenance.Record {
	w.t.Helper()
	note, err := gittest.At(w.t, w.repo.GitDir()).Try("notes", "--ref", provenance.RecordRef, "show", sha)
	if err != nil {
		return provenance.Record{}
	}
	record, err := provenance.ParseRecord([]byte(note))
	if err != nil {
		w.t.Fatal(err)
	}
	return record
}

// logged is one commit of `taintgate log --format json`.
type logged struct {
	SHA, Subject, Agent string
	Evidence            []provenance.Evidence
	Pull                int
	Approved            bool
	Approvers           []string
	Merges              []provenance.Merge
}

// freshClone has nothing that the branches and the notes do not reach.
func (w *world) freshClone() *gittest.Repo {
	clone := gittest.At(w.t, w.t.TempDir())
	clone.Git("clone", "--quiet", "--no-local", w.repo.GitDir(), ".")
	clone.Git("fetch", "--quiet", "--no-filter", "origin", "refs/notes/*:refs/notes/*")
	return clone
}

// log runs `taintgate log` on a fresh clone.
func (w *world) log(exit int, args ...string) []logged {
	w.t.Helper()
	var out, messages bytes.Buffer
	args = append([]string{"log", "-C", w.freshClone().Dir, "--format", "json"}, args...)
	if code := cli.Main(w.t.Context(), args, cli.Env{Stdout: &out, Stderr: &messages, Getenv: func(string) string { return "" }}); code != exit {
		w.t.Fatalf("log exits %d, want %d: %s%s", code, exit, &messages, &out)
	}
	var log struct{ Commits []logged }
	if err := json.Unmarshal(out.Bytes(), &log); err != nil {
		w.t.Fatal(err)
	}
	return log.Commits
}

// same compares two values as they print.
func (w *world) same(what string, got, want any) {
	w.t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		w.t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func subjectsOf(commits []logged) (subjects []string) {
	for _, commit := range commits {
		subjects = append(subjects, commit.Subject)
	}
	slices.Sort(subjects)
	return subjects
}

// squashIntoStaging has Dana squash an agent's work, unread, into a branch that
// nothing protects.
func (w *world) squashIntoStaging(message string) (squashed string) {
	w.repo.Push("dana", "staging", w.main())
	pr := w.repo.Open(fakegithub.Proposal{By: "dana", Branch: "topic", Base: "staging", Head: w.write(w.main(), draft{message: message, files: change})})
	return pr.Merge("dana", fakegithub.Squash)
}

func TestSquashedAgentWorkStaysTainted(t *testing.T) {
	const longAfter = 400 * 24 * time.Hour
	playAll(t, map[string]func(*world){
		"recorded":            func(w *world) { w.mayRecord(); w.run() },
		"recorded long ago":   func(w *world) { w.mayRecord(); w.run(); w.hub.Advance(longAfter) },
		"recorded by a sweep": func(w *world) { w.mayRecord(); w.loseEvents(); w.door.sweep(); w.hub.Advance(longAfter) },
		"not yet recorded":    func(w *world) { w.mayRecord(); w.loseEvents() },
		"no write access":     (*world).run,
	}, func(w *world, afterMerge func(*world)) {
		squashed := w.squashIntoStaging("Tidy up" + agentMark)
		if message := w.git.Git("log", "-1", "--format=%an %cn %B", squashed); strings.Contains(message, "Claude") {
			w.t.Fatalf("the squash left a mark: %s", message)
		}
		afterMerge(w)
		w.repo.Push("mei", "staging", w.byPerson(squashed, files{"b.js": "b();\n"}))
		pr := w.repo.Open(fakegithub.Proposal{By: "mei", Branch: "staging"})
		w.expect(pr, failure)
		w.comment(pr, "claude-code")
		pr.Review("ravi", approved)
		w.expect(pr, success)
	})
}

func TestSquashedWorkOfAPersonStaysClear(t *testing.T) {
	playAll(t, map[string]bool{"recorded": true, "not recorded": false}, func(w *world, recorded bool) {
		if recorded {
			w.mayRecord()
		}
		w.squashIntoStaging("Tidy up")
		w.run()
		w.expect(w.repo.Open(fakegithub.Proposal{By: "mei", Branch: "staging"}), success)
	})
}

func TestSquashedAgentWorkStaysTaintedOnceRebased(t *testing.T) {
	play(t, func(w *world) {
		squashed := w.squashIntoStaging("Tidy up" + agentMark)
		w.run()
		w.expect(w.open(w.rebase(squashed, w.land(files{"b.js": "b();\n"}))), failure)
	})
}

func TestRequesterCannotApproveTheirSquashedWork(t *testing.T) {
	playAll(t, map[string]bool{"recorded": true, "not recorded": false}, func(w *world, recorded bool) {
		if recorded {
			w.mayRecord()
		}
		w.squashIntoStaging("Tidy up" + agentMark + "\nCo-authored-by: Ravi <ravi@example.com>")
		w.run()
		pr := w.repo.Open(fakegithub.Proposal{By: "mei", Branch: "staging"})
		pr.Review("ravi", approved)
		w.expect(pr, failure)
		w.comment(pr, "asked the agent")
	})
}

func TestGateTakesTaintFromNotesButNeverClearsIt(t *testing.T) {
	const session = `{"schema_version": "authorship/3.0.0", "sessions": {"s_0123456789abcd": {"agent_id": {"tool": "cursor"}}}}`
	type variant struct{ ref, note, message, state string }
	playAll(t, map[string]variant{
		"git-ai's agent":     {provenance.GitAIRef, "app.js\n  s_0123456789abcd::t_0123456789abcd 5\n---\n" + session, "", failure},
		"git-ai's person":    {provenance.GitAIRef, "app.js\n  h_0123456789abcd 5\n---\n" + session, "", success},
		"an unknown note":    {provenance.RecordRef, `{"version": 99}`, "", failure},
		"a forged all-clear": {provenance.RecordRef, `{"version": 1, "origin": "unmarked"}`, agentMark, failure},
	}, func(w *world, v variant) {
		pr := w.open(w.write(w.main(), draft{message: "Tidy up" + v.message, files: change}))
		gittest.At(w.t, w.repo.GitDir()).Git("notes", "--ref", v.ref, "add", "-m", v.note, pr.Head())
		w.expect(pr, v.state)
	})
}

func TestApprovedWorkShowsInTheLogOfAFreshClone(t *testing.T) {
	type variant struct {
		method   fakegithub.MergeMethod
		queued   bool
		subjects []string
	}
	own := []string{"Add a set-up step", "Fix a step"}
	playAll(t, map[string]variant{
		"squash": {method: fakegithub.Squash, subjects: []string{"A change (#1)"}},
		"merge":  {method: fakegithub.MergeCommit, subjects: own},
		"rebase": {method: fakegithub.Rebase, subjects: own},
		"queue":  {queued: true, subjects: own},
	}, func(w *world, v variant) {
		w.mayRecord()
		w.repo.Configure(fakegithub.Settings{MergeQueue: v.queued})
		pr := w.open(w.write(w.main(),
			draft{message: own[0] + agentMark, files: files{"package.json": withPostinstall}},
			// A rebase drops this mark too, since it replaces the committer.
			draft{message: own[1], committer: "Claude <noreply@anthropic.com>", files: change},
			draft{message: "Explain it", files: files{"README.md": "# The meadow\n"}},
		))
		read := pr.Head()
		w.expect(pr, failure)
		pr.Review("ravi", approved)
		w.expect(pr, success)
		pr.Push("dana", w.updateBranch(read, w.land(files{"b.js": "b();\n"})))
		w.land(files{"c.js": "c();\n"})
		if v.queued {
			pr.Enqueue()
		}
		w.run()
		last := pr.Merge("mei", v.method)
		w.run()

		commits := w.log(0)
		w.same("the agent commits", subjectsOf(commits), v.subjects)
		for _, commit := range commits {
			w.same("the entry", []any{commit.Agent, commit.Pull, commit.Approved, commit.Approvers}, []any{"claude-code", 1, true, []string{"ravi"}})
			if commit.Subject == own[1] {
				w.same("the findings of a commit that has none", commit.Merges[0].Findings, "[]")
			} else {
				w.same("the finding", commit.Merges[0].Findings[0].After, "node scripts/setup.js")
			}
		}
		w.same("the unapproved commits", w.log(0, "--unapproved"), "[]")
		merge := w.recordOn(last).Merges[0]
		w.same("the last commit's note", []any{len(merge.AgentCommits), len(merge.Findings), merge.Head, merge.Approvals[0].Head, merge.Requesters, merge.Gaps},
			[]any{2, 1, pr.Head(), read, "[dana]", "[]"})
	})
}

func TestLogNamesWorkThatNobodyApproved(t *testing.T) {
	playAll(t, map[string]func(*world){
		"a direct push": func(w *world) { w.repo.Push("dana", fakegithub.DefaultBranch, w.byAgent(w.main(), change)) },
		"a bypass":      func(w *world) { w.agentPull().Merge("mei", fakegithub.Squash) },
		"an approval after the merge": func(w *world) {
			pr := w.agentPull()
			pr.Merge("mei", fakegithub.Squash)
			pr.Review("ravi", approved)
		},
		"a push after the approval": func(w *world) {
			pr, _ := w.approvedPull()
			pr.Push("dana", w.byPerson(pr.Head(), files{"b.js": "b();\n"}))
			pr.Merge("mei", fakegithub.Squash)
		},
		"a policy of its own": func(w *world) {
			pr := w.open(w.byAgent(w.main(), files{policyPath: "self_approval: true\n"}))
			w.approveByComment(pr, "dana")
			pr.Merge("dana", fakegithub.Rebase)
		},
		"too few approvals": func(w *world) {
			w.policy("approvals: 2\n")
			pr := w.agentPull()
			pr.Review("ravi", approved)
			pr.Merge("mei", fakegithub.MergeCommit)
		},
	}, func(w *world, land func(*world)) {
		w.mayRecord()
		land(w)
		w.run()
		w.door.sweep()
		w.same("the number of unapproved commits", len(w.log(1, "--unapproved")), 1)
	})
}

func TestRecordKeepsTaintThatNoCommitShows(t *testing.T) {
	type variant struct {
		proposal fakegithub.Proposal
		pusher   string
		subjects []string
	}
	both := []string{"First", "Second"}
	playAll(t, map[string]variant{
		"the opener": {fakegithub.Proposal{By: "Copilot", Branch: "topic"}, "dana", both},
		"the branch": {fakegithub.Proposal{By: "dana", Branch: "codex/tidy"}, "dana", both},
		"the body":   {fakegithub.Proposal{By: "dana", Branch: "topic", Body: footer}, "dana", both},
		"a pusher":   {fakegithub.Proposal{By: "dana", Branch: "topic"}, "claude[bot]", both[1:]},
	}, func(w *world, v variant) {
		w.mayRecord()
		first := w.write(w.main(), draft{message: both[0], files: change})
		w.repo.Push("dana", v.proposal.Branch, first)
		pr := w.repo.Open(v.proposal)
		pr.Push(v.pusher, w.write(first, draft{message: both[1], files: files{"b.js": "b();\n"}}))
		pr.Review("ravi", approved)
		pr.Merge("mei", fakegithub.Rebase)
		w.loseEvents()
		w.door.sweep()
		commits := w.log(0)
		w.same("the agent commits", subjectsOf(commits), v.subjects)
		for _, commit := range commits {
			w.same("the entry", []any{commit.Evidence[1].Kind, commit.Approvers}, []any{"pull-request", "[ravi]"})
		}
	})
}

func TestALaterApprovalCoversWorkFromAnUnprotectedBranch(t *testing.T) {
	play(t, func(w *world) {
		w.mayRecord()
		squashed := w.squashIntoStaging("Tidy up" + agentMark)
		w.repo.Push("mei", "staging", w.byPerson(squashed, files{"b.js": "b();\n"}))
		w.loseEvents()
		pr := w.repo.Open(fakegithub.Proposal{By: "mei", Branch: "staging"})
		pr.Review("ravi", approved)
		pr.Merge("mei", fakegithub.MergeCommit)
		w.run()
		commits := w.log(0)
		if len(commits) != 1 || len(commits[0].Merges) != 2 {
			w.t.Fatalf("the log is %+v, want one commit of two merges", commits)
		}
		commit := commits[0]
		w.same("the entry", []any{commit.SHA, commit.Merges[0].Verdict, commit.Pull, commit.Approvers}, []any{squashed, provenance.Unapproved, 2, "[ravi]"})
	})
}
