package readers

import (
	"path"
	"slices"
	"strings"
)

// detachPathLists finds the variables that only hand a list of paths to a
// program, such as the folders to lint. They do not take on the severity of a
// hook that runs the recipe. first is the place of the makefile's first trigger.
func (m *makefile) detachPathLists(first int) {
	if m.shared {
		return
	}
	// programs holds each word that is called, and active each variable that may be
	// more than an argument.
	programs := map[string]bool{}
	for _, t := range m.triggers[first:] {
		for _, call := range t.Calls {
			programs[path.Base(call.Path)], programs[path.Base(call.Dir)], programs[call.Name] = true, true, true
		}
	}
	active := map[string]bool{}
	for _, l := range m.lines {
		pieces := strings.Split(l.text, "$")
		for i, piece := range pieces[1:] {
			before := strings.TrimRight(pieces[i], " \t\n\\")
			if !l.isRecipe || before == pieces[i] || strings.Trim(before, "@+- \t") == "" || strings.ContainsAny(before[len(before)-1:], ";&|(`)'\"") {
				for _, name := range references("$" + piece) {
					active[name] = true
				}
			}
		}
	}
	for i := first; i < len(m.triggers); i++ {
		t := &m.triggers[i]
		if len(t.Names) != 1 || t.Names[0] != "$"+t.Key || active[t.Key] {
			continue
		}
		words := strings.Fields(strings.TrimLeft(t.Value, ":+?="))
		if len(words) > 1 && !slices.ContainsFunc(words, func(word string) bool {
			return word[0] == '-' || strings.ContainsAny(word, "$;&|`=<>()!:@'\"") || programs[path.Base(word)]
		}) {
			t.Names = []string{"paths " + t.Key}
		}
	}
}
