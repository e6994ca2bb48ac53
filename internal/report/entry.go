package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/internal/scan"
)

// row is a finding as a person is shown it. Findings that are read together form an entry: its first row
// is told in full, and the rest say only what they add.
type row struct {
	scan.Finding
	// lead is the first finding of the entry, or nil if this is it.
	lead *scan.Finding
	// isQuoted is set if the entry has already shown each line of the excerpt, for the same job or file.
	isQuoted bool
}

// entries orders findings, which come worst first, into entries. Cut a long list
// short before that, so that no way of grouping decides what goes out of sight.
func entries(findings []scan.Finding) []row {
	var groups [][]scan.Finding
	index := map[int]int{}
	for i, root := range connect(findings) {
		if _, seen := index[root]; !seen {
			index[root], groups = len(groups), append(groups, nil)
		}
		groups[index[root]] = append(groups[index[root]], findings[i])
	}
	var rows []row
	for _, group := range groups {
		slices.SortStableFunc(group, func(a, b scan.Finding) int {
			return cmp.Or(cmp.Compare(b.Severity, a.Severity), len(a.Via)-len(b.Via))
		})
		shown := map[string]bool{}
		for i, f := range group {
			r := row{Finding: f, isQuoted: !isCutShort(f)}
			for _, line := range excerpt(f, excerptWidth) {
				key := fmt.Sprint(f.Path, "\x00", f.Job, "\x00", line)
				r.isQuoted, shown[key] = r.isQuoted && shown[key] && line.sign != ' ', true
			}
			if i > 0 {
				r.lead = &group[0]
			}
			rows = append(rows, r)
		}
	}
	return rows
}

// addition returns what a row says beyond its lead: its message without an ending, such as "runs in CI",
// that the lead has too. The chain shows the caller.
func (r row) addition() string {
	for _, verb := range []string{" runs ", " takes effect "} {
		start, ending, ok := strings.Cut(r.Message, verb)
		when, _, _ := strings.Cut(ending, ", called by ")
		word, _, _ := strings.Cut(ending, " ")
		if ok && slices.Contains([]string{"in", "on", "when"}, word) && !strings.Contains(ending, ";") && strings.Contains(r.lead.Message+",", verb+when+",") {
			return strings.TrimSuffix(start, ", and")
		}
	}
	return r.Message
}

// quote returns the excerpt, unless the entry has shown it.
func (r row) quote() []diffLine {
	if r.isQuoted {
		return nil
	}
	return excerpt(r.Finding, excerptWidth)
}

// madeBy is [authors.of], unless the lead has said the same.
func (r row) madeBy(by authors) (text string, agent bool) {
	text, agent = by.of(r.Finding)
	if r.lead != nil {
		if said, _ := by.of(*r.lead); said == text {
			return "", false
		}
	}
	return text, agent
}
