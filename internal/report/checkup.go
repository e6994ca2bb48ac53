package report

import (
	"cmp"
	"io"

	"github.com/taintgate/taintgate/internal/install/doctor"
)

func healthTone(h doctor.Health) tone {
	return map[doctor.Health]tone{doctor.Healthy: good, doctor.Warning: warn, doctor.Unknown: warn, doctor.Stuck: alarm, doctor.Unsafe: alarm}[h]
}

// CheckupText writes a checkup for a terminal. Its last line is the conclusion.
func CheckupText(w io.Writer, c doctor.Checkup, style Style) error {
	const indent = 2 + len(doctor.Warning) + 2
	style.Width = cmp.Or(style.Width, 100)
	t := newTerminal(w, style)
	t.line(0, span{bold, c.Repository}, span{dim, "branch " + c.Branch})
	t.blank()
	for _, check := range c.Checks {
		t.line(2, span{healthTone(check.Health), padded(string(check.Health), len(doctor.Warning))}, span{bold, check.Topic})
		t.wrapped(indent, span{plain, check.Summary})
		if check.Mend != "" {
			t.wrapped(indent, span{purple, "Mend: " + check.Mend})
		}
	}
	t.blank()
	t.wrapped(0, span{healthTone(c.Health()), map[doctor.Health]string{
		doctor.Healthy: "An agent's pull request cannot merge until a person approves it.",
		doctor.Warning: "The gate holds an agent's pull request until a person approves it, within the limits above.",
		doctor.Unknown: "Not proven: this token cannot see enough. Run doctor again with an administrator's.",
		doctor.Stuck:   "Pull requests would wait for a status that never comes.",
		doctor.Unsafe:  "An agent's pull request could merge unread.",
	}[c.Health()]})
	return t.flush()
}

// CheckupJSON writes a checkup for scripts.
func CheckupJSON(w io.Writer, c doctor.Checkup) error {
	return writeJSON(w, struct {
		Version int           `json:"version"`
		Health  doctor.Health `json:"health"`
		doctor.Checkup
	}{1, c.Health(), c})
}
