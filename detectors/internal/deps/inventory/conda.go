package inventory

import (
	"bytes"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/doc"
)

func readCondaEnvironment(f *File) error {
	// Deployment tools use the same file names, often for templates.
	if !bytes.Contains(f.data, []byte("dependencies")) && !bytes.Contains(f.data, []byte(`\`)) {
		return nil
	}
	root, err := f.parse(doc.YAML)
	for _, channel := range root.Get("channels").Items() {
		f.setIndex(channel.Line, channel.Text)
	}
	for _, n := range root.Get("dependencies").Items() {
		for _, requirement := range n.Get("pip").Items() {
			f.addPipLine(requirement.Line, requirement.Text, fromPip)
		}
		channel, spec, qualified := cutLast(n.Text, "::")
		if !qualified {
			channel, spec = "", n.Text
		}
		end := strings.IndexAny(spec+" ", " =<>!~[")
		version := bareVersion(strings.TrimSpace(spec[end:]))
		if exact, _, built := strings.Cut(version, "="); built && !strings.ContainsAny(exact, "<>!~") {
			version = exact
		}
		f.add(n.Line, Pin{Name: spec[:end], Version: version, Source: f.registry(channel)})
	}
	return err
}
