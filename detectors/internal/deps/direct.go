package deps

import (
	"path"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/deps/inventory"
	"github.com/taintgate/taintgate/detectors/internal/version"
)

// markDirect works out which changes are to packages that the project asks for.
// A lockfile that does not say so leaves it to the manifest beside it.
func (c *comparison) markDirect(changes []*change) {
	for _, ch := range changes {
		side, f := Head, ch.pair.head
		if ch.to == nil {
			side, f = Base, ch.pair.base
		}
		switch key := ch.id().key; {
		case ch.pkg().Is(inventory.Indirect | inventory.Override):
		case ch.pair.isLock() && isRoutine(ch.rule) && isExtraCopy(ch):
		case !ch.pair.isLock() || f.Direct[key]:
			ch.direct = true
		case len(f.Direct) == 0:
			if manifest := c.manifestOf(ch.pair, side); manifest != nil {
				ch.direct = slices.ContainsFunc(manifest.Packages[key], func(p *inventory.Package) bool { return !p.Is(inventory.Indirect) })
			}
		}
	}
}

// isExtraCopy reports whether a lockfile gains a version beside another. Had the
// project asked for that version, a manifest would have told the change.
func isExtraCopy(ch *change) bool {
	copies := ch.pair.head.Packages[ch.id().key]
	if ch.to == nil || len(withVersion(copies, ch.to.Version)) == len(copies) {
		return false
	}
	return ch.from == nil || ch.from.Version != ch.to.Version && len(withVersion(copies, ch.from.Version)) > 0
}

// wasDeclared reports whether a project's first lockfile only pins a package that
// its manifest asked for already.
func (c *comparison) wasDeclared(ch *change) bool {
	if ch.rule != Added || !ch.direct || !ch.pair.isLock() || ch.pair.base.exists {
		return false
	}
	manifest := c.manifestOf(ch.pair, Base)
	return manifest != nil && slices.ContainsFunc(manifest.Packages[ch.id().key], func(p *inventory.Package) bool {
		return p.Source == ch.to.Source && version.Compare(ch.to.Version, version.ParseRange(p.Version).Floor) >= 0
	})
}

// manifestOf returns the manifest beside a lockfile, or nil if its name is unknown.
func (c *comparison) manifestOf(lock *pair, side Side) *file {
	name := lock.head.Format.Manifest
	if stem, compiled := strings.CutSuffix(path.Base(lock.path), ".txt"); compiled {
		name = stem + ".in"
	}
	if name == "" {
		return nil
	}
	return c.load(side, []string{path.Join(path.Dir(lock.path), name)})[0]
}
