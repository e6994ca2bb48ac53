package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/internal/scan"
)

// An entry holds the findings of one job, or of one file that has no jobs, with those in the files that
// their lines run or name. A part that has nothing to tell but an earlier finding's news is told with that.

// connect returns a number for each finding, which is the same for those of one entry. They come worst first.
func connect(findings []scan.Finding) []int {
	firstJob := map[string]string{}
	for _, f := range findings {
		firstJob[f.Path] = cmp.Or(firstJob[f.Path], f.Job)
	}
	// What a workflow sets for all its jobs, such as a trigger, is told with the first of them.
	partOf := func(f scan.Finding) [2]string { return [2]string{f.Path, cmp.Or(f.Job, firstJob[f.Path])} }

	sets := make(forest, len(findings))
	parts, news, inFile := map[[2]string]int{}, map[string]int{}, map[string][]int{}
	var originals, repeats []int
	for i, f := range findings {
		if first, seen := news[newsOf(f)]; seen && f.About+f.After != "" {
			sets[i], repeats = first, append(repeats, i)
			continue
		}
		if _, seen := parts[partOf(f)]; !seen {
			parts[partOf(f)] = i
		}
		sets[i], news[newsOf(f)] = parts[partOf(f)], i
		originals, inFile[f.Path] = append(originals, i), append(inFile[f.Path], i)
	}
	// A repeat joins one side only, so that a shared edit does not tie unrelated jobs together.
	for _, i := range repeats {
		if own, has := parts[partOf(findings[i])]; has && findings[own].Severity >= findings[i].Severity {
			sets[i] = own
		}
	}
	for _, i := range originals {
		for _, step := range findings[i].Via {
			holdsStep := func(k int) bool { return findings[k].Line <= step.Line && step.Line <= findings[k].EndLine }
			if at := slices.IndexFunc(inFile[step.Path], holdsStep); at >= 0 {
				sets.join(i, inFile[step.Path][at])
			}
		}
		for word := range strings.FieldsSeq(findings[i].After) {
			if named := inFile[word]; len(named) > 0 && strings.Contains(word, "/") && findings[named[0]].Job == "" {
				sets.join(i, named[0])
			}
		}
	}
	for i := range sets {
		sets[i] = sets.root(i)
	}
	return sets
}

// newsOf is equal for findings that tell of the same new thing, or quote the same edit.
func newsOf(f scan.Finding) string {
	if f.About != "" {
		f.Before, f.After = "", f.About
	}
	return editOf(f)
}

// forest holds disjoint sets, as the parent of each member.
type forest []int

func (f forest) root(i int) int {
	for f[i] != i {
		f[i], i = f[f[i]], f[i]
	}
	return i
}

func (f forest) join(a, b int) { f[f.root(a)] = f.root(b) }
