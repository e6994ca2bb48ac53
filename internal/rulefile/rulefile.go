// Package rulefile cuts the rule files into entries without parsing them, so
// that a scan pays only for the rules whose paths it meets. It relies on the
// layout that docs/writing-rules.md prescribes, which the rules' tests enforce.
package rulefile

import (
	"io/fs"
	"strings"
)

// Entry is one rule's YAML: a list with a single item.
type Entry struct {
	ID, Family string
	Text       string
}

// Split returns the entries of every YAML file at the top of files, in order.
func Split(files fs.FS) ([]Entry, error) {
	names, err := fs.Glob(files, "*.yaml")
	if err != nil {
		return nil, err
	}
	const opening = "\n- id: "
	var entries []Entry
	for _, name := range names {
		data, err := fs.ReadFile(files, name)
		if err != nil {
			return nil, err
		}
		text := "\n" + string(data)
		for start := strings.Index(text, opening); start >= 0; {
			text = text[start+1:]
			start = strings.Index(text, opening)
			entry := Entry{Family: strings.TrimSuffix(name, ".yaml"), Text: text}
			if start >= 0 {
				entry.Text = text[:start+1]
			}
			id, _, _ := strings.Cut(text[len(opening)-1:], "\n")
			entry.ID = strings.TrimSpace(id)
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

// Definition returns the entry without its examples, which come last.
func (e Entry) Definition() string {
	if end := strings.Index(e.Text, "\n  examples:"); end >= 0 {
		return e.Text[:end+1]
	}
	return e.Text
}

// Has reports whether the entry sets a top-level field.
func (e Entry) Has(field string) bool {
	return strings.Contains(e.Definition(), "\n  "+field+":")
}

// List returns the items of a top-level field written in brackets, on one line
// or several. Items are plain or in double quotes, without escapes.
func (e Entry) List(field string) []string {
	_, rest, _ := strings.Cut(e.Definition(), "\n  "+field+":")
	rest, ok := strings.CutPrefix(strings.TrimLeft(rest, " \r\n"), "[")
	var items []string
	for ok {
		rest = strings.TrimLeft(rest, ", \r\n")
		var item string
		if quoted, isQuoted := strings.CutPrefix(rest, `"`); isQuoted {
			item, rest, ok = strings.Cut(quoted, `"`)
		} else if end := strings.IndexAny(rest, ",]"); end > 0 {
			item, rest = strings.TrimSpace(rest[:end]), rest[end:]
		} else {
			break
		}
		items = append(items, item)
	}
	return items
}
