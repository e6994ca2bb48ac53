// Package ruleindex lists the rules without parsing their YAML, so that a scan
// pays only for the rules whose paths it meets. The index is generated from
// rules/, and a test fails if it is out of date.
package ruleindex

import (
	_ "embed" // for the index
	"strings"
	"sync"
)

//go:generate go test -run TestTheIndexIsUpToDate -update
//go:embed index.tsv
var index string

// Entry is one rule. Its line in the index has these fields, separated by tabs.
type Entry struct {
	ID, Family string
	// Definition is the rule without its examples. Both are YAML.
	Definition, Examples string
	// ChangedOnly is true if the rule reads only the files that changed.
	ChangedOnly bool
	// Paths are the globs of the files that the rule reads. They are empty for a
	// rule that has neither clauses nor a reader.
	Paths []string
}

// Entries returns every rule, by family and then in the order written. Callers
// must not modify the result.
var Entries = sync.OnceValue(func() (entries []Entry) {
	for line := range strings.Lines(index) {
		if !strings.HasPrefix(line, "#") {
			f := strings.Split(strings.TrimRight(line, "\r\n"), "\t")
			entries = append(entries, Entry{f[0], f[1], f[2], f[3], f[4] == "true", f[5:]})
		}
	}
	return entries
})
