package report

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/detectors"
	"github.com/taintgate/taintgate/internal/scan"
)

// An entry holds the findings of one job, or of one file that has no jobs, with those in the files that
// their lines run or name. The files that one step runs form one too. A part that has nothing to tell but an
// earlier finding's news is told with that.

// connect returns a number for each finding, which is the same for those of one entry. They come worst first.
func connect(findings []scan.Finding) []int {
	firstJob := map[string]string{}
	for _, f := range findings {
		firstJob[f.Path] = cmp.Or(firstJob[f.Path], f.Job)
	}
	// What a workflow sets for all its jobs, such as a trigger, is told with the first of them.
	partOf := func(f scan.Finding) [2]string { return [2]string{f.Path, cmp.Or(f.Job, firstJob[f.Path])} }

	sets := make(forest, len(findings))
	parts, told, inFile := map[[2]string]int{}, news{}, map[string][]int{}
	var originals, repeats []int
	for i, f := range findings {
		if first, seen := told.repeatedBy(f); seen {
			sets[i], repeats = first, append(repeats, i)
			continue
		}
		if _, seen := parts[partOf(f)]; !seen {
			parts[partOf(f)] = i
		}
		sets[i] = parts[partOf(f)]
		told.add(f, i)
		originals, inFile[f.Path] = append(originals, i), append(inFile[f.Path], i)
	}
	// A repeat joins one side only, so that a shared edit does not tie unrelated jobs together.
	for _, i := range repeats {
		if own, has := parts[partOf(findings[i])]; has && findings[own].Severity >= findings[i].Severity {
			sets[i] = own
		}
	}
	runBy := map[detectors.Step]int{}
	for _, i := range originals {
		if via := findings[i].Via; len(via) > 0 {
			if _, seen := runBy[via[0]]; !seen {
				runBy[via[0]] = i
			}
			sets.join(i, runBy[via[0]])
		}
		for _, step := range findings[i].Via {
			holdsStep := func(k int) bool { return findings[k].Line <= step.Line && step.Line <= findings[k].EndLine }
			if at := slices.IndexFunc(inFile[step.Path], holdsStep); at >= 0 {
				sets.join(i, inFile[step.Path][at])
			}
		}
		for _, name := range namedIn(findings[i]) {
			if named := inFile[name]; len(named) > 0 && findings[named[0]].Job == "" {
				sets.join(i, named[0])
			}
		}
	}
	sets.joinSiblings(findings)
	for i := range sets {
		sets[i] = sets.root(i)
	}
	return sets
}

// joinSiblings joins the findings that say the same of files of one name, such as each package's manifest.
func (f forest) joinSiblings(findings []scan.Finding) {
	first := map[[3]string]int{}
	for i, finding := range findings {
		key := [3]string{path.Base(finding.Path), finding.Rule + finding.Severity.String(), placeless(finding)}
		if earlier, seen := first[key]; !seen {
			first[key] = i
		} else if finding.Job == "" && findings[earlier].Path != finding.Path {
			f.join(i, earlier)
		}
	}
}

// namedIn returns the paths that a finding's new lines may name, from the top or from its file's folder.
func namedIn(f scan.Finding) (names []string) {
	for word := range strings.FieldsSeq(f.After) {
		if strings.ContainsAny(word, "./") {
			names = append(names, word, path.Join(path.Dir(f.Path), word))
		}
	}
	return names
}

// news holds the first finding that told of each new thing, or added each line.
type news map[string]int

func newsOf(f scan.Finding) []string {
	facts := []string{f.About}
	if f.About == "" {
		facts = slices.DeleteFunc(textLines(f.After), func(line string) bool { return strings.HasPrefix(line, "…") })
	}
	return each(facts, func(fact string) string { return f.Rule + " " + f.Severity.String() + " " + fact })
}

func (n news) add(f scan.Finding, index int) {
	for _, fact := range newsOf(f) {
		if _, seen := n[fact]; !seen {
			n[fact] = index
		}
	}
}

// repeatedBy returns the finding that has told more than half of what f does, if there is one.
func (n news) repeatedBy(f scan.Finding) (index int, found bool) {
	facts, shared := newsOf(f), map[int]int{}
	for _, fact := range facts {
		if i, seen := n[fact]; seen {
			if shared[i]++; 2*shared[i] > len(facts) {
				return i, true
			}
		}
	}
	return 0, false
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
