package scenario

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// edition is one content of one file.
type edition struct{ path, blob string }

// sighting says that a person approved a change that held an edition.
type sighting struct {
	edition
	reader string
}

// ledger is the truth about a random team history. Every piece of work adds files
// of its own, so a path says whose work it is wherever it has travelled.
type ledger struct {
	// askedBy names the requester of each file that an agent wrote.
	askedBy map[string]string
	// read holds the sightings in pull requests that were then merged.
	read map[sighting]bool
}

// unread lists the agents' files in a change that only their requesters have read,
// if anyone has. here holds the sightings in the change's own pull request. What
// the default branch has already is past the gate, and needs no reader.
func (l ledger) unread(change, onMain []edition, here map[sighting]bool) (lacking []string) {
	for _, e := range change {
		requester, byAgent := l.askedBy[e.path]
		hasRead := func(who string) bool { return who != requester && (l.read[sighting{e, who}] || here[sighting{e, who}]) }
		if byAgent && !slices.Contains(onMain, e) && !slices.ContainsFunc(teamMembers, hasRead) {
			lacking = append(lacking, fmt.Sprintf("%s, which %s asked for", e.path, requester))
		}
	}
	return lacking
}

// hasAgentsWork reports whether an agent wrote any of a change.
func (l ledger) hasAgentsWork(change []edition) bool {
	return slices.ContainsFunc(change, func(e edition) bool { return l.askedBy[e.path] != "" })
}

// merge keeps the sightings of what a pull request held when it was merged.
func (l ledger) merge(change []edition, here map[sighting]bool) {
	for s := range maps.Keys(here) {
		if slices.Contains(change, s.edition) {
			l.read[s] = true
		}
	}
}

// editionsIn reads the output of `git diff --raw` or of `git ls-tree`. It leaves
// out deletions, which are a person's work in these histories.
func editionsIn(listing string) (editions []edition) {
	for line := range strings.Lines(listing) {
		switch fields := strings.Fields(line); {
		case len(fields) == 4:
			editions = append(editions, edition{fields[3], fields[2]})
		case fields[4] != "D":
			editions = append(editions, edition{fields[5], fields[3]})
		}
	}
	return editions
}
