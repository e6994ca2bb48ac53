package inventory

import (
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/doc"
)

func readComposerJSON(f *File) error {
	root, err := f.parse(doc.JSON)
	for _, group := range []string{"require", "require-dev"} {
		for _, n := range root.Get(group).Items() {
			// A name with no vendor is PHP or one of its extensions.
			if strings.Contains(n.Key, "/") {
				pin := Pin{Name: n.Key, Version: n.Text}
				if n.Text == "self.version" {
					pin.Traits = Inherited
				}
				f.add(n.Line, pin)
			}
		}
	}
	for _, n := range root.Get("repositories").Items() {
		url := n.Get("url").Value()
		if n.Get("type").Value() != "path" || !f.atPath(Pin{}, url).Is(Local) {
			f.setIndex(n.Line, url)
		}
		// A "package" repository defines one package, or several, in place.
		for _, inline := range append([]*doc.Node{n.Get("package")}, n.Get("package").Items()...) {
			f.setIndex(n.Line, inline.Get("dist", "url").Value())
			f.setIndex(n.Line, inline.Get("source", "url").Value())
		}
	}
	return err
}

func readComposerLock(f *File) error {
	return f.sections(doc.JSON, []string{"packages", "packages-dev"}, func(n *doc.Node) {
		pin := Pin{Name: n.Get("name").Value(), Version: n.Get("version").Value()}
		kind := n.Get("type").Value()
		pin.Traits = scriptTrait(kind == "composer-plugin" || kind == "composer-installer")
		source, dist := n.Get("source"), n.Get("dist")
		if dist.Get("type").Value() == "path" {
			f.add(n.Line, f.atPath(pin, dist.Get("url").Value()))
			return
		}
		archive, commit := composerArchive(dist, pin.Version)
		pin.Source = joinSet(origin(source.Get("url").Value()), archive)
		commits := strings.Fields(joinSet(source.Get("reference").Value(), dist.Get("reference").Value(), commit))
		if strings.HasPrefix(pin.Version, "dev-") || strings.HasSuffix(pin.Version, "-dev") {
			pin.Revision = strings.Join(commits, " ")
			commits = nil
		}
		// Nothing but the commit identifies the code of a release.
		for i := range commits {
			commits[i] = labelled("commit", commits[i])
		}
		pin.Hashes = joinSet(append(commits, labelled("sha1", dist.Get("shasum").Value()))...)
		f.add(n.Line, pin)
	})
}

// composerArchive returns the part of a download address that stays the same
// from release to release, and the commit that the address asks for.
func composerArchive(dist *doc.Node, version string) (source, commit string) {
	url := dist.Get("url").Value()
	if rest, ok := strings.CutPrefix(url, "https://api.github.com/repos/"); ok {
		if repository, commit, ok := strings.Cut(rest, "/zipball/"); ok {
			return origin("https://github.com/" + repository), commit
		}
	}
	for _, varying := range []string{dist.Get("reference").Value(), strings.TrimPrefix(version, "v")} {
		if host := Host(url); len(varying) >= len("1.0") {
			url = host + strings.ReplaceAll(url[len(host):], varying, "*")
		}
	}
	return origin(url), ""
}
