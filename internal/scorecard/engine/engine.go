// Package engine runs Scorecard's own file checks on two versions of some files.
// It brings two hundred modules with it, so only taintgate-scorecard imports it.
package engine

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ossf/scorecard/v5/checker"

	"github.com/taintgate/taintgate/internal/fault"
	"github.com/taintgate/taintgate/internal/scorecard/wire"
)

// warning is a [wire.Warning] with what identifies it across versions.
type warning struct {
	wire.Warning
	// subject stays the same when a line moves or a version is raised.
	subject string
	// outweighs reports whether this warning is graver than another, so that
	// trading it for the other is an improvement. It may be nil.
	outweighs func(other warning) bool
	// line and context are the text of its line, alone and with those around it.
	line, context string
	// deleted is set in a file that the head lacks.
	deleted bool
}

// Compare returns the warnings that the change adds. The first call takes the
// whole process off the network.
func Compare(files []wire.File) wire.Reply {
	goOffline()
	reply := wire.Reply{Version: wire.Version, Worse: []wire.Warning{}, Unchecked: []string{}}
	var base, head []warning
	for _, file := range files {
		after, whole := inspect(file.Path, file.Head)
		if !whole {
			reply.Unchecked = append(reply.Unchecked, file.Path)
		}
		// What cannot be read of the base excuses nothing.
		before, _ := inspect(file.Path, file.Base)
		for i := range before {
			before[i].deleted = file.Head == nil
		}
		base, head = append(base, before...), append(head, after...)
	}
	for _, w := range added(base, head) {
		reply.Worse = append(reply.Worse, w.Warning)
	}
	reply.Worse = slices.Compact(reply.Worse)
	return reply
}

// inspect runs each check on one file alone, because a check gives up at the
// first file that it cannot parse.
func inspect(path string, data []byte) (warnings []warning, whole bool) {
	if data == nil {
		return nil, true
	}
	whole = true
	for _, check := range []check{dangerousWorkflow, tokenPermissions, pinnedDependencies, binaryArtifacts} {
		err := fault.Catch(func() error {
			found, err := check(&checker.CheckRequest{RepoClient: oneFile{path: path, data: data}})
			warnings = append(warnings, found...)
			return err
		})
		whole = whole && err == nil
	}
	lines := strings.Split(string(data), "\n")
	around := func(line, reach int) string {
		return strings.Join(strings.Fields(strings.Join(lines[min(max(line-1-reach, 0), len(lines)):min(line+reach, len(lines))], " ")), " ")
	}
	for i := range warnings {
		w := &warnings[i]
		w.Path, w.line, w.context = path, around(w.Line, 0), around(w.Line, 2)
	}
	// Scorecard visits a workflow's jobs in no fixed order.
	slices.SortFunc(warnings, func(a, b warning) int { return cmp.Or(a.Line-b.Line, cmp.Compare(a.Message, b.Message)) })
	return warnings, whole
}

type check func(*checker.CheckRequest) ([]warning, error)

// added pairs each of the head's warnings with one of the base's, surest matches
// first, and returns those left over.
func added(base, head []warning) []warning {
	type key struct{ subject, path, text string }
	for _, identify := range []func(warning) key{
		func(w warning) key { return key{w.subject, w.Path, w.context} },
		func(w warning) key { return key{w.subject, w.Path, w.line} },
		func(w warning) key { return key{w.subject, w.Path, ""} },
	} {
		base, head = cancel(base, head, identify)
	}
	head = slices.DeleteFunc(head, func(w warning) bool {
		return slices.ContainsFunc(base, func(gone warning) bool { return gone.Path == w.Path && gone.outweighs != nil && gone.outweighs(w) })
	})
	// A renamed file brings its warnings along.
	base = slices.DeleteFunc(base, func(w warning) bool { return !w.deleted })
	_, head = cancel(base, head, func(w warning) key { return key{w.subject, "", w.line} })
	return head
}

// cancel removes the pairs that have the same key.
func cancel[K comparable](base, head []warning, key func(warning) K) (restOfBase, restOfHead []warning) {
	without := func(these, those []warning) []warning {
		counts := map[K]int{}
		for _, w := range those {
			counts[key(w)]++
		}
		return slices.DeleteFunc(slices.Clone(these), func(w warning) bool {
			counts[key(w)]--
			return counts[key(w)] >= 0
		})
	}
	return without(base, head), without(head, base)
}
