package gate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/taintgate/taintgate/internal/policy"
)

// Need is some files that still wait for readers, and who those may be.
type Need struct {
	// Paths are sorted. The empty path stands for a change that could not be listed.
	Paths []string
	// Missing is how many more people must approve. If it is 0, one of Owners must.
	Missing int
	// Approvers are lists of logins, teams and "codeowners". A reader must be on each.
	Approvers [][]string
	// Owners own the files, where the policy asks for code owners.
	Owners []string
	// Requesters asked for the work, and Readers have read it. Neither can add an approval.
	Requesters, Readers []string
	// SelfApproval is set if whoever asked may approve. Requesters is then empty.
	SelfApproval bool
}

// duty is what the policy demands of one piece, in some of its files.
type duty struct {
	policy.Demand
	piece Piece
	paths []string
	// owners has the owners of the paths. coOwners are those of all the files that
	// came in the same pull request, any of whom may be a reader.
	owners   [][]string
	coOwners []string
}

// fileRule is what the policy demands of one file, and its code owners.
type fileRule struct {
	demands []policy.Demand
	owners  [][]string
}

func (r fileRule) equal(other fileRule) bool {
	sameLists := func(a, b [][]string) bool { return slices.EqualFunc(a, b, slices.Equal) }
	return sameLists(r.owners, other.owners) && slices.EqualFunc(r.demands, other.demands, func(a, b policy.Demand) bool {
		return a.Approvals == b.Approvals && a.SelfApproval == b.SelfApproval && sameLists(a.Approvers, b.Approvers)
	})
}

// rulebook works out the duties of a change's pieces.
type rulebook struct {
	Facts
	owners map[string][][]string
	rules  map[policy.File]fileRule
	// coOwners is keyed by [Piece.Pull].
	coOwners map[int][]string
}

func (f Facts) rulebook(pieces Pieces) rulebook {
	b := rulebook{Facts: f, owners: map[string][][]string{}, rules: map[policy.File]fileRule{}, coOwners: map[int][]string{}}
	for _, group := range f.Ownership.Groups {
		for _, path := range group.Paths {
			// A change that could not be listed has patterns here, and may touch any of them.
			if len(f.Files) == 0 {
				path = ""
			}
			b.owners[path] = append(b.owners[path], group.Owners)
		}
	}
	for _, piece := range pieces {
		owners := gather(f.pathsOf(piece), func(path string) []string { return slices.Concat(b.owners[path]...) })
		b.coOwners[piece.Pull] = distinct(b.coOwners[piece.Pull], owners)
	}
	return b
}

func distinct(lists ...[]string) []string {
	return gather(lists, func(list []string) []string { return list })
}

// pathsOf returns the changed files that a piece answers for. There is at least one.
func (f Facts) pathsOf(piece Piece) []string {
	paths := slices.DeleteFunc(distinct(piece.Paths, piece.Beside), func(path string) bool { _, changed := f.Files[path]; return !changed })
	switch {
	case len(paths) > 0:
		return paths
	case len(f.Files) > 0:
		return slices.Sorted(maps.Keys(f.Files))
	}
	return []string{""}
}

// duties groups a piece's files by what is demanded of them. gap is set if
// evidence about the change is missing.
func (b rulebook) duties(piece Piece, gap bool) []duty {
	var rules []fileRule
	var paths [][]string
	for _, path := range b.pathsOf(piece) {
		file := policy.File{Path: path, Base: b.Base, Worst: b.Files[path], Gap: gap}
		rule, known := b.rules[file]
		if !known {
			rule = fileRule{demands: b.Policy.Demands(file), owners: b.owners[path]}
			b.rules[file] = rule
		}
		i := slices.IndexFunc(rules, rule.equal)
		if i < 0 {
			i, rules, paths = len(rules), append(rules, rule), append(paths, nil)
		}
		paths[i] = append(paths[i], path)
	}
	var duties []duty
	for i, rule := range rules {
		for _, demand := range rule.demands {
			duties = append(duties, duty{demand, piece, paths[i], rule.owners, b.coOwners[piece.Pull]})
		}
	}
	return duties
}

// shortfall returns what a duty lacks once these people have read its piece.
func (f Facts) shortfall(d duty, people []Account) (need Need, unmet bool) {
	var readers []Account
	for _, person := range people {
		if f.barred(d, person) == "" && !containsFold(need.Readers, person.Login) {
			readers, need.Readers = append(readers, person), append(need.Readers, person.Login)
		}
	}
	need.Paths, need.Approvers, need.Missing = d.paths, d.Approvers, max(0, max(1, d.Approvals)-len(readers))
	need.SelfApproval = d.SelfApproval
	if !d.SelfApproval {
		need.Requesters = Pieces{d.piece}.Requesters()
	}
	need.Owners = f.absentOwners(d, readers)
	return need, need.Missing > 0 || need.Owners != nil
}

// needs returns the duties that these approvals leave unmet, the largest first.
// Files that wait for the same people are one need.
func (f Facts) needs(duties []duty, approvals []Review) []Need {
	var needs []Need
	index := map[string]int{}
	for _, d := range duties {
		people := f.earlierReaders(d.piece)
		for _, approval := range approvals {
			people = append(people, approval.By)
		}
		need, unmet := f.shortfall(d, people)
		if !unmet {
			continue
		}
		key := fmt.Sprint(need.Missing, need.SelfApproval, need.Approvers, need.Owners, slices.Sorted(slices.Values(need.Requesters)), need.Readers)
		if i, known := index[key]; known {
			needs[i].Paths = distinct(needs[i].Paths, need.Paths)
		} else {
			index[key], needs = len(needs), append(needs, need)
		}
	}
	for i := range needs {
		needs[i].Paths = slices.Sorted(slices.Values(needs[i].Paths))
	}
	slices.SortStableFunc(needs, func(a, b Need) int { return cmp.Compare(b.Missing, a.Missing) })
	return needs
}

// earlierReaders returns the people whose readings came with a piece and count here.
func (f Facts) earlierReaders(piece Piece) []Account {
	if f.AgentDriven {
		return nil
	}
	readers := make([]Account, len(piece.Readings))
	for i, reading := range piece.Readings {
		readers[i] = reading.By
	}
	return readers
}
