package rules

import "fmt"

// Severity ranks a finding. A greater value is worse.
type Severity int

// The severities, mildest first.
const (
	// Low is worth a line, such as a version bump from the same source.
	Low Severity = iota + 1
	// Medium runs when someone invokes it.
	Medium
	// High runs with nobody deciding to run it, or weakens review.
	High
	// Critical runs later and is concealed or fetched.
	Critical
)

var severityNames = [...]string{Low: "low", Medium: "medium", High: "high", Critical: "critical"}

// String returns the name that flags, policies and JSON use.
func (s Severity) String() string {
	if s < Low || s > Critical {
		return fmt.Sprintf("severity(%d)", int(s))
	}
	return severityNames[s]
}

// MarshalText implements [encoding.TextMarshaler].
func (s Severity) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (s *Severity) UnmarshalText(text []byte) error {
	for level := Low; level <= Critical; level++ {
		if severityNames[level] == string(text) {
			*s = level
			return nil
		}
	}
	return fmt.Errorf("unknown severity %q: use low, medium, high or critical", text)
}
