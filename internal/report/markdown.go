package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/taintgate/taintgate/internal/inert"
	"github.com/taintgate/taintgate/internal/scan"
)

// markdownShown bounds each list, since GitHub refuses a very long text.
const markdownShown = 50

// Markdown writes a scan as a document that GitHub can render.
func Markdown(w io.Writer, s Scan) error {
	var b strings.Builder
	sentence, _ := s.forecast()
	fmt.Fprintf(&b, "## taintgate\n\n**%s**\n\n%s against %s: %s. %s\n", inert.Markdown(sentence),
		inert.Code(s.HeadName), inert.Code(s.BaseName), s.scope(), strings.TrimSpace(s.tally()+" "+s.dependencyTally()))

	for _, line := range s.asked() {
		fmt.Fprintf(&b, "\nThe policy %s.\n", inert.Markdown(line))
	}

	if guess := s.branchGuess(); guess != "" {
		fmt.Fprintf(&b, "\nThe branch's name shows an agent. %s\n", inert.Markdown(guess))
	}

	by := s.authors()
	groups, low := byOccasion(s.Findings)
	for _, group := range groups {
		shown, left := head(group.findings, markdownShown)
		markdownList(&b, group.title(), entries(shown), func(r row) string { return markdownFinding(r, by) })
		markdownMore(&b, left)
	}
	markdownList(&b, "Worth a glance", low, func(f scan.Finding) string {
		return "- " + codePlace(f.Path, f.Line) + " " + inert.Markdown(f.Message)
	})
	markdownList(&b, "Written by an agent", s.agentCommits(), func(c scan.Commit) string {
		return strings.TrimSpace(fmt.Sprintf("- `%s` %s (%s: %s) %s", c.ID.Short(), inert.Markdown(subject(c)),
			inert.Markdown(agentName(c.Agent)), inert.Code(firstMark(c)), inert.Markdown(c.Guess)))
	})
	markdownList(&b, editsTitle, s.Edits, func(e scan.Edit) string {
		return "- " + inert.Code(e.Path) + " (" + inert.Markdown(e.Agent) + ")"
	})
	_, err := io.WriteString(w, b.String()+adviceSection(s.Advice, codePlace))
	return err
}

func codePlace(path string, line int) string { return inert.Code(place(path, line)) }

// markdownList writes a titled list. render writes an item with its bullet.
func markdownList[T any](b *strings.Builder, title string, items []T, render func(T) string) {
	if len(items) == 0 {
		return
	}
	fmt.Fprintf(b, "\n### %s\n\n", title)
	shown, left := head(items, markdownShown)
	for _, item := range shown {
		fmt.Fprintln(b, render(item))
	}
	markdownMore(b, left)
}

func markdownMore(b *strings.Builder, left int) {
	if left > 0 {
		fmt.Fprintf(b, "- … and %d more\n", left)
	}
}

func markdownFinding(r row, by authors) string {
	bullet, detail, message := "- ", "\n  - ", r.Message
	if r.lead != nil {
		bullet, detail, message = "  - also ", "\n    - ", r.addition()
	}
	lines := []string{fmt.Sprintf("%s**%s** %s %s (%s)", bullet, r.Severity, codePlace(r.Path, r.Line),
		inert.Markdown(message), inert.Code(r.Rule))}
	labels := map[byte]string{'-': "was ", '+': "now "}
	for _, line := range r.quote() {
		if label, ok := labels[line.sign]; ok {
			lines = append(lines, label+inert.Code(line.text))
		} else {
			lines = append(lines, inert.Markdown(line.text))
		}
	}
	if len(r.Via) > 0 {
		lines = append(lines, "via "+strings.Join(each(chain(r.Finding), inert.Code), " → "))
	}
	if who, _ := r.madeBy(by); who != "" {
		lines = append(lines, inert.Markdown(who))
	}
	return strings.Join(lines, detail)
}
