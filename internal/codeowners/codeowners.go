// Package codeowners says who owns a file, from the text of a CODEOWNERS file.
//
// GitHub skips a line that it cannot read, which hands the line's files to an
// earlier rule or to anyone. Here such a line is doubtful: a file that it may be
// about needs its owners as well as those that it would have without the line.
package codeowners

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSize is the size in bytes of the largest file that GitHub reads.
const MaxSize = 3_000_000

// Paths returns where the file can be. GitHub uses the first that exists.
func Paths() []string { return []string{".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"} }

// Rule is one line of the file.
type Rule struct {
	// Pattern is as the line has it.
	Pattern string
	// Owners are logins, "org/team" names and e-mail addresses. If none could be
	// read, it holds a remark in parentheses, which no account matches.
	Owners []string

	// exact holds the globs of a line that GitHub reads as we do.
	exact globs
	// loose holds the globs of all that the line may mean, for a folded path.
	loose globs
}

// Rules are the lines of a file, in order.
type Rules []Rule

// Unreadable returns rules under which no owner can approve any file. why must
// hold neither "/" nor "@", so that it passes for no team or address.
func Unreadable(why string) Rules {
	return Rules{{Pattern: "*", Owners: nobody(why), exact: globs{"**"}}}
}

func nobody(why string) []string { return []string{"(nobody: " + why + ")"} }

// Parse reads a whole file, which may be UTF-16.
func Parse(data []byte) Rules {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return Unreadable("CODEOWNERS is not text")
	}
	var rules Rules
	number := 0
	for line := range strings.Lines(string(decoded)) {
		number++
		// A carriage return alone may or may not end a line.
		parts := strings.Split(strings.TrimRight(line, "\r\n"), "\r")
		for _, part := range parts {
			rule, ok := parseLine(part, fmt.Sprintf("mend CODEOWNERS line %d", number))
			if len(parts) > 1 {
				rule.exact, rule.loose = nil, slices.Concat(rule.exact, rule.loose)
			}
			if ok {
				rules = append(rules, rule)
			}
		}
	}
	return rules
}

// Owners returns the sets of owners of a file. It needs one owner from each set,
// and has no set if it is anyone's.
func (rules Rules) Owners(path string) [][]string {
	var sets [][]string
	folded := fold(path)
	for _, rule := range slices.Backward(rules) {
		certain := rule.exact.match(path)
		if !certain && !rule.loose.match(folded) {
			continue
		}
		same := func(set []string) bool { return slices.Equal(set, rule.Owners) }
		if len(rule.Owners) > 0 && !slices.ContainsFunc(sets, same) {
			sets = append(sets, rule.Owners)
		}
		if certain {
			break
		}
	}
	return sets
}
