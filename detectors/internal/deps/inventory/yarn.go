package inventory

import (
	"bytes"
	"cmp"
	"net/url"
	"strconv"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/doc"
	"github.com/taintgate/taintgate/detectors/internal/text"
)

func readYarnLock(f *File) error {
	// Each generation of yarn goes by the header, whatever else the file holds.
	classic := bytes.Contains(f.data[:min(len(f.data), 200)], []byte("# yarn lockfile v1"))
	if !classic && (bytes.HasPrefix(f.data, []byte("__metadata:")) || bytes.Contains(f.data, []byte("\n__metadata:")) ||
		bytes.Contains(f.data, []byte("\n  resolution: "))) {
		return readBerryLock(f)
	}
	var entry yarnEntry
	for number, line := range text.Lines(text.View(f.data)) {
		content := strings.TrimLeft(line, " ")
		switch indent := len(line) - len(content); {
		case strings.TrimSpace(content) == "" || content[0] == '#':
		case indent == 0 && strings.HasSuffix(content, ":"):
			f.addYarnEntry(entry)
			entry = yarnEntry{line: number, patterns: content[:len(content)-1]}
		case indent == 2 && entry.line > 0 && entry.set(content):
		case indent < 4 || entry.line == 0 || !isYarnPair(content):
			f.fail(number, "not a line of a yarn lockfile")
		}
	}
	f.addYarnEntry(entry)
	return nil
}

// yarnEntry is one block of a classic lockfile.
type yarnEntry struct {
	line                                   int
	patterns, version, resolved, integrity string
}

// yarnToken cuts a word or a quoted string from s.
func yarnToken(s string) (token, rest string, ok bool) {
	if !strings.HasPrefix(s, `"`) {
		token, rest, _ = strings.Cut(s, " ")
		return token, strings.TrimSpace(rest), token != "" && !strings.Contains(token, ",")
	}
	quoted, err := strconv.QuotedPrefix(s)
	token, _ = strconv.Unquote(quoted)
	return token, strings.TrimSpace(s[len(quoted):]), err == nil
}

// isYarnPair reports whether s holds no more than a key and a value. Yarn would
// read further tokens as further fields.
func isYarnPair(s string) bool {
	_, s, ok := yarnToken(s)
	if ok && s != "" {
		_, s, ok = yarnToken(s)
	}
	return ok && s == ""
}

// set reads one field, and reports whether it was well formed and new.
func (e *yarnEntry) set(line string) bool {
	key, rest, _ := yarnToken(line)
	var field *string
	switch strings.TrimSuffix(key, ":") {
	case "version":
		field = &e.version
	case "resolved":
		field = &e.resolved
	case "integrity":
		field = &e.integrity
	default:
		return isYarnPair(line)
	}
	repeated := *field != ""
	*field, _, _ = yarnToken(rest)
	return !repeated && isYarnPair(line)
}

func (f *File) addYarnEntry(e yarnEntry) {
	if e.line == 0 {
		return
	}
	pin := Pin{Version: e.version, Hashes: e.integrity}
	if _, sum, ok := strings.Cut(e.resolved, ".tgz#"); ok {
		e.resolved = strings.TrimSuffix(e.resolved, "#"+sum)
		pin.Hashes = cmp.Or(pin.Hashes, labelled("fragment", sum))
	}
	// One block may serve several names, through aliases and resolutions.
	for pattern := range strings.SplitSeq(e.patterns, ",") {
		name, spec := splitNPM(strings.Trim(pattern, `" `))
		if strings.Contains(name, `\`) {
			f.fail(e.line, "escape in a package name")
		}
		if name != "" && spec != "" || pin.Name == "" || strings.HasSuffix(strings.TrimRight(pattern, `"`), "@") {
			pin.Name = name
			f.add(e.line, f.yarnPin(pin, f.npmSpec(name, spec), e))
		}
	}
}

func (f *File) yarnPin(pin, asked Pin, e yarnEntry) Pin {
	published, aliased := strings.CutPrefix(asked.Source, AliasSource)
	switch {
	case e.resolved == "":
		pin.Source, pin.Traits = asked.Source, asked.Traits
		if asked.Source == "" {
			pin.Traits |= Unsourced
		}
		return pin
	case aliased:
		return f.atTarball(pin, published, e.resolved)
	}
	located := f.atTarball(pin, pin.Name, e.resolved)
	if !located.Is(Mismatch) {
		return located
	}
	if located.Source == asked.Source {
		located.Traits &^= Mismatch
	} else if _, alias, ok := strings.Cut(e.patterns, pin.Name+"@npm:"); ok {
		published, _ = splitNPM(alias)
		return f.atTarball(pin, published, e.resolved)
	}
	return located
}

func readBerryLock(f *File) error {
	var cacheKey string
	return f.stream(doc.YAML, 1, func(_ string, n *doc.Node) {
		if n.Key == "__metadata" {
			cacheKey = n.Get("cacheKey").Value()
			return
		}
		published, locator := splitNPM(n.Get("resolution").Value())
		if locator == "" {
			f.fail(n.Line, "%q has no resolution", n.Key)
		} else if strings.HasPrefix(locator, "workspace:") {
			f.markKeysDirect(n, npmGroups...)
		}
		pin := Pin{Version: n.Get("version").Value(), Hashes: n.Get("checksum").Value()}
		// A checksum covers yarn's own archive, whose layout the key names.
		if pin.Hashes != "" && !strings.Contains(pin.Hashes, "/") {
			pin.Hashes = cacheKey + "/" + pin.Hashes
		}
		for descriptor := range strings.SplitSeq(n.Key, ",") {
			if name, spec := splitNPM(strings.TrimSpace(descriptor)); spec != "" {
				pin.Name = name
				f.add(n.Line, f.berryPin(pin, spec, published, locator))
			}
		}
	})
}

func (f *File) berryPin(pin Pin, asked, published, locator string) Pin {
	locator, binding, _ := strings.Cut(locator, "::")
	version, fromRegistry := strings.CutPrefix(locator, "npm:")
	if !fromRegistry {
		if strings.HasPrefix(locator, "file:") {
			locator, _, _ = strings.Cut(locator, "#") // which repeats the path
		}
		located := f.npmSpec(published, locator)
		pin.Source, pin.Traits = located.Source, located.Traits
		if strings.HasPrefix(locator, "patch:") && strings.HasPrefix(asked, "patch:") {
			pin.Hashes, pin.Traits = "", pin.Traits|Bundled // the unpatched package has its own entry
		} else if located.Source != "" {
			pin.Revision = located.Version
		} else if !located.Is(Local) {
			pin.Source = locator
		}
		if pin.Source == "" && published != pin.Name && !pin.Is(Local) {
			pin.Source = AliasSource + published
		}
		return pin
	}
	var archive string
	if binding != "" {
		parameters, _ := url.ParseQuery(binding)
		archive = strings.Join(parameters["__archiveUrl"], " ")
	}
	pin.Version = version
	pin = f.atTarball(pin, published, archive)
	if published != pin.Name && !strings.HasPrefix(asked, "npm:"+published) {
		pin.Traits |= Mismatch
	}
	return pin
}
