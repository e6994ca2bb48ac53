package doctor

import "slices"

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
	// MayStick is set for a warning that could mean that no status ever comes.
	MayStick bool `json:"-"`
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
