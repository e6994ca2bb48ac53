package inventory

import (
	"cmp"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/doc"
	"github.com/taintgate/taintgate/detectors/internal/text"
)

func readBinaryBunLock(*File) error { return text.ErrBinary }

func readBunLock(f *File) error {
	return f.stream(doc.JSON, 2, func(section string, n *doc.Node) {
		switch section {
		case "workspaces":
			f.markKeysDirect(n, npmGroups...)
		case "packages":
			f.addBunPackage(n)
		}
	})
}

// addBunPackage reads "parent/name": ["name@version", tarball, {…}, integrity].
// A package from anywhere but a registry has no tarball.
func (f *File) addBunPackage(n *doc.Node) {
	if n.Kind != doc.List || len(n.Children) == 0 {
		f.fail(n.Line, "package %q is not a list", n.Key)
		return
	}
	published, version := splitNPM(n.Children[0].Text)
	pin := Pin{Name: overriddenName(n.Key)}
	if pin.Name != n.Key {
		pin.Traits = Indirect
	}
	if last := n.Children[len(n.Children)-1].Text; strings.HasPrefix(last, "sha") && len(n.Children) > 1 {
		pin.Hashes = last
	}
	if remote := f.npmSpec(pin.Name, version); remote.Source != "" || remote.Is(Local) {
		pin.Source, pin.Revision, pin.Traits = remote.Source, remote.Version, pin.Traits|remote.Traits
		f.add(n.Line, pin)
		return
	}
	var tarball string
	if len(n.Children) > 1 {
		tarball = n.Children[1].Text
	}
	pin.Version = version
	f.add(n.Line, f.atTarball(pin, cmp.Or(published, pin.Name), tarball))
}
