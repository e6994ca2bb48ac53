package inventory

import (
	"cmp"
	"path"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/doc"
)

const pythonNameLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."

// pep508 reads a Python requirement, or a bare address or path as pip accepts it.
func (f *File) pep508(requirement string) (Pin, bool) {
	requirement = strings.TrimSpace(requirement)
	rest := strings.TrimLeft(requirement, pythonNameLetters)
	name := requirement[:len(requirement)-len(rest)]
	if rest = strings.TrimSpace(rest); strings.HasPrefix(rest, "[") {
		_, rest, _ = strings.Cut(rest, "]")
	}
	if address, ok := strings.CutPrefix(strings.TrimSpace(rest), "@"); ok && name != "" {
		return f.atPythonAddress(Pin{Name: name}, address), true
	}
	spec, _, _ := strings.Cut(rest, ";")
	if first, _, _ := strings.Cut(requirement[:strings.IndexByte(requirement+";", ';')], " "); strings.ContainsAny(first, `/\$`) ||
		strings.HasPrefix(first, ".") || isArchive(name) || strings.HasPrefix(first, "file:") {
		return f.atPythonAddress(Pin{}, requirement), true
	}
	spec = strings.Trim(strings.Join(strings.Fields(spec), ""), "()")
	if name == "" || spec != "" && !strings.ContainsAny(spec[:1], "<>=!~") {
		return Pin{}, false
	}
	return Pin{Name: name, Version: bareVersion(spec)}, true
}

// bareVersion drops the operator from "==1.0", so that it reads as a version.
func bareVersion(spec string) string {
	if strings.Contains(spec, ",") {
		return spec
	}
	return strings.TrimSpace(strings.TrimLeft(spec, "="))
}

// atPythonAddress points pin at a URL or a path, and names it if it has no name.
func (f *File) atPythonAddress(pin Pin, address string) Pin {
	address, _, _ = strings.Cut(strings.TrimSpace(address), " ")
	address, fragment, _ := strings.Cut(strings.TrimSuffix(address, ";"), "#")
	for parameter := range strings.SplitSeq(fragment, "&") {
		if key, value, _ := strings.Cut(parameter, "="); key == "egg" && pin.Name == "" {
			pin.Name = value[:len(value)-len(strings.TrimLeft(value, pythonNameLetters))]
		} else if key == "md5" || strings.HasPrefix(key, "sha") {
			pin.Hashes = labelled(key, value)
		}
	}
	for _, root := range []string{"file:///${PROJECT_ROOT}/", "{root:uri}/", "file://", "file:"} {
		address = strings.TrimPrefix(address, root)
	}
	if scheme, rest, remote := strings.Cut(address, "://"); remote {
		if slash := strings.IndexByte(rest, '/'); strings.Contains(scheme, "+") && strings.LastIndexByte(rest, '@') > slash {
			address, pin.Version, _ = cutLast(address, "@")
		}
		pin.Source = origin(address)
	} else {
		address, _, _ = strings.Cut(address, "[")
		pin = f.atPath(pin, address)
	}
	if pin.Name == "" {
		if pin.Name = path.Base(strings.TrimPrefix(pin.Source, PathSource)); strings.HasSuffix(pin.Name, ".whl") {
			pin.Name, _, _ = strings.Cut(pin.Name, "-")
		}
	}
	return pin
}

// requirementList reads a list of requirements, handing each to add.
func (f *File) requirementList(list *doc.Node, add func(line int, pin Pin)) {
	for _, n := range list.Items() {
		if n.Kind != doc.String {
			continue
		}
		if pin, ok := f.pep508(strings.TrimPrefix(n.Text, "-e ")); ok {
			add(n.Line, pin)
		} else if n.Text != "" {
			f.fail(n.Line, "%q is not a requirement", n.Text)
		}
	}
}

// pythonTable reads a version, or the table of options that Poetry, uv and
// Pipenv accept in its place.
func (f *File) pythonTable(pin Pin, n *doc.Node) Pin {
	if version := n.Get("version").Value() + n.Text; version != "" {
		pin.Version = bareVersion(version)
	}
	switch index := n.Get("index").Value() + n.Get("source").Value(); {
	case n.Get("git") != nil:
		pin = f.atPythonAddress(pin, "git+"+strings.TrimPrefix(origin(n.Get("git").Value()), "git+"))
		pin.Version = cmp.Or(gitRef(n), pin.Version)
	case n.Get("workspace").Value() == "true":
		pin.Traits |= Local
	case index != "" && !strings.EqualFold(index, "pypi"):
		pin.Source = IndexSource + index
	}
	for _, key := range []string{"url", "file", "path", "hg", "svn", "bzr"} {
		if n.Get(key) != nil {
			pin = f.atPythonAddress(pin, n.Get(key).Value())
		}
	}
	return pin
}
