package report

import (
	"fmt"
	"io"
	"time"

	"github.com/taintgate/taintgate/internal/evidence"
	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/inert"
)

// BacklogText writes what is held in one repository for a terminal. gated says
// whether a gate is installed there.
func BacklogText(w io.Writer, b evidence.Backlog, gated bool, style Style) error {
	t := newTerminal(w, style)
	t.backlog(b)
	var sum backlogTally
	sum.add(b)
	if !gated {
		t.wrapped(0, span{warn, b.Repository + " has no gate, so nothing is really held. `taintgate init` installs one."})
	}
	t.wrapped(0, sum.conclusion())
	return t.flush()
}

// backlog writes nothing for a repository in which nothing waits.
func (t terminal) backlog(b evidence.Backlog) {
	if len(b.Held)+len(b.Stale)+len(b.Unjudged) == 0 {
		return
	}
	title := func(number int, title string) span {
		return span{bold, fmt.Sprintf("#%d %s", number, inert.Clip(title, 60))}
	}
	t.line(0, span{bold, b.Repository})
	for _, waiting := range b.Held {
		s := previewOf(waiting.Preview)
		t.line(2, title(s.Number, s.PR.Title), span{yellow, waited(waiting, b.At)})
		t.wrapped(4, span{plain, s.description()})
		for _, line := range s.whoCanApprove() {
			t.wrapped(4, span{purple, "Waits for " + line})
		}
		if s.Posted == nil || s.Posted.State != s.state() {
			t.wrapped(4, span{warn, s.posted()})
		}
	}
	for _, waiting := range b.Stale {
		s := previewOf(waiting.Preview)
		shown := "no status"
		if s.Posted != nil {
			shown = s.Posted.State
		}
		t.line(2, title(s.Number, s.PR.Title), span{yellow, waited(waiting, b.At)})
		const next = "Comment /taintgate to have the gate look again."
		t.wrapped(4, span{warn, "It would pass, but GitHub shows " + shown + ". " + next})
	}
	for _, unjudged := range b.Unjudged {
		t.line(2, title(unjudged.Number, unjudged.Title), span{alarm, "no verdict"})
		t.wrapped(4, span{plain, unjudged.Err.Error()})
	}
	t.blank()
}

// whoCanApprove is empty where another approval would not open the gate.
func (p Pull) whoCanApprove() []string {
	if p.Verdict.Open() || p.Verdict.Outcome == gate.AutoMergeArmed {
		return []string{}
	}
	if p.Verdict.Outcome == gate.ChangesRequested {
		return append([]string{"an approval from " + names(p.Verdict.Objections) + ", who requested changes"},
			needLines(p.Verdict.Needs, p.Facts.Ownership)...)
	}
	return needLines(p.Verdict.Needs, p.Facts.Ownership)
}

func waited(w evidence.Waiting, now time.Time) string {
	open := "open for " + roughly(now.Sub(w.PR.CreatedAt))
	if w.Since.IsZero() {
		return open
	}
	held := roughly(now.Sub(w.Since))
	if open == "open for "+held {
		return "held for " + held
	}
	return "held for " + held + ", " + open
}

// roughly words a length of time in its largest unit, rounded down.
func roughly(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d >= 2*day:
		return counted(int(d/day), "day")
	case d >= 2*time.Hour:
		return counted(int(d/time.Hour), "hour")
	case d >= time.Minute:
		return counted(int(d/time.Minute), "minute")
	}
	return "under a minute"
}

type backlogTally struct{ open, held, stale, unjudged int }

func (s *backlogTally) add(b evidence.Backlog) {
	s.open += b.Open
	s.held += len(b.Held)
	s.stale += len(b.Stale)
	s.unjudged += len(b.Unjudged)
}

func (s backlogTally) conclusion() span {
	line := span{good, fmt.Sprintf("%s: %d held", counted(s.open, "open pull request"), s.held)}
	if s.stale > 0 {
		line = span{warn, fmt.Sprintf("%s, %d waiting for the gate", line.text, s.stale)}
	}
	if s.unjudged > 0 {
		line.text += fmt.Sprintf(", %d without a verdict", s.unjudged)
	}
	if s.held+s.unjudged > 0 {
		line.tone = alarm
	}
	line.text += "."
	return line
}

type jsonBacklog struct {
	At       time.Time      `json:"at"`
	Open     int            `json:"open"`
	Held     []jsonWaiting  `json:"held"`
	Stale    []jsonWaiting  `json:"stale"`
	Unjudged []jsonUnjudged `json:"unjudged"`
}

type jsonWaiting struct {
	Number      int        `json:"number"`
	Title       string     `json:"title"`
	URL         string     `json:"url"`
	Head        string     `json:"head"`
	OpenedAt    time.Time  `json:"opened_at"`
	HeldSince   *time.Time `json:"held_since"`
	Description string     `json:"description"`
	Reasons     []string   `json:"reasons"`
	WaitsFor    []string   `json:"waits_for"`
	Needs       []jsonNeed `json:"needs"`
	Posted      *posted    `json:"posted"`
}

type jsonUnjudged struct {
	Number int    `json:"number"`
	Title  string `json:"title"`
	Error  string `json:"error"`
}

func backlogJSON(b evidence.Backlog) jsonBacklog {
	return jsonBacklog{
		At: b.At, Open: b.Open, Held: each(b.Held, waitingJSON), Stale: each(b.Stale, waitingJSON),
		Unjudged: each(b.Unjudged, func(u evidence.Unjudged) jsonUnjudged {
			return jsonUnjudged{u.Number, u.Title, u.Err.Error()}
		}),
	}
}

func waitingJSON(w evidence.Waiting) jsonWaiting {
	s := previewOf(w.Preview)
	out := jsonWaiting{
		Number: s.Number, Title: s.PR.Title, URL: fmt.Sprintf("%s/pull/%d", s.RepoURL, s.Number), Head: s.PR.Head,
		OpenedAt: s.PR.CreatedAt, Description: s.description(), Reasons: s.heldBecause(),
		WaitsFor: s.whoCanApprove(), Needs: jsonNeeds(s.Verdict.Needs), Posted: s.Posted,
	}
	if !w.Since.IsZero() {
		out.HeldSince = &w.Since
	}
	return out
}

// BacklogJSON writes the same for scripts.
func BacklogJSON(w io.Writer, b evidence.Backlog, gated bool) error {
	return writeJSON(w, struct {
		Version    int    `json:"version"`
		Repository string `json:"repository"`
		Gate       bool   `json:"gate"`
		jsonBacklog
	}{jsonVersion, b.Repository, gated, backlogJSON(b)})
}
