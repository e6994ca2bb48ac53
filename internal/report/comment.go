package report

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/inert"
	"github.com/taintgate/taintgate/internal/policy"
	"github.com/taintgate/taintgate/internal/scan"
	"github.com/taintgate/taintgate/provenance"
	"github.com/taintgate/taintgate/rules"
)

const (
	// visibleFindings and visibleIgnored keep the comment to about 15 lines.
	visibleFindings = 5
	visibleIgnored  = 2
	// foldBytes bounds each fold; GitHub refuses a comment over 65,536 characters.
	foldBytes = 12_000
)

// WorthAComment reports whether a reviewer has anything to do or to look at.
func (p Pull) WorthAComment() bool {
	return p.Verdict.Outcome != gate.Clear || p.BlockedBy != 0 || p.Scan.Worst() > rules.Low
}

// Comment renders the pull request's comment: the verdict, what runs later, who
// must do what next, and the rest folded away.
func Comment(p Pull) string {
	blocks := []string{gate.CommentMarker + "\n### " + p.headline(), p.whyHeld()}

	by := Scan{Result: p.Scan}.authors()
	notable := slices.IndexFunc(p.Scan.Findings, func(f scan.Finding) bool { return f.Severity == rules.Low })
	if notable < 0 {
		notable = len(p.Scan.Findings)
	}
	shown, _ := head(p.Scan.Findings[:notable], visibleFindings)
	if len(shown) > 0 {
		blocks = append(blocks, "**Runs later**\n"+bullets(shown, func(f scan.Finding) string { return p.findingLine(f, by) }))
	}
	ignored, _ := head(p.Verdict.Ignored, visibleIgnored)
	if len(ignored) > 0 {
		blocks = append(blocks, "**Not counted**\n"+bullets(ignored, p.ignoredLine))
	}
	blocks = append(blocks, p.nextStep())

	rest, more := p.Scan.Findings[len(shown):], "more finding"
	if len(shown) == 0 {
		more = "minor finding"
	}
	blocks = append(blocks,
		fold(counted(len(rest), more), rest, func(f scan.Finding) string { return p.findingLine(f, by) }),
		fold(counted(len(p.Verdict.Ignored)-len(ignored), "more approval")+" not counted", p.Verdict.Ignored[len(ignored):], p.ignoredLine),
		fold(Scan{Result: p.Scan}.scope(), p.commitsAgentsFirst(), p.commitLine),
	)
	return strings.Join(slices.DeleteFunc(blocks, func(block string) bool { return block == "" }), "\n\n") + "\n"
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
	case v.Outcome == gate.Approved:
		return "✅ taintgate: approved by " + inert.Markdown(names(v.Approvals))
	case v.Outcome == gate.AutoMergeArmed:
		return "⛔ taintgate: approved, but auto-merge is on"
	case v.Outcome == gate.ChangesRequested:
		return "⛔ taintgate: changes requested by " + inert.Markdown(names(v.Objections))
	case v.Outcome == gate.NeedsOwner:
		return "⛔ taintgate: needs a code owner's approval"
	}
	return "⛔ taintgate: needs " + p.missing()
}

func (p Pull) whyHeld() string {
	var sentences []string
	if p.Verdict.Hold != gate.NotHeld {
		reasons := p.reasons()
		sentences = append(sentences, "A person must read this because "+inert.Markdown(strings.Join(reasons[:min(len(reasons), 3)], "; "))+".")
	}
	if summary := (Scan{Result: p.Scan}); !p.Unscanned {
		sentences = append(sentences, summary.tally(), summary.dependencyTally())
	}
	return strings.TrimSpace(strings.Join(sentences, " "))
}

