package inventory

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/doc"
)

// readPackageLock reads versions 1 to 3. Version 2 lists every package twice,
// for new and for old clients, and both lists are read: either may be the one
// that was tampered with.
func readPackageLock(f *File) error {
	return f.stream(doc.JSON, 2, func(section string, n *doc.Node) {
		switch section {
		case "packages":
			f.addInstalled(n)
		case "dependencies":
			f.addLegacy(n, 0)
		}
	})
}

func (f *File) addInstalled(n *doc.Node) {
	parent, name, installed := cutLast(n.Key, "node_modules/")
	if !installed {
		f.markKeysDirect(n, npmGroups...)
		return
	}
	pin := Pin{Name: name, Version: n.Get("version").Value(), Hashes: n.Get("integrity").Value()}
	if strings.Contains(parent, "node_modules/") {
		pin.Traits = Indirect
	}
	resolved := n.Get("resolved").Value()
	if n.Get("link").Value() == "true" {
		f.add(n.Line, f.atPath(pin, resolved))
		return
	}
	for _, bin := range n.Get("bin").Items() {
		// npm links these as the lockfile says, first on every script's PATH.
		if command := path.Base(bin.Key); command != path.Base(name) && isSystemCommand(command) {
			f.set(Tool, bin.Line, "a file of "+name+" in place of "+command)
		}
	}
	pin.Traits |= scriptTrait(n.Get("hasInstallScript").Value() == "true")
	f.add(n.Line, f.atResolved(pin, cmp.Or(n.Get("name").Value(), name), resolved, n.Get("inBundle")))
}

func isSystemCommand(name string) bool {
	return slices.Contains([]string{"node", "npm", "sh", "bash", "env", "git", "make", "python", "python3", "curl", "ssh", "sudo", "rm", "cp"}, name)
}

func (f *File) atResolved(pin Pin, published, resolved string, bundled *doc.Node) Pin {
	if resolved == "" && published == pin.Name {
		pin.Traits |= Unsourced
	}
	if resolved == "" && bundled.Value() == "true" {
		pin.Traits |= Bundled
	}
	if pin = f.atTarball(pin, published, resolved); pin.Revision != "" {
		pin.Hashes = "" // npm repacks a git checkout, and does not check the result
	}
	return pin
}

// addLegacy reads the nested list of version 1, where a version may be an
// alias or an address.
func (f *File) addLegacy(n *doc.Node, traits Trait) {
	pin := Pin{Name: n.Key, Version: n.Get("version").Value(), Hashes: n.Get("integrity").Value(), Traits: traits}
	published, resolved := n.Key, n.Get("resolved").Value()
	if resolved == "false" {
		resolved = ""
	}
	if alias, ok := strings.CutPrefix(pin.Version, "npm:"); ok {
		published, pin.Version = splitNPM(alias)
	} else if strings.ContainsAny(pin.Version, ":/") {
		resolved, pin.Version = cmp.Or(resolved, pin.Version), ""
		if _, _, isRegistry := registryTarball(resolved, published, ""); isRegistry {
			pin.Source, resolved = origin(resolved), ""
		}
	}
	if pin.Source == "" {
		pin = f.atResolved(pin, published, resolved, n.Get("bundled"))
	}
	if !f.hasEquivalent(pin) {
		f.add(n.Line, pin)
	}
	for _, nested := range n.Get("dependencies").Items() {
		f.addLegacy(nested, Indirect)
	}
}

// hasEquivalent reports whether the newer list already gave this legacy entry.
func (f *File) hasEquivalent(pin Pin) bool {
	return slices.ContainsFunc(f.Packages[pin.Name], func(p *Package) bool {
		sameCode := p.Source == pin.Source && p.Hashes == pin.Hashes && p.Revision == pin.Revision
		return p.Is(Local) && pin.Is(Local) || sameCode && (p.Version == pin.Version || pin.Version == "")
	})
}
