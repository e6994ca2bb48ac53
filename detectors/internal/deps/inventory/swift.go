package inventory

import (
	"cmp"
	"path"

	"github.com/taintgate/taintgate/detectors/internal/doc"
)

func readSwiftManifest(f *File) error {
	all, err := f.tokens("//")
	for i, t := range all {
		call := all[i:min(i+2*lookahead, len(all))]
		if !call.startWith(".", "package", "(") {
			continue
		}
		call = call[2:].group()
		if dir := call.option("path"); dir != "" {
			f.add(t.line, f.atPath(Pin{Name: path.Base(dir)}, dir))
			continue
		}
		url, id := call.option("url"), call.option("id")
		pin := swiftPin(url, id)
		for _, argument := range call {
			if argument.kind == quoted && pin.Version == "" && argument.text != url && argument.text != id && argument.text != call.option("name") {
				pin.Version = argument.text
			}
		}
		f.add(t.line, pin)
	}
	return err
}

// swiftPin names a package as SwiftPM does, by the last part of its address.
func swiftPin(url, id string) Pin {
	if url == "" {
		return Pin{Name: id}
	}
	source := origin(url)
	return Pin{Name: path.Base(source), Source: source}
}

func readSwiftLock(f *File) error {
	root, err := f.parse(doc.JSON)
	for _, n := range cmp.Or(root.Get("pins"), root.Get("object", "pins")).Items() {
		pin := swiftPin(cmp.Or(n.Get("location").Value(), n.Get("repositoryURL").Value()), n.Get("identity").Value())
		state := n.Get("state")
		if pin.Version = state.Get("version").Value(); pin.Version == "" {
			pin.Revision = state.Get("revision").Value()
		} else {
			pin.Hashes = labelled("commit", state.Get("revision").Value())
		}
		f.add(n.Line, pin)
	}
	return err
}
