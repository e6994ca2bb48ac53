package report

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/inert"
	"github.com/taintgate/taintgate/internal/scan"
	"github.com/taintgate/taintgate/provenance"
	"github.com/taintgate/taintgate/rules"
)

const (
	// visibleFindings and visibleIgnored keep the comment to about 15 lines.
	visibleFindings = 5
	visibleIgnored  = 1
	// foldBytes bounds each fold; GitHub refuses a comment over 65,536 characters.
	foldBytes = 9_000
)

// WorthAComment reports whether a reviewer has anything to do or to look at.
func (p Pull) WorthAComment() bool {
	return p.Verdict.Outcome != gate.Clear || p.BlockedBy != 0 || len(notable(p.Scan.Findings)) > 0
}

// Comment renders the pull request's comment: the verdict, what to read, what was
// read already, who must do what next, and the rest folded away.
func Comment(p Pull) string {
	blocks := []string{gate.CommentMarker + "\n### " + p.headline(), p.explanation()}

	by := Scan{Result: p.Scan}.authors()
	findingLine := func(f scan.Finding) string { return p.findingLine(f, p.fileLink(f.Path, f.Line), by) }
	list := p.readingList()
	visible, shown := p.visibleList(list, by)
	findings := p.Scan.Findings
	if len(list.files) == 0 {
		findings = foldCopies(findings)
		shown, _ = head(notable(findings), visibleFindings)
		if len(shown) > 0 {
			visible = "**Runs later**\n" + bullets(shown, findingLine)
		}
	}
	blocks = append(blocks, visible, p.alreadyRead())

	// The reading list already tells of the last reading.
	ignored := slices.DeleteFunc(slices.Clone(p.Verdict.Ignored), func(i gate.Ignored) bool { return list.since != nil && i.ID == list.since.ID })
	ignoredShown, _ := head(ignored, visibleIgnored)
	if len(ignoredShown) > 0 {
		blocks = append(blocks, "**Not counted**\n"+bullets(ignoredShown, p.ignoredLine))
	}
	blocks = append(blocks, p.rehearsalLink(), p.nextStep())

	rest := slices.DeleteFunc(slices.Clone(findings), func(f scan.Finding) bool { return slices.ContainsFunc(shown, sameFinding(f)) })
	folded := rest
	if len(list.files) > 0 {
		folded = foldCopies(rest)
	}
	more := "more finding"
	if len(notable(rest)) == 0 {
		more = "minor finding"
	}
	blocks = append(blocks, p.listFolds(list)...)
	if earlier := p.earlierPulls(); len(earlier) > visiblePulls {
		blocks = append(blocks, fold("All "+counted(len(earlier), "pull request")+" read before", earlier, earlierPull.markdown))
	}
	blocks = append(blocks,
		fold(counted(len(rest), more), folded, findingLine),
		fold(counted(len(ignored)-len(ignoredShown), "more approval")+" not counted", ignored[len(ignoredShown):], p.ignoredLine),
		fold(Scan{Result: p.Scan}.scope(), p.commitsAgentsFirst(), p.commitLine),
	)
	return strings.Join(slices.DeleteFunc(blocks, func(block string) bool { return block == "" }), "\n\n") + "\n"
}

// notable returns the findings that are shown unfolded.
func notable(findings []scan.Finding) []scan.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f scan.Finding) bool {
		return f.Severity == rules.Low && !isHiddenText(f)
	})
}

// isHiddenText reports whether a finding quotes what a reader of the rendered page cannot see.
func isHiddenText(f scan.Finding) bool { return f.Rule == "agent-hidden-instruction" }

func sameFinding(f scan.Finding) func(scan.Finding) bool {
	return func(other scan.Finding) bool {
		return other.Path == f.Path && other.Line == f.Line && other.Rule == f.Rule && other.Message == f.Message
	}
}

// Summary renders the pull request for a workflow's step summary.
func Summary(p Pull) string {
	text := fmt.Sprintf("## [Pull request %d](%s/pull/%d)\n\n", p.Number, p.RepoURL, p.Number) + strings.TrimPrefix(Comment(p), gate.CommentMarker+"\n")
	for _, caveat := range p.Caveats {
		text += "\n" + inert.Markdown(caveat) + "\n"
	}
	return text + summaryAdvice(p)
}

func (p Pull) headline() string {
	switch v := p.Verdict; {
	case p.BlockedBy != 0:
		return fmt.Sprintf("⛔ taintgate: held by #%d, which has the same head commit", p.BlockedBy)
	case v.Outcome == gate.Clear:
		return "✅ taintgate: no agent's mark, so no approval is needed"
	case v.Outcome == gate.ReadBefore:
		return "✅ taintgate: the agents' work in it was all read before"
	case v.Outcome == gate.Approved:
		return "✅ taintgate: approved by " + inert.Markdown(names(v.Approvals))
	case v.Outcome == gate.AutoMergeArmed:
		return "⛔ taintgate: approved, but auto-merge is on"
	case v.Outcome == gate.ChangesRequested:
		return "⛔ taintgate: changes requested by " + inert.Markdown(names(v.Objections))
	case v.Outcome == gate.NeedsOwner:
		return "⛔ taintgate: needs a code owner's approval"
	}
	if _, one := commonNeed(p.Verdict.Needs); !one {
		return "⛔ taintgate: needs at least " + p.missing()
	}
	return "⛔ taintgate: needs " + p.missing()
}

