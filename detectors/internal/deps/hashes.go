package deps

import (
	"slices"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/deps/inventory"
)

// hash is one digest. Two are comparable if they share a file and an algorithm.
type hash struct{ file, algorithm, digest string }

func (h hash) slot() hash { return hash{file: h.file, algorithm: h.algorithm} }

func hashesOf(p *inventory.Package) []hash {
	var hashes []hash
	for word := range strings.FieldsSeq(p.Hashes) {
		h := hash{digest: word}
		if i := strings.LastIndexByte(word, '|'); i >= 0 {
			h.file, h.digest = word[:i], word[i+1:]
		}
		if i := strings.IndexAny(h.digest, ":-/"); i >= 0 {
			h.algorithm, h.digest = h.digest[:i], h.digest[i+1:]
		}
		hashes = append(hashes, h)
	}
	return hashes
}

func hasStrongHash(p *inventory.Package) bool {
	return slices.ContainsFunc(hashesOf(p), func(h hash) bool {
		return slices.Contains([]string{"sha256", "sha384", "sha512", "h1"}, h.algorithm)
	})
}

// lostHash reports whether h is checked less well than every earlier pin was.
func lostHash(earlier []*inventory.Package, h *inventory.Package) bool {
	if h.Is(inventory.Bundled) || h.Revision != "" || hasStrongHash(h) {
		return false
	}
	return !slices.ContainsFunc(earlier, func(b *inventory.Package) bool {
		return b.Hashes == "" || h.Hashes != "" && !hasStrongHash(b)
	})
}

// compareHashes returns the rule that h breaks, given earlier pins of the same
// version and source. Most installers accept any listed hash, so one more is as
// bad as one changed, except where a version has many files.
func compareHashes(earlier []*inventory.Package, h *inventory.Package, ecosystem *inventory.Ecosystem) Rule {
	slots, digests, algorithms := map[hash]bool{}, map[string]bool{}, map[string]bool{}
	for _, b := range earlier {
		for _, old := range hashesOf(b) {
			slots[old.slot()], digests[old.digest], algorithms[old.algorithm] = true, true, true
		}
	}
	kept, added := map[string]bool{}, false
	var unnamed bool
	for _, now := range hashesOf(h) {
		switch {
		case digests[now.digest]:
			kept[now.digest] = true
		case slots[now.slot()] && (now.file != "" || !ecosystem.ManyFiles):
			return HashChanged
		case ecosystem.ManyFiles && algorithms[now.algorithm]:
			added, unnamed = true, now.file == ""
		}
	}
	switch {
	case added && (len(kept) == 0 || unnamed && len(kept) < len(digests)):
		return HashChanged
	case added:
		return HashAdded
	case lostHash(earlier, h):
		return HashRemoved
	}
	return ""
}
