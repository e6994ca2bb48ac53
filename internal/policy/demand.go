package policy

import (
	"slices"

	"github.com/taintgate/taintgate/rules"
)

// Demand is one requirement on the people who have read a file.
type Demand struct {
	// Approvals is how many readers it takes, and is at least 1.
	Approvals int
	// Approvers holds lists that are not empty. A reader must be on each.
	Approvers [][]string
	// SelfApproval lets a person who asked for the work count as a reader.
	SelfApproval bool
}

// File is what the policy needs to know about a changed file.
type File struct {
	// Path is empty if it is not known, so that it could be any file.
	Path string
	// Base is the name of the base branch, or empty if it is not known.
	Base string
	// Worst is the severity of the file's worst finding, or 0 if it has none.
	Worst rules.Severity
	// Gap is set if evidence about the change is missing.
	Gap bool
}

// Demands returns what the policy asks for f. Every demand must be met, each by
// itself. There is at least one, and none follows from another.
func (p Policy) Demands(f File) []Demand {
	demands := []Demand{{Approvals: 1, SelfApproval: true}}
	for _, l := range p.allLayers() {
		var joined []Demand
		for _, own := range l.demands(f) {
			for _, earlier := range demands {
				joined = require(joined, own.join(earlier))
			}
		}
		demands = joined
	}
	return demands
}

// ApproverLists returns every list of approvers that is not empty, from the top
// level, the entries of review and the floor. Demands says which bind a file.
func (p Policy) ApproverLists() [][]string {
	lists := [][]string{p.Approvers, p.FloorApprovers}
	for _, entry := range p.Review {
		lists = append(lists, entry.Approvers)
	}
	return distinctLists(lists...)
}

// distinctLists drops the lists that are empty or repeated.
func distinctLists(lists ...[]string) [][]string {
	var kept [][]string
	for _, list := range lists {
		if len(list) > 0 && !hasList(kept, list) {
			kept = append(kept, list)
		}
	}
	return kept
}

func hasList(lists [][]string, list []string) bool {
	return slices.ContainsFunc(lists, func(other []string) bool { return slices.Equal(list, other) })
}

// join returns the demand that has the stricter of each setting.
func (d Demand) join(other Demand) Demand {
	return Demand{
		Approvals:    max(d.Approvals, other.Approvals),
		Approvers:    distinctLists(slices.Concat(d.Approvers, other.Approvers)...),
		SelfApproval: d.SelfApproval && other.SelfApproval,
	}
}

// implies reports whether readers who meet d always meet other.
func (d Demand) implies(other Demand) bool {
	return d.Approvals >= other.Approvals && (other.SelfApproval || !d.SelfApproval) &&
		!slices.ContainsFunc(other.Approvers, func(list []string) bool { return !hasList(d.Approvers, list) })
}

// require adds d to demands, and keeps none that follows from another.
func require(demands []Demand, d Demand) []Demand {
	if slices.ContainsFunc(demands, func(other Demand) bool { return other.implies(d) }) {
		return demands
	}
	return append(slices.DeleteFunc(demands, d.implies), d)
}

// layer is what one policy file says about readers.
type layer struct {
	top      Demand
	whenHigh int
	entries  []Review
}

func (p Policy) allLayers() []layer {
	if p.layers != nil {
		return p.layers
	}
	top := Demand{p.Approvals, distinctLists(p.Approvers, p.FloorApprovers), p.SelfApproval}
	return []layer{{top, p.ApprovalsWhenHigh, p.Review}}
}

func (l layer) demands(f File) []Demand {
	var candidates []candidate
	var doubtful []int
	for _, entry := range l.entries {
		m := entry.match(f)
		if m == perhaps {
			doubtful = append(doubtful, len(candidates))
		}
		if m != never {
			candidates = append(candidates, candidate{entry, m == surely})
		}
	}
	// supposing returns the demand if two of the doubtful entries match as well.
	supposing := func(one, other int) Demand {
		d := l.top
		for i, c := range candidates {
			if c.sure || i == one || i == other {
				d = c.apply(d)
			}
		}
		return d
	}
	const none = -1
	var demands []Demand
	for _, one := range append([]int{none}, doubtful...) {
		// A file can take its approvers from one entry and the rest from others.
		d := supposing(one, none)
		for _, other := range doubtful {
			if one != none && !candidates[one].overlaps(candidates[other].Review) {
				continue
			}
			if both := supposing(one, other); slices.EqualFunc(both.Approvers, d.Approvers, slices.Equal) {
				d = d.join(both)
			}
		}
		demands = append(demands, d)
	}
	if f.Worst > 0 || f.Gap || f.Path == "" || f.Base == "" {
		demands = append(demands, l.top)
	}
	if f.Worst >= rules.High || f.Gap {
		for i := range demands {
			demands[i].Approvals = max(demands[i].Approvals, l.whenHigh)
		}
	}
	return demands
}

// candidate is an entry that matches a file, or that might.
type candidate struct {
	Review
	sure bool
}
