package report

import (
	"cmp"
	"io"
	"slices"
)

// Health is the result of one check of an installation.
type Health string

// The results, in the words that are shown.
const (
	Healthy Health = "ok"
	Warning Health = "warning"
	// Unknown means that the token could not read what the check needs.
	Unknown Health = "unknown"
	// Stuck means that pull requests would wait for a status that never comes.
	Stuck Health = "stuck"
	// Unsafe means that an agent's pull request could merge unread.
	Unsafe Health = "unsafe"
)

// Check is one thing that was learnt of an installation.
type Check struct {
	Topic   string `json:"topic"`
	Health  Health `json:"health"`
	Summary string `json:"summary"`
	Mend    string `json:"mend,omitempty"`
	// Vital is set for an unknown that could hide an unsafe.
	Vital bool `json:"vital,omitempty"`
}

// Checkup is every check of one repository.
type Checkup struct {
	Repository string  `json:"repository"`
	Branch     string  `json:"branch"`
	Checks     []Check `json:"checks"`
}

// Health sums up the checks. An unknown that is not vital counts as a warning.
func (c Checkup) Health() Health {
	order := []Health{Healthy, Warning, Unknown, Stuck, Unsafe}
	worst := Healthy
	for _, check := range c.Checks {
		health := check.Health
		if health == Unknown && !check.Vital {
			health = Warning
		}
		if slices.Index(order, health) > slices.Index(order, worst) {
			worst = health
		}
	}
	return worst
}

func healthTone(h Health) tone {
	return map[Health]tone{Healthy: good, Warning: warn, Unknown: warn, Stuck: alarm, Unsafe: alarm}[h]
}

// CheckupText writes a checkup for a terminal. Its last line is the conclusion.
func CheckupText(w io.Writer, c Checkup, style Style) error {
	const indent = 2 + len(Warning) + 2
	style.Width = cmp.Or(style.Width, 100)
	t := newTerminal(w, style)
	t.line(0, span{bold, c.Repository}, span{dim, "branch " + c.Branch})
	t.blank()
	for _, check := range c.Checks {
		t.line(2, span{healthTone(check.Health), padded(string(check.Health), len(Warning))}, span{bold, check.Topic})
		t.wrapped(indent, span{plain, check.Summary})
		if check.Mend != "" {
			t.wrapped(indent, span{purple, "Mend: " + check.Mend})
		}
	}
	t.blank()
	t.wrapped(0, span{healthTone(c.Health()), map[Health]string{
		Healthy: "An agent's pull request cannot merge until a person approves it.",
		Warning: "The gate holds an agent's pull request until a person approves it, within the limits above.",
		Unknown: "Not proven: this token cannot see enough. Run doctor again with an administrator's.",
		Stuck:   "Pull requests would wait for a status that never comes.",
		Unsafe:  "An agent's pull request could merge unread.",
	}[c.Health()]})
	return t.flush()
}

// CheckupJSON writes a checkup for scripts.
func CheckupJSON(w io.Writer, c Checkup) error {
	return writeJSON(w, struct {
		Version int    `json:"version"`
		Health  Health `json:"health"`
		Checkup
	}{1, c.Health(), c})
}
