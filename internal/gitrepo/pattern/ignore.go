package pattern

import "strings"

// Ignore is the ignore files that apply in one directory. Nil ignores nothing.
type Ignore struct {
	outer *Ignore
	dir   string
	rules []ignoreRule
}

type ignoreRule struct {
	glob
	negated bool
}

// With returns the rules with one more file, in dir, which takes precedence.
func (ig *Ignore) With(dir string, data []byte) *Ignore {
	inner := &Ignore{outer: ig, dir: dir}
	for _, line := range lines(data) {
		text := strings.TrimRight(line, " ")
		if escapes := len(text) - len(strings.TrimRight(text, `\`)); escapes%2 == 1 && text != line {
			text += " "
		}
		if text != "" && text[0] != '#' {
			text, negated := strings.CutPrefix(text, "!")
			inner.rules = append(inner.rules, ignoreRule{parseGlob(text), negated})
		}
	}
	if len(inner.rules) == 0 {
		return ig
	}
	return inner
}

// Match reports whether a path is ignored. It does not consider the path's
// directories: whatever is in an ignored one is ignored too.
func (ig *Ignore) Match(path string, isDir bool, budget *Budget) bool {
	m, lent := budget.lend()
	defer budget.settle(&m, lent)
	for ; ig != nil && m.left > 0; ig = ig.outer {
		relative := below(ig.dir, path)
		for i := len(ig.rules) - 1; i >= 0; i-- {
			if m.match(&ig.rules[i].glob, relative, isDir) {
				return !ig.rules[i].negated
			}
		}
	}
	return false
}
