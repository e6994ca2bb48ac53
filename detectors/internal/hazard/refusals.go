package hazard

import (
	"cmp"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/doc"
	"github.com/taintgate/taintgate/detectors/internal/memo"
	"github.com/taintgate/taintgate/rules"
)

var (
	// whoTest finds a test of who started the job.
	whoTest = memo.Regexp(`(?i)author_association|repo\.fork|(?:[._$]actor|user\.login)\W{0,6}[!=]?= `)
	// botTest finds a comparison with a bot's name. In an "if" that spares the bot a lint, and in JavaScript
	// that asks nothing about the event it finds the bot's comment.
	botTest = memo.Regexp(`[!=]=+ *["']?[\w-]+\[bot\]`)
	// asking finds a line of a script that tests something.
	asking = memo.Regexp(`^(?:if|elif|case|test|\[\[?)[ (]|\bgrep -\w*q`)
	// shapeTest finds one that asks only whether a text is empty or well formed.
	shapeTest = memo.Regexp(`^[^|&]*(?:\[ -[zn] |=~ \^\[)[^|&]*(?:\|\| exit \d+)?$`)
	// subject finds what a guard can ask about. Its groups are a person, a fork and a ref.
	subject = memo.Regexp(`(?i)((?:github|context|triggering)[._]actor|author_association|sender\.login|` +
		`(?:event|payload)\.\w+\.user\.login)|(head\.repo\.(?:fork|full_name))|(github[._]ref(?:_name)?\b)`)
	// idle finds a line of a script that does no work.
	idle = memo.Regexp(`^(?:$|#|//|set -|(?:echo|printf) [^>|;&]*$|(?:fi|then|else|done|esac|\W+)$)`)
)

// maxRefusal is how many lines a test may take, with the failure that it leads to.
const maxRefusal = 24

// leadsToFailure reports whether the test on the first line is the last one before a failure.
func leadsToFailure(lines []string) bool {
	for i, line := range lines[:min(len(lines), maxRefusal)] {
		if i > 0 && (strings.Contains(line, "||") && failure().MatchString(line) || among("fi esac", strings.TrimSpace(line)) || asking().MatchString(strings.TrimSpace(line))) {
			return false
		}
		if failure().MatchString(line) {
			return true
		}
	}
	return false
}

// tested returns what a step's script asks about just before it may fail. The test itself is not evaluated.
func (j *job) tested(step *doc.Node) (asked check) {
	script := scriptOf(step)
	if !mentions(script, "exit setFailed throw") || !j.spend(len(script)/16) {
		return 0
	}
	subjects := func(text string) (about check) {
		for _, groups := range subject().FindAllStringSubmatch(text, maxSites) {
			about |= [...]check{fromStranger, fromFork, fromAnyBranch}[slices.Index(groups[1:], groups[0])]
		}
		return about
	}
	variables, lines := map[string]check{}, strings.Split(script, "\n")
	for i, line := range lines {
		line = strings.TrimSpace(line)
		groups := assignment().FindStringSubmatch(line)
		if groups == nil && (!asking().MatchString(line) || shapeTest().MatchString(line)) {
			continue
		}
		about := subjects(line)
		for _, name := range identifier().FindAllString(line, maxText) {
			if _, ok := variables[name]; !ok && j.spend(1) {
				variables[name] = subjects(j.variable(step, name).Value())
			}
			about |= variables[name]
		}
		if groups != nil {
			variables[groups[1]] = about
		} else if about != 0 && leadsToFailure(lines[i:]) {
			if !mentions(line, "main master refs/heads/") || strings.Contains(line, "&&") && !strings.Contains(line, "!=") {
				about &^= fromAnyBranch // It may compare a tag with a version, or ask more of one branch.
			}
			asked |= about
		}
	}
	return asked
}

// mayRefuse reports whether a step may fail for who started the job.
func (j *job) mayRefuse(step *doc.Node) bool {
	if isCheck(step) || j.tested(step)&^fromAnyBranch != 0 {
		return true
	}
	script := scriptOf(step)
	if !failure().MatchString(script) {
		return false
	}
	condition := botTest().ReplaceAllString(step.Get("if").Value(), "")
	if step.Get("run") == nil && !mentions(script, ".actor .payload.") {
		script = botTest().ReplaceAllString(script, "")
	}
	return whoTest().MatchString(condition + step.Get("env").Canonical() + script)
}

// refusals returns the steps that may fail for who started the job.
func (j *job) refusals() []*doc.Node {
	return slices.DeleteFunc(j.steps(), func(step *doc.Node) bool { return !j.mayRefuse(step) })
}

// lostRefusal reports an open job that has fewer refusals, or that runs a command ahead of one that
// used to guard it. That covers what a comparison of whole steps cannot see.
func lostRefusal(old, j *job) []Hazard {
	stranger := visitor{event: j.exposure(), fails: everyCheck, doubt: mayOnlyReport}
	if stranger.event == "" || !j.works(stranger) {
		return nil
	}
	was, is := old.refusals(), j.refusals()
	kept := map[string]bool{}
	for _, holder := range append(j.needs(), j) {
		if holder == j || j.dependsOn(holder) && !isOn(holder.node.Get("continue-on-error")) {
			for _, step := range holder.steps() {
				kept[step.Canonical()] = j.spend(1)
			}
		}
	}
	lost := first(was, func(step *doc.Node) bool { return !kept[step.Canonical()] })
	if lost != nil && len(is) < len(was) {
		return []Hazard{{
			Rule: ruleProtection, Severity: rules.High, Job: j.name, Sites: []Site{{Path: j.path, Line: j.node.Line}},
			Before: quote(cmp.Or(lost.Get("if"), lost.Get("run"), lost.Get("uses"))), What: "loses a step that checked who started it",
		}}
	}
	// A script may ask about access and never fail.
	fails := func(step *doc.Node) bool { return scriptOf(step) == "" || failure().MatchString(scriptOf(step)) }
	if first(was, fails) == nil {
		return nil
	}
	wasGuarded := map[string]bool{}
	ahead, behind := old.commandsAround(first(was, fails))
	for _, line := range behind {
		wasGuarded[line.text] = true
	}
	for _, line := range ahead {
		wasGuarded[line.text] = false
	}
	ahead, _ = j.commandsAround(first(is, fails))
	for _, line := range ahead {
		if wasGuarded[line.text] {
			return []Hazard{{
				Rule: RuleGuard, Severity: rules.High, Job: j.name, Sites: []Site{line.site},
				What: "has a guard that is weakened: a command now runs before the check of who started it",
			}}
		}
	}
	return nil
}

// commandsAround divides the job's commands where a refusal, which may be nil, first can fail.
func (j *job) commandsAround(refusal *doc.Node) (ahead, behind []scriptLine) {
	passed := refusal == nil
	for _, step := range j.steps() {
		if run := step.Get("run"); run != nil {
			for _, line := range splitScript(j.path, run, nil) {
				switch {
				case step == refusal && failure().MatchString(line.text):
					passed = true
				case idle().MatchString(line.text):
				case passed:
					behind = append(behind, line)
				default:
					ahead = append(ahead, line)
				}
			}
		}
		passed = passed || step == refusal
	}
	return ahead, behind
}
