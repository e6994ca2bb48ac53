package inventory

import (
	"cmp"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/doc"
)

func readPubspec(f *File) error {
	root, err := f.parse(doc.YAML)
	for _, group := range []string{"dependencies", "dev_dependencies", "dependency_overrides"} {
		for _, n := range root.Get(group).Items() {
			pin := Pin{Name: n.Key, Version: cmp.Or(n.Text, n.Get("version").Value())}
			if group == "dependency_overrides" {
				pin.Traits = Override
			}
			switch git, hosted := n.Get("git"), n.Get("hosted"); {
			case git != nil:
				pin.Source, pin.Version = origin(cmp.Or(git.Text, git.Get("url").Value())), gitRef(git)
			case n.Get("path") != nil:
				pin = f.atPath(pin, n.Get("path").Value())
			case n.Get("sdk") != nil:
				continue
			default:
				pin.Source = f.registry(cmp.Or(hosted.Value(), hosted.Get("url").Value()))
			}
			f.add(n.Line, pin)
		}
	}
	return err
}

func readPubspecLock(f *File) error {
	return f.stream(doc.YAML, 2, func(section string, n *doc.Node) {
		if section != "packages" || n.Get("source").Value() == "sdk" {
			return
		}
		if strings.HasPrefix(n.Get("dependency").Value(), "direct") {
			f.markDirect(n.Key)
		}
		at := n.Get("description")
		pin := Pin{
			Name: n.Key, Version: n.Get("version").Value(), Source: f.registry(at.Get("url").Value()),
			Revision: at.Get("resolved-ref").Value(), Hashes: labelled("sha256", at.Get("sha256").Value()),
		}
		if published := at.Get("name").Value(); published != "" && published != n.Key {
			pin.Source, pin.Traits = published, Mismatch
		} else if n.Get("source").Value() == "path" {
			pin = f.atPath(pin, at.Get("path").Value())
		}
		f.add(n.Line, pin)
	})
}
