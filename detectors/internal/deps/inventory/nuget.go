package inventory

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/doc"
)

func readMSBuild(f *File) error {
	// Other tools use ".props" for files that are not XML.
	if !bytes.HasPrefix(bytes.TrimSpace(f.data), []byte("<")) {
		return nil
	}
	root, err := f.parse(doc.XML)
	root.Inspect(func(n *doc.Node) bool {
		switch strings.ToLower(n.Key) {
		case "propertygroup":
			for _, property := range n.Children {
				f.define(property.Line, property.Key, msbuildVariables(property.Text))
				if strings.HasPrefix(property.Key, "Restore") && strings.HasSuffix(property.Key, "Sources") {
					f.setNuGetSources(property)
				}
			}
		case "packagereference", "packageversion", "globalpackagereference", "packagedownload", "dotnetclitoolreference":
			f.addNuGet(n, cmp.Or(metadata(n, "Include"), metadata(n, "Update")), cmp.Or(metadata(n, "VersionOverride"), metadata(n, "Version")))
		case "sdk":
			if version := metadata(n, "Version"); version != "" {
				f.addNuGet(n, metadata(n, "Name"), version)
			}
		case "@sdk":
			if name, version, fetched := strings.Cut(n.Text, "/"); fetched {
				f.addNuGet(n, name, version)
			}
		}
		return true
	})
	return err
}

func (f *File) setNuGetSources(property *doc.Node) {
	for url := range strings.SplitSeq(property.Text, ";") {
		if url = strings.TrimSpace(url); url != "$("+property.Key+")" {
			f.setIndex(property.Line, url)
		}
	}
}

// metadata returns an attribute or a child element, which MSBuild treats alike.
func metadata(n *doc.Node, name string) string {
	for _, child := range n.Children {
		if strings.EqualFold(strings.TrimPrefix(child.Key, "@"), name) {
			return child.Text
		}
	}
	return ""
}

// msbuildVariables rewrites "$(Name)" as "${Name}".
func msbuildVariables(s string) string {
	if !strings.Contains(s, "$(") {
		return s
	}
	return strings.NewReplacer("$(", "${", ")", "}").Replace(s)
}

func (f *File) addNuGet(n *doc.Node, names, version string) {
	if !strings.Contains(version, ",") {
		version = strings.Trim(version, "[]")
	}
	for name := range strings.SplitSeq(names, ";") {
		pin := Pin{Name: strings.TrimSpace(name), Version: msbuildVariables(version)}
		if version == "" {
			pin.Traits = Inherited
		}
		f.add(n.Line, pin)
	}
}

func readPackagesConfig(f *File) error {
	root, err := f.parse(doc.XML)
	for _, n := range root.Get("packages").All("package") {
		f.addNuGet(n, metadata(n, "id"), metadata(n, "version"))
	}
	return err
}

func readNuGetLock(f *File) error {
	return f.sections(doc.JSON, []string{"dependencies"}, func(framework *doc.Node) {
		for _, n := range framework.Children {
			pin := Pin{Name: n.Key, Version: n.Get("resolved").Value(), Hashes: labelled("sha512", n.Get("contentHash").Value())}
			switch n.Get("type").Value() {
			case "Direct":
				f.markDirect(n.Key)
			case "Project":
				pin.Traits = Local
			}
			f.add(n.Line, pin)
		}
	})
}
