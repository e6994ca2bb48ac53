package inventory

import "github.com/taintgate/taintgate/detectors/internal/doc"

func readPipfile(f *File) error {
	root, err := f.parse(doc.TOML)
	for _, table := range root.Items() {
		for _, n := range table.Children {
			switch table.Key {
			case "source":
				f.setIndex(n.Line, n.Get("url").Value())
			case "requires", "scripts", "pipenv", "pipfile":
			default: // any other table is a category of packages
				f.addPythonTables(Pin{Name: n.Key}, n)
			}
		}
	}
	return err
}

func readPipfileLock(f *File) error {
	return f.stream(doc.JSON, 2, func(section string, n *doc.Node) {
		switch {
		case section == "_meta" && n.Key == "sources":
			for _, source := range n.Children {
				f.setIndex(source.Line, source.Get("url").Value())
			}
		case section != "_meta" && section != "":
			pin := f.pythonTable(Pin{Name: n.Key}, n)
			if pin.Hashes = joinSet(n.Get("hashes").Strings()...); n.Get("git") != nil {
				pin.Version, pin.Revision = "", pin.Version
			}
			// Pipenv names the index of direct dependencies only.
			if pin.Source == "" && n.Get("index") == nil {
				pin.Traits |= Unsourced
			}
			f.add(n.Line, pin)
		}
	})
}
