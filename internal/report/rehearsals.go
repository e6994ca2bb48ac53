package report

import (
	"fmt"
	"io"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/internal/evidence"
	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/internal/inert"
	"github.com/taintgate/taintgate/internal/rehearse/observed"
)

// Rehearsals is what the commands of one change did in their boxes.
type Rehearsals struct {
	// Base is the merge base. With Worktree, Head is the commit that is checked out.
	Base, Head         gitrepo.Hash
	Worktree           bool
	BaseName, HeadName string
	All                []observed.Rehearsal
}

// How much a person is shown. JSON always has all of it.
const (
	effectsShown = 12
	commandShown = 160
	// maxSummary keeps Markdown within the 1 MiB that GitHub takes for a step's summary.
	maxSummary = 900 << 10
)

// rehearsalCaveat ends every report, because a quiet rehearsal proves nothing.
const rehearsalCaveat = "A script can notice the box, and what it would have downloaded never ran. Read the change too."

// Alarming reports whether any rehearsal saw something alarming.
func (r Rehearsals) Alarming() bool { return slices.ContainsFunc(r.All, observed.Rehearsal.Alarming) }

// split returns those that ran, the alarming ones first, and those that did not.
func (r Rehearsals) split() (ran, skipped []observed.Rehearsal) {
	var quiet []observed.Rehearsal
	for _, one := range r.All {
		switch {
		case one.Alarming():
			ran = append(ran, one)
		case one.Outcome == observed.Skipped:
			skipped = append(skipped, one)
		default:
			quiet = append(quiet, one)
		}
	}
	return append(ran, quiet...), skipped
}

func (r Rehearsals) tally() string {
	ran, skipped := r.split()
	alarming := 0
	for alarming < len(ran) && ran[alarming].Alarming() {
		alarming++
	}
	counts := fmt.Sprintf("%s ran, %d skipped.", counted(len(ran), "command"), len(skipped))
	switch {
	case len(r.All) == 0:
		return "No finding of this change has a command to rehearse."
	case len(ran) == 0:
		return counts + " Nothing was seen, because nothing ran."
	case alarming == 0:
		return counts + " Nothing alarming was seen."
	}
	return fmt.Sprintf("%s %d did something alarming.", counts, alarming)
}

// ending says how a command that ran came to its end.
func ending(r observed.Rehearsal) string {
	switch {
	case r.Outcome == observed.Timeout:
		return "timed out"
	case r.Exit < 0:
		return "stopped"
	}
	return fmt.Sprintf("exit %d", r.Exit)
}

// shortCommand returns the start of a command, on one line.
func shortCommand(command string) string {
	first, rest, _ := strings.Cut(strings.TrimSpace(command), "\n")
	if rest != "" {
		first += " …"
	}
	return inert.Clip(first, commandShown)
}

// An effectRow is one effect, or all the ordinary programs together.
type effectRow struct {
	observed.Effect
	verb string
}

// effectRows returns what a person is shown of a rehearsal's effects, and how many are left out.
func effectRows(r observed.Rehearsal) (rows []effectRow, left int) {
	verbs := map[observed.Kind]string{
		observed.Exec: "ran", observed.Secret: "read", observed.Write: "changed", observed.Network: "contacted",
		observed.Schema: "schema",
	}
	var programs []string
	for _, e := range r.Effects {
		switch {
		case e.Kind == observed.Exec && !e.Alarming:
			programs = append(programs, e.Target)
		case e.Alarming || len(rows) < effectsShown:
			row := effectRow{e, verbs[e.Kind]}
			// A write's detail starts with what became of the file.
			action, rest, _ := strings.Cut(e.Detail, ", ")
			if e.Kind == observed.Write && slices.Contains([]string{"created", "modified", "deleted"}, action) {
				row.verb, row.Detail = action, rest
			}
			rows = append(rows, row)
		default:
			left++
		}
	}
	if shown, more := head(programs, 2*effectsShown); len(shown) > 0 {
		rows = append(rows, effectRow{observed.Effect{Target: strings.Join(shown, ", ")}, verbs[observed.Exec]})
		left += more
	}
	return rows, left + r.Omitted
}

// RehearsalsText writes rehearsals for a terminal.
func RehearsalsText(w io.Writer, r Rehearsals, style Style) error {
	t := newTerminal(w, style)
	t.line(0, span{bold, "Rehearsal of " + r.HeadName + " against " + r.BaseName})
	ran, skipped := r.split()
	for _, one := range ran {
		t.blank()
		t.rehearsal(one)
	}
	shown, left := headed(t, "Skipped", skipped, findingsShown)
	for _, one := range shown {
		t.line(2, span{plain, place(one.Path, one.Line)}, span{dim, shortCommand(one.Command)})
		t.wrapped(4, span{dim, one.Reason})
	}
	t.more(left)
	t.blank()
	if r.Alarming() {
		t.wrapped(0, span{alarm, r.tally()})
	} else {
		t.wrapped(0, span{plain, r.tally()})
	}
	if len(ran) > 0 {
		t.wrapped(0, span{dim, rehearsalCaveat})
	}
	return t.flush()
}

