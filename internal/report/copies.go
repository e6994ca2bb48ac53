package report

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/taintgate/taintgate/internal/scan"
)

// namedCopies is how many of an edit's other places are named.
const namedCopies = 3

// foldCopies shows once a finding that several files or jobs share, as in each package of a monorepo.
// The gate and the formats for programs still have one for each place.
func foldCopies(findings []scan.Finding) []scan.Finding {
	var kept []scan.Finding
	first, copies := map[string]int{}, map[int][]string{}
	for _, f := range findings {
		key := editOf(f) + placeless(f)
		if i, seen := first[key]; seen && f.After != "" && !isCutShort(f) {
			copies[i] = append(copies[i], place(f.Path, f.Line))
		} else {
			first[key], kept = len(kept), append(kept, f)
		}
	}
	for i, places := range copies {
		if len(places) > namedCopies {
			places = []string{fmt.Sprintf("%d more places", len(places))}
		}
		kept[i].Message += "; the same in " + strings.Join(places, ", ")
	}
	return kept
}

// placeless returns a finding's message without the names of its own job and file.
func placeless(f scan.Finding) string {
	return strings.TrimSuffix(strings.Replace(f.Message, strconv.Quote(f.Job), "", 1), " in "+f.Path)
}

// isCutShort reports whether a quote leaves something out, in which it may differ from one that looks the same.
func isCutShort(f scan.Finding) bool { return strings.Contains(f.Before+f.After, "…") }

// editOf is equal for findings that quote the same edit.
func editOf(f scan.Finding) string {
	return fmt.Sprintf("%q %v", []string{f.Rule, f.Severity.String(), f.Before, f.After, f.Editor}, f.Commits)
}
