package report

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/detectors"
	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/inert"
	"github.com/taintgate/taintgate/internal/scan"
	"github.com/taintgate/taintgate/rules"
)

// These keep the reading list to about half of the comment.
const (
	visibleFiles = 4
	// visibleLines counts the files and their findings together.
	visibleLines = 6
	visiblePulls = 5
)

// readingList is what a reviewer has to read now.
type readingList struct {
	// files come riskiest first.
	files []string
	// findings are those in the files. After an earlier reading, only the new ones.
	findings []scan.Finding
	// since is that reading, or nil.
	since *gate.Review
}

func (p Pull) readingList() readingList {
	list := readingList{files: p.Verdict.Unread()}
	list.findings = slices.DeleteFunc(slices.Clone(p.Scan.Findings), func(f scan.Finding) bool {
		_, unread := slices.BinarySearch(list.files, f.Path)
		return !unread
	})
	if last, found := p.Verdict.LastReading(); found {
		list = readingList{files: p.ToRead(), findings: p.NewFindings, since: &last}
	}
	slices.SortStableFunc(list.files, func(a, b string) int { return cmp.Compare(p.risk(b), p.risk(a)) })
	return list
}

// risk puts files with findings first, and text for people last.
func (p Pull) risk(file string) int {
	if worst := p.Facts.Files[file]; worst > 0 {
		return int(worst)
	}
	if slices.Contains([]string{".md", ".rst", ".txt", ".adoc"}, strings.ToLower(path.Ext(file))) {
		return -1
	}
	return 0
}

// visibleList renders the first files, each with its findings as far as there is
// room, and returns those findings.
func (p Pull) visibleList(list readingList, by authors) (text string, shown []scan.Finding) {
	if len(list.files) == 0 {
		return "", nil
	}
	files := list.files[:min(len(list.files), visibleFiles)]
	shown = slices.DeleteFunc(notable(list.findings), func(f scan.Finding) bool { return !slices.Contains(files, f.Path) })
	shown = shown[:min(len(shown), visibleLines-len(files))]

	lines := []string{p.listTitle(list)}
	for _, file := range files {
		lines = append(lines, "- "+p.fileLine(file))
		for _, f := range shown {
			if f.Path != file {
				continue
			}
			where := p.linkTo(f.Path, f.Line, fmt.Sprint("line ", max(f.Line, 1))) + ":"
			if list.since != nil {
				where = "(new) " + where
			}
			lines = append(lines, "  - "+p.findingLine(f, where, by))
		}
	}
	return strings.Join(lines, "\n"), shown
}

func (p Pull) listTitle(list readingList) string {
	count := counted(len(list.files), "file")
	if len(list.files) > visibleFiles {
		count = fmt.Sprintf("%d of %s", visibleFiles, count)
	}
	if len(list.files) > 1 {
		count += ", riskiest first"
	}
	if list.since == nil {
		return fmt.Sprintf("**To read** (%s)", count)
	}
	read := list.since.Coverage
	title := fmt.Sprintf("**New since %s read it** at `%s` (%s). ", inert.Markdown(list.since.By.Name()), gate.Short(read.Read), count)
	if read.Base == p.Scan.Base.String() {
		return title + fmt.Sprintf("[See just the difference](%s/compare/%s..%s).", p.RepoURL, read.Read, p.Facts.Head)
	}
	// GitHub's comparison would show all that the base has taken in since.
	return title + fmt.Sprintf("As the base changed since, only `taintgate status %d --diff` can show just the difference.", p.Number)
}

func (p Pull) fileLine(file string) string {
	if about := p.aboutFile(file); about != "" {
		return p.diffLink(file) + " (" + about + ")"
	}
	return p.diffLink(file)
}

// aboutFile says what becomes of a file, how risky it is and where its work came
// from. It quotes nothing from the repository.
func (p Pull) aboutFile(file string) string {
	var facts []string
	switch i := slices.IndexFunc(p.Scan.Changes, func(c detectors.Change) bool { return c.Path == file }); {
	case i < 0 && p.Facts.Files[file] == 0:
		facts = append(facts, "no longer changed")
	case i < 0:
	case !p.Scan.Changes[i].Base.Exists():
		facts = append(facts, "added")
	case !p.Scan.Changes[i].Head.Exists():
		facts = append(facts, "deleted")
	}
	if worst := p.Facts.Files[file]; worst > rules.Low {
		facts = append(facts, worst.String()+" risk")
	}
	var pulls []int
	for _, piece := range p.Verdict.Pending {
		if piece.Pull != 0 && !slices.Contains(pulls, piece.Pull) && (slices.Contains(piece.Paths, file) || slices.Contains(piece.Beside, file)) {
			pulls = append(pulls, piece.Pull)
		}
	}
	if slices.Sort(pulls); len(pulls) > 0 {
		facts = append(facts, "from "+some(pulls, 3, func(number int) string { return fmt.Sprint("#", number) }))
	}
	return strings.Join(facts, ", ")
}

// diffLink links to a file on the pull request's page of changes, which names it
// by the SHA-256 of its path.
func (p Pull) diffLink(file string) string {
	label := inert.Code(inert.Clip(file, 120))
	if _, changed := p.Facts.Files[file]; !changed {
		return label
	}
	return fmt.Sprintf("[%s](%s/pull/%d/files#diff-%x)", label, p.RepoURL, p.Number, sha256.Sum256([]byte(file)))
}

// earlierPull is a merged pull request in which some of the work was read.
type earlierPull struct {
	Number  int      `json:"pull"`
	Readers []string `json:"readers"`
}

func (e earlierPull) String() string {
	return fmt.Sprintf("#%d by %s", e.Number, strings.Join(e.Readers, " and "))
}
func (e earlierPull) markdown() string {
	return fmt.Sprintf("#%d by %s", e.Number, inert.Markdown(strings.Join(e.Readers, " and ")))
}

func (p Pull) earlierPulls() []earlierPull {
	pulls := []earlierPull{}
	readings := p.Verdict.ReadBefore.Readings()
	slices.SortStableFunc(readings, func(a, b gate.Reading) int { return a.Pull - b.Pull })
	for _, reading := range readings {
		if len(pulls) == 0 || pulls[len(pulls)-1].Number != reading.Pull {
			pulls = append(pulls, earlierPull{Number: reading.Pull})
		}
		last := &pulls[len(pulls)-1]
		last.Readers = append(last.Readers, reading.By.Login)
	}
	return pulls
}

func (p Pull) alreadyRead() string {
	if pulls := p.earlierPulls(); len(pulls) > 0 {
		return "**Already read** in " + some(pulls, visiblePulls, earlierPull.markdown) + "."
	}
	if p.Facts.AgentDriven && len(p.Verdict.Needs) > 0 && len(p.Verdict.Pending.Readings()) > 0 {
		return "Approvals from other pull requests do not count here, because an agent opened this one or pushed to it."
	}
	return ""
}

// some lists about n items, and says how many more there are.
func some[T any](items []T, n int, render func(T) string) string {
	shown, left := head(items, n)
	words := make([]string, len(shown))
	for i, item := range shown {
		words[i] = render(item)
	}
	if left > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(words, ", "), left)
	}
	return strings.Join(words, ", ")
}