func (t terminal) rehearsal(r observed.Rehearsal) {
	t.line(2, span{bold, place(r.Path, r.Line)}, span{plain, shortCommand(r.Command)}, span{dim, "(" + ending(r) + ")"})
	rows, left := effectRows(r)
	for _, row := range rows {
		label := span{plain, padded("  "+row.verb, len("! contacted"))}
		if row.Alarming {
			label = span{alarm, padded("! "+row.verb, len("! contacted"))}
		}
		t.line(2, label, span{plain, row.Target}, span{dim, row.Detail})
	}
	t.more(left)
	if len(rows) == 0 {
		t.line(4, span{dim, "nothing new was seen"})
	}
	if r.Reason != "" {
		t.wrapped(4, span{yellow, r.Reason})
	}
}

// RehearsalsMarkdown writes rehearsals as a document that fits a step's summary.
func RehearsalsMarkdown(w io.Writer, r Rehearsals) error {
	var b strings.Builder
	fmt.Fprintf(&b, "## taintgate rehearsal\n\n**%s**\n\n%s against %s. %s\n", r.tally(),
		inert.Code(r.HeadName), inert.Code(r.BaseName), rehearsalCaveat)
	ran, skipped := r.split()
	for i, one := range ran {
		section := markdownRehearsal(one)
		if b.Len()+len(section) > maxSummary/2 {
			fmt.Fprintf(&b, "\n… and %d more (`--format json` lists them all)\n", len(ran)-i)
			break
		}
		b.WriteString(section)
	}
	markdownList(&b, "Skipped", skipped, func(one observed.Rehearsal) string {
		return "- " + codePlace(one.Path, one.Line) + " " + inert.Markdown(one.Reason)
	})
	_, err := io.WriteString(w, b.String())
	return err
}

func markdownRehearsal(r observed.Rehearsal) string {
	var b strings.Builder
	fmt.Fprintf(&b, "\n### %s\n\n%s (%s)\n\n", codePlace(r.Path, r.Line), inert.Code(shortCommand(r.Command)), ending(r))
	rows, left := effectRows(r)
	shown, more := head(rows, markdownShown)
	for _, row := range shown {
		verb := row.verb
		if row.Alarming {
			verb = "**Alarming:** " + verb
		}
		fmt.Fprintf(&b, "- %s\n", strings.TrimSpace(verb+" "+inert.Code(row.Target)+" "+inert.Markdown(row.Detail)))
	}
	if left += more; left > 0 {
		fmt.Fprintf(&b, "- … and %d more\n", left)
	}
	if len(rows) == 0 {
		b.WriteString("- Nothing new was seen.\n")
	}
	if r.Reason != "" {
		fmt.Fprintf(&b, "- Note: %s\n", inert.Markdown(r.Reason))
	}
	return b.String()
}

// RehearsalSection writes rehearsals under a title, as a part of another report for a terminal.
func RehearsalSection(w io.Writer, title string, all []observed.Rehearsal, style Style) error {
	t := newTerminal(w, style)
	shown, _ := headed(t, title, all, len(all))
	for _, one := range shown {
		t.rehearsal(one)
	}
	return t.flush()
}

// rehearsalLink points to the runs of the workflow that rehearses, if the pull request has any.
func (p Pull) rehearsalLink() string {
	if !p.Rehearsed {
		return ""
	}
	return fmt.Sprintf("[See what the flagged commands did in a sandbox](%s/actions/workflows/%s?query=%s).",
		p.RepoURL, path.Base(evidence.RehearsalWorkflow), url.QueryEscape("branch:"+p.PR.HeadRef))
}

// RehearsalsJSON writes rehearsals in the format that docs/rehearse.md describes.
func RehearsalsJSON(w io.Writer, r Rehearsals) error {
	return writeJSON(w, struct {
		Version    int                  `json:"version"`
		Base       string               `json:"base"`
		Head       string               `json:"head"`
		Worktree   bool                 `json:"worktree"`
		Rehearsals []observed.Rehearsal `json:"rehearsals"`
	}{jsonVersion, hexOrEmpty(r.Base), hexOrEmpty(r.Head), r.Worktree, append([]observed.Rehearsal{}, r.All...)})
}
