package report

import (
	"cmp"
	"io"
	"slices"

	"github.com/taintgate/taintgate/internal/install/doctor"
	"github.com/taintgate/taintgate/internal/install/fleet"
)

// CheckupsText writes an organisation's checkups for a terminal: a line for each
// repository with its faults below it, and then each lesser remark once.
func CheckupsText(w io.Writer, r fleet.Round[doctor.Checkup], style Style) error {
	const indent = len(doctor.Warning) + 2
	style.Width = cmp.Or(style.Width, 100)
	t := newTerminal(w, style)
	counts, listed := map[doctor.Health]int{}, false
	var remarks remarks
	for _, visit := range r.Visits {
		// Without a gate, the checks are news only if merges wait for it all the same.
		if visit.Result == nil || visit.Outcome == fleet.NoGate && visit.Result.Health() != doctor.Stuck {
			continue
		}
		health := visit.Result.Health()
		if visit.Outcome == fleet.Done {
			counts[health]++
		}
		listed = true
		t.line(0, span{healthTone(health), padded(string(health), len(doctor.Warning))}, span{bold, visit.Repository})
		for _, check := range visit.Result.Checks {
			switch {
			case check.Health.Faulty() || check.Vital:
				t.check(indent, check)
			case check.Health != doctor.Healthy:
				remarks.add(check, visit.Repository)
			}
		}
	}
	if listed {
		t.blank()
	}
	for _, remark := range remarks {
		t.line(0, span{warn, padded(string(remark.Health), len(doctor.Warning))},
			span{bold, "in " + some(remark.repositories, 3, verbatim)})
		t.check(indent, remark.Check)
	}
	if len(remarks) > 0 {
		t.blank()
	}
	healths := []doctor.Health{doctor.Healthy, doctor.Warning, doctor.Unknown, doctor.Stuck, doctor.Unsafe}
	roundEnd(t, r, each(healths, func(h doctor.Health) string { return ifAny(counts[h], string(h)) })...)
	return t.flush()
}

func (t terminal) check(indent int, check doctor.Check) {
	t.wrapped(indent, span{plain, check.Topic + ": " + check.Summary})
	if check.Mend != "" {
		t.wrapped(indent, span{purple, "Mend: " + check.Mend})
	}
}

// remark is a lesser check, with the repositories that it was made of.
type remark struct {
	doctor.Check
	repositories []string
}

type remarks []remark

func (all *remarks) add(check doctor.Check, repository string) {
	i := slices.IndexFunc(*all, func(r remark) bool { return r.Topic == check.Topic && r.Summary == check.Summary })
	if i < 0 {
		*all = append(*all, remark{check, []string{repository}})
		return
	}
	same := &(*all)[i]
	same.repositories = append(same.repositories, repository)
	if same.Mend != check.Mend {
		same.Mend = "`taintgate doctor --repo " + same.repositories[0] + "` says how, and likewise for the others."
	}
}

// CheckupsJSON writes every check of every repository, for scripts.
func CheckupsJSON(w io.Writer, r fleet.Round[doctor.Checkup]) error {
	type checkup struct {
		Health doctor.Health `json:"health"`
		doctor.Checkup
	}
	return roundJSON(w, r, func(c doctor.Checkup) checkup { return checkup{c.Health(), c} })
}
