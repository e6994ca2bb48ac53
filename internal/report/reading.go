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
	// whole are those of the files whose whole change is to be read, sorted. The
	// others have changed since an earlier reading.
	whole []string
	// findings are those in the files, without the ones that the earlier reading had.
	findings []scan.Finding
	// since is that reading, or nil.
	since *gate.Review
}

func (l readingList) isWhole(file string) bool {
	_, found := slices.BinarySearch(l.whole, file)
	return found
}

func (p Pull) readingList() readingList {
	changed, whole := p.ToRead()
	list := readingList{files: p.riskiestFirst(slices.Concat(changed, whole)), whole: whole}
	if last, found := p.Verdict.LastReading(); found && len(changed) > 0 {
		list.since = &last
	}
	list.findings = slices.DeleteFunc(slices.Clone(p.Scan.Findings), func(f scan.Finding) bool {
		return !list.isWhole(f.Path) && !slices.ContainsFunc(p.NewFindings, sameFinding(f))
	})
	return list
}

// riskiestFirst sorts files in place, and returns them.
func (p Pull) riskiestFirst(files []string) []string {
	slices.SortStableFunc(files, func(a, b string) int { return cmp.Compare(p.risk(b), p.risk(a)) })
	return files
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
		lines = append(lines, "- "+p.fileLine(list, file))
		for _, f := range shown {
			if f.Path != file {
				continue
			}
			where := p.linkTo(f.Path, f.Line, fmt.Sprint("line ", max(f.Line, 1))) + ":"
			if !list.isWhole(file) {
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
	read, reader := list.since.Coverage, inert.Markdown(list.since.By.Name())
	command := fmt.Sprintf("`taintgate status %d --diff`", p.Number)
	if len(list.whole) > 0 {
		return fmt.Sprintf("**To read** (%s). %s read `%s`, but cannot approve all of it. Run %s to see just what is unread.",
			count, reader, gate.Short(read.Read), command)
	}
	title := fmt.Sprintf("**New since %s read it** at `%s` (%s). ", reader, gate.Short(read.Read), count)
	if read.Base == p.Scan.Base.String() {
		return title + fmt.Sprintf("[See just the difference](%s/compare/%s..%s).", p.RepoURL, read.Read, p.Facts.Head)
	}
	// GitHub's comparison would show all that the base has taken in since.
	return title + "As the base changed since, run " + command + " to see just the difference."
}

// listFolds holds the files that did not fit and, after an earlier reading, what
// someone has to read who had no part in that.
func (p Pull) listFolds(list readingList) []string {
	var folds []string
	add := func(title string, l readingList) {
		folds = append(folds, fold(title, l.files, func(file string) string { return p.fileLine(l, file) }))
	}
	if len(list.files) > visibleFiles {
		add("All "+counted(len(list.files), "file")+" to read", list)
	}
	if list.since != nil {
		all := readingList{files: p.riskiestFirst(p.Verdict.Unread()), whole: p.Verdict.Unread()}
		add(counted(len(all.files), "file")+" to read if this is your first reading", all)
	}
	return folds
}

func (p Pull) fileLine(list readingList, file string) string {
	if about := p.aboutFile(list, file); about != "" {
		return p.diffLink(file) + " (" + about + ")"
	}
	return p.diffLink(file)
}

// aboutFile says what becomes of a file, how risky it is and where its work came
// from. It quotes nothing from the repository.
func (p Pull) aboutFile(list readingList, file string) string {
	var facts []string
	switch i := slices.IndexFunc(p.Scan.Changes, func(c detectors.Change) bool { return c.Path == file }); {
	case i < 0 && p.Facts.Files[file] == 0:
		facts = append(facts, "no longer changed")
	case i < 0:
	case !p.Scan.Changes[i].Head.Exists():
		facts = append(facts, "deleted")
	case list.isWhole(file) && !p.Scan.Changes[i].Base.Exists():
		facts = append(facts, "added")
	case !list.isWhole(file) && len(list.whole) > 0:
		facts = append(facts, "changed since")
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
