package trigger

import (
	"slices"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/memo"
)

// A number with dots is nearly always a version, even where nothing says of what. An edit of such numbers alone
// is mild. It is not a bump, since it is not known which source they belong to.

const (
	checksumLength = 64
	// addressStart is a host, with or without a scheme, and its first folder, which often names the publisher.
	addressStart = `://[^/\s|]*/?[^/\s|]*|(?:^|[\s"'=@])[\w.:-]*\.[\w.:-]+/[^/\s:@]*`
)

var (
	versionLike = memo.Regexp(addressStart + `|\b[0-9a-f]{64}\b|[a-zA-Z]*\d+(?:\.\d+)+|\bpy31?\d\b`)
	quoted      = memo.Regexp(`"[^"]*"|'[^']*'`)
	// versionList matches what a list such as "3.13 3.14 3.14t" leaves behind. Each is a whole word:
	// after "tool@1.2", a number is another package.
	versionList = memo.Regexp(`(^|[\s"'])\x00t?(?: \x00t?)+($|[\s"';])`)
	// versionPrefixes are the letters that may touch a version. After others, as in "tool1.2", it is part of a name.
	versionPrefixes = []string{"", "v", "python", "pypy", "py", "go", "node", "php", "ruby", "perl", "lua", "cuda"}
)

// withoutVersions returns a text without its versions and SHA-256 sums, and the versions.
func withoutVersions(text string) (rest string, versions []string) {
	rest = versionLike().ReplaceAllStringFunc(text, func(match string) string {
		switch dots := strings.Count(match, "."); {
		// Four numbers are an address, and a sum on its own stands for a whole file.
		case strings.Contains(match, "/") || dots > 2 || len(text) == checksumLength && match == text:
			return match
		case dots == 0 && len(match) == checksumLength:
			return "\x01"
		}
		prefix := match[:strings.IndexAny(match, "0123456789")]
		if !slices.Contains(versionPrefixes, strings.ToLower(prefix)) {
			return match
		}
		versions = append(versions, match)
		return prefix + "\x00"
	})
	return versionList().ReplaceAllString(rest, "${1}\x00${2}"), versions
}

// differInVersions reports whether only versions tell two texts apart. Sums may differ
// along with them, or if hasMoved says that their version moved elsewhere in the file.
func differInVersions(old, now string, hasMoved bool) bool {
	oldRest, before := withoutVersions(old)
	rest, after := withoutVersions(now)
	return oldRest == rest && (hasMoved || !slices.Equal(before, after))
}

// sameCalls reports whether two triggers run the same files. A number in a file's name picks another file.
func sameCalls(old, now *Trigger) bool {
	return slices.EqualFunc(old.Calls, now.Calls, func(a, b Call) bool { return a.Path == b.Path && a.Name == b.Name && a.Dir == b.Dir })
}

// programsDifferInVersions is differInVersions for each line of a program. There, a number
// outside a string is arithmetic, unless its line says otherwise.
func programsDifferInVersions(base, head []*Trigger) bool {
	return slices.EqualFunc(base, head, func(old, now *Trigger) bool {
		return old.Value == now.Value || differInVersions(old.Value, now.Value, false) && sameCalls(old, now) &&
			(strings.Contains(strings.ToLower(now.Value), "version") ||
				quoted().ReplaceAllString(old.Value, "") == quoted().ReplaceAllString(now.Value, ""))
	})
}

// bumpedNames returns, in lower case, the first word of the name of each thing whose version moved.
func (d *differ) bumpedNames() (names []string) {
	for _, delta := range d.deltas {
		if delta.Op != Bumped || len(names) == maxCandidates {
			continue
		}
		name := strings.ToLower(delta.Value[strings.LastIndexByte(delta.Value, '/')+1:])
		if name = name[:strings.IndexAny(name+"_", "_-.")]; len(name) > 1 {
			names = append(names, name)
		}
	}
	return names
}

// otherVersions pairs the commands and settings whose own versions, or whose context's, are all that changed.
func (d *differ) otherVersions() {
	bumped := d.bumpedNames()
	accept := func(old, now *Trigger) bool {
		words := strings.FieldsFunc(strings.ToLower(now.Value), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
		hasMoved := slices.ContainsFunc(bumped, func(name string) bool { return slices.Contains(words, name) })
		return sameCalls(old, now) && (differInVersions(old.Value, now.Value, hasMoved) && context(old) == context(now) ||
			old.Value == now.Value && differInVersions(context(old), context(now), false))
	}
	key := func(withContext bool) func(*Trigger) string {
		return func(t *Trigger) string {
			if t.Kind != Command && t.Kind != Setting || t.Message != "" || withContext && len(t.Context) == 0 {
				return ""
			}
			if withContext {
				return identity(t.Scope, t.Key, t.Value)
			}
			rest, _ := withoutVersions(t.Value)
			return identity(t.Scope, t.Key, rest, context(t))
		}
	}
	d.pairMildly(Added, key(false), accept)
	d.pairMildly(Regoverned, key(true), accept)
}