// explanation says why an approval is or was needed, and what runs later.
func (p Pull) explanation() string {
	var sentences []string
	if v := p.Verdict; v.Held() {
		lead, reasons := "A person must read this because ", p.reasons()
		if len(v.Needs) == 0 {
			lead = "It needed an approval because "
		}
		sentences = append(sentences, lead+inert.Markdown(strings.Join(reasons[:min(len(reasons), 3)], "; "))+".")
		if guess := p.guess(); guess != "" {
			sentences = append(sentences, inert.Markdown(guess))
		}
	}
	if v := p.Verdict; len(v.Needs) > 0 && len(v.Approvals) > 0 {
		sentences = append(sentences, "Approved so far by "+inert.Markdown(names(v.Approvals))+".")
	}
	if p.unclaimed() {
		sentences = append(sentences, unclaimedRemark+", so the gate cannot tell whether an approver asked for it.")
	}
	if summary := (Scan{Result: p.Scan}); !p.Unscanned {
		sentences = append(sentences, summary.tally(), summary.dependencyTally())
	}
	return strings.TrimSpace(strings.Join(sentences, " "))
}

// findingLine shows a finding at where, which is a link to its place.
func (p Pull) findingLine(f scan.Finding, where string, by authors) string {
	// The end of a message tells of the findings that were folded into it.
	message := inert.Clip(f.Message, 400)
	line := fmt.Sprintf("**%s** %s %s", f.Severity, where, inert.Markdown(message))
	lines := excerpt(f, 80)
	if isHiddenText(f) {
		line += ": " + inert.Code(inert.Clip(strings.Join(textLines(f.After), " "), 400))
	} else if i := slices.IndexFunc(lines, func(l diffLine) bool { return l.sign == '+' }); i >= 0 && f.Rule != "dependency-added" &&
		!strings.HasSuffix(message, " "+lines[i].text) {
		line += ": " + inert.Code(lines[i].text)
	}
	if len(f.Via) > 0 {
		line += ", via " + p.fileLink(f.Via[0].Path, f.Via[0].Line)
	}
	// Where an agent wrote every commit, saying so of each finding is noise.
	if who, agent := by.of(f); agent && len(Scan{Result: p.Scan}.agentCommits()) < len(p.Scan.Commits) {
		line += " (" + inert.Markdown(who) + ")"
	}
	return line
}

// fileLink links to a line of the head, or to the base for a deleted file. The
// plain view is asked for, since rendered Markdown has no line numbers.
func (p Pull) fileLink(path string, line int) string {
	return p.linkTo(path, line, inert.Code(inert.Clip(place(path, line), 120)))
}

func (p Pull) linkTo(path string, line int, label string) string {
	commit := p.Facts.Head
	for _, change := range p.Scan.Changes {
		if change.Path == path && !change.Head.Exists() {
			commit = p.Scan.Base.String()
		}
	}
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		// A dot segment would lead the browser out of the repository.
		if segment == "." || segment == ".." || len(path) > 300 {
			return label
		}
		segments[i] = strings.ReplaceAll(url.QueryEscape(segment), "+", "%20")
	}
	target := fmt.Sprintf("%s/blob/%s/%s", p.RepoURL, commit, strings.Join(segments, "/"))
	if line > 0 {
		target += fmt.Sprintf("?plain=1#L%d", line)
	}
	return fmt.Sprintf("[%s](%s)", label, target)
}

func (p Pull) ignoredLine(ignored gate.Ignored) string {
	line := inert.Markdown(fmt.Sprintf("%s's approval: %s.", ignored.By.Name(), ignored.Reason))
	if !ignored.Outdated || len(ignored.Coverage.Changed) == 0 {
		return line
	}
	return line + " Changed since: " + some(ignored.Coverage.Changed, 5, p.diffLink)
}

func (p Pull) commitsAgentsFirst() []scan.Commit {
	others := slices.DeleteFunc(slices.Clone(p.Scan.Commits), func(c scan.Commit) bool { return c.Origin == provenance.OriginAgent })
	return append(Scan{Result: p.Scan}.agentCommits(), others...)
}

func (p Pull) commitLine(c scan.Commit) string {
	line := fmt.Sprintf("[`%s`](%s/commit/%s) %s", c.ID.Short(), p.RepoURL, c.ID, inert.Markdown(subject(c)))
	if c.Origin == provenance.OriginAgent {
		line += fmt.Sprintf(" (**%s**: %s)", inert.Markdown(agentName(c.Agent)), inert.Code(firstMark(c)))
	}
	if c.Guess != "" {
		line += " " + inert.Markdown(c.Guess)
	}
	return line
}

func bullets[T any](items []T, render func(T) string) string {
	var b strings.Builder
	for i, item := range items {
		line := "- " + render(item) + "\n"
		if b.Len()+len(line) > foldBytes || i == markdownShown {
			fmt.Fprintf(&b, "- … and %d more\n", len(items)-i)
			break
		}
		b.WriteString(line)
	}
	return strings.TrimSuffix(b.String(), "\n")
}

func fold[T any](title string, items []T, render func(T) string) string {
	if len(items) == 0 {
		return ""
	}
	return fmt.Sprintf("<details><summary>%s</summary>\n\n%s\n\n</details>", title, bullets(items, render))
}