func (p Pull) findingLine(f scan.Finding, by authors) string {
	line := fmt.Sprintf("**%s** %s %s", f.Severity, p.fileLink(f.Path, f.Line), inert.Markdown(inert.Clip(f.Message, 160)))
	lines := excerpt(f, 80)
	if i := slices.IndexFunc(lines, func(l diffLine) bool { return l.sign == '+' }); i >= 0 && f.Rule != "dependency-added" &&
		!strings.HasSuffix(inert.Clip(f.Message, 160), " "+lines[i].text) {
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
			return inert.Code(inert.Clip(place(path, line), 120))
		}
		segments[i] = strings.ReplaceAll(url.QueryEscape(segment), "+", "%20")
	}
	target := fmt.Sprintf("%s/blob/%s/%s", p.RepoURL, commit, strings.Join(segments, "/"))
	if line > 0 {
		target += fmt.Sprintf("?plain=1#L%d", line)
	}
	return fmt.Sprintf("[%s](%s)", inert.Code(inert.Clip(place(path, line), 120)), target)
}

func (p Pull) ignoredLine(ignored gate.Ignored) string {
	line := inert.Markdown(fmt.Sprintf("%s's approval: %s.", ignored.By.Name(), ignored.Reason))
	changed, left := head(ignored.Coverage.Changed, 5)
	if len(changed) == 0 {
		return line
	}
	var files []string
	for _, path := range changed {
		files = append(files, inert.Code(inert.Clip(path, 80)))
	}
	if left > 0 {
		files = append(files, fmt.Sprintf("%d more", left))
	}
	label := "Changed since"
	if read := ignored.Coverage.Read; read != p.Facts.Head {
		label = fmt.Sprintf("[%s](%s/compare/%s..%s)", label, p.RepoURL, read, p.Facts.Head)
	}
	return fmt.Sprintf("%s %s: %s", line, label, strings.Join(files, ", "))
}

func (p Pull) nextStep() string {
	v, f := p.Verdict, p.Facts
	approve := fmt.Sprintf("approves it, by review or with the comment `/taintgate approve %s`.", f.Head)
	step := ""
	switch {
	case p.BlockedBy != 0:
		step = fmt.Sprintf("a status belongs to a commit, so approve or close #%d, or push another commit here.", p.BlockedBy)
	case v.Outcome == gate.Clear:
		return ""
	case v.Outcome == gate.Approved:
		step = "merge it. The approval outlives a clean rebase, and no other change."
	case v.Outcome == gate.AutoMergeArmed:
		step = "turn auto-merge off, and merge by hand."
	case v.Outcome == gate.ChangesRequested:
		step = inert.Markdown(names(v.Objections)) + " approves, or a person dismisses the request."
		if p.dismissedObjection() != "" {
			step = inert.Markdown(names(v.Objections)) + " approves. No person dismissed the request, so it stands."
		}
	case v.Outcome == gate.NeedsOwner:
		group := v.Unowned[0]
		step = fmt.Sprintf("an owner of %s (%s) %s", inert.Code(inert.Clip(group.Paths[0], 80)), inert.Markdown(strings.Join(group.Owners, " or ")), approve)
	default:
		step = p.approver() + " reads the change and " + approve
	}
	if !v.Open() && v.Outcome != gate.AutoMergeArmed && len(f.Taints) > 0 && f.Policy.AutoMerge == policy.AutoMergeBlock {
		step += " It will not auto-merge."
	}
	return "**Next:** " + step
}

// approver describes who may approve.
func (p Pull) approver() string {
	who := "someone with write access"
	if listed, left := head(p.Facts.Policy.Approvers, 4); left > 0 {
		who = "one of the policy's approvers"
	} else if len(listed) > 0 {
		who = inert.Markdown(strings.Replace(strings.Join(listed, " or "), "codeowners", "a code owner", 1))
	}
	var others []string
	for _, requester := range p.Facts.Requesters {
		others = append(others, requester.Login)
	}
	for _, approval := range p.Verdict.Approvals {
		others = append(others, approval.By.Login)
	}
	if len(others) > 0 {
		who += ", other than " + inert.Markdown(inert.Clip(strings.Join(others, " or "), 120)) + ","
	}
	return who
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
