package report

import (
	"cmp"
	"io"

	"github.com/taintgate/taintgate/internal/install/doctor"
	"github.com/taintgate/taintgate/internal/install/drill"
)

// DrillText writes a drill's result for a terminal or a bug report. release is
// taintgate's version. The last line is the conclusion.
func DrillText(w io.Writer, r drill.Result, release string, style Style) error {
	const indent = 2 + len(doctor.Warning) + 2
	style.Width = cmp.Or(style.Width, 100)
	t := newTerminal(w, style)
	entry := func(label span, heading, text string) {
		t.line(2, span{label.tone, padded(label.text, len(doctor.Warning))}, span{bold, heading})
		t.wrapped(indent, span{plain, text})
	}
	t.line(0, span{bold, "Drill of " + r.Repository}, span{dim, "branch " + r.Branch}, span{dim, r.Server}, span{dim, "taintgate " + release})
	t.blank()
	for _, check := range r.Checks {
		entry(span{healthTone(check.Health), string(check.Health)}, check.Topic, check.Summary)
		if check.Mend != "" {
			t.wrapped(indent, span{purple, "Mend: " + check.Mend})
		}
	}
	t.blank()
	t.line(0, span{bold, "What the gate assumes of GitHub"})
	t.blank()
	for _, question := range r.Questions {
		colour := map[drill.Answer]tone{drill.Yes: good, drill.No: alarm, drill.Open: dim}[question.Answer]
		entry(span{colour, string(question.Answer)}, question.Text, question.Detail)
	}
	if len(r.Left) > 0 {
		t.blank()
		t.line(0, span{bold, "Left behind"})
		t.blank()
	}
	for _, left := range r.Left {
		entry(span{alarm, "left"}, left.What, left.Why)
		// A command that wraps cannot be copied.
		t.line(indent, span{purple, "Mend: " + left.Mend})
	}
	t.blank()
	t.wrapped(0, span{healthTone(r.Health()), drillConclusion(r)})
	return t.flush()
}

func drillConclusion(r drill.Result) string {
	switch health := r.Health(); {
	case health == doctor.Unsafe:
		return "The drill failed: an agent's pull request could merge unread."
	case health == doctor.Stuck:
		return "The drill failed: pull requests that should pass would be held up."
	case len(r.Left) > 0:
		return "The drill is not finished: remove what it left behind."
	case health == doctor.Unknown && r.Interrupted:
		return "Not proven: the drill was interrupted."
	case health == doctor.Unknown:
		return "Not proven: the drill could not settle every step."
	}
	return "The drill passed: GitHub blocked an agent's pull request, and an amend did not free it."
}

// DrillJSON writes a drill's result for scripts.
func DrillJSON(w io.Writer, r drill.Result, release string) error {
	return writeJSON(w, struct {
		Version int           `json:"version"`
		Release string        `json:"taintgate"`
		Health  doctor.Health `json:"health"`
		drill.Result
	}{1, release, r.Health(), r})
}
