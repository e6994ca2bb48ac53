package inventory

import "strings"

// atTarball sets the source of a locked npm package from where it is fetched.
// The registry knows the package as published, which an alias makes differ from
// pin.Name.
func (f *File) atTarball(pin Pin, published, url string) Pin {
	if published != pin.Name {
		pin.Source = AliasSource + published
	}
	if url == "" {
		return pin
	}
	registry, named, isRegistry := registryTarball(url, published, pin.Version)
	switch {
	case !isRegistry:
		remote := f.npmSpec(pin.Name, url)
		pin.Source, pin.Traits = remote.Source, pin.Traits|remote.Traits
		if pin.Revision = remote.Version; remote.Source == "" {
			pin.Source = url
		}
	case !named:
		pin.Source, pin.Traits = origin(url), pin.Traits|Mismatch
	default:
		if registry = f.registry(registry); registry != "" {
			pin.Source = registry
		}
		if registry != "" && published != pin.Name {
			pin.Source = AliasSource + published + " at " + registry
		}
	}
	return pin
}

// registryTarball recognises a registry's download address, and reports whether
// it is the one for this name and version.
func registryTarball(url, name, version string) (registry string, named, ok bool) {
	url, _, _ = strings.Cut(url, "#")
	url, _, _ = strings.Cut(url, "?")
	if !strings.HasPrefix(url, "http") {
		return "", false, false
	}
	if strings.Contains(url, "%") {
		url = strings.NewReplacer("%2f", "/", "%2F", "/", "%40", "@", "%2b", "+", "%2B", "+").Replace(url)
	}
	short := name[strings.IndexByte(name, '/')+1:]
	if dir, file, found := cutLast(url, "/-/"); found && strings.HasSuffix(file, ".tgz") {
		registry, inDir := cutSuffixes(dir, "/", name)
		scope, inFile := cutSuffixes(file, short, "-", version, ".tgz")
		if !inFile {
			scope, inFile = cutSuffixes(file, short, "-", version[:strings.IndexByte(version+"+", '+')], ".tgz")
		}
		if inDir || !strings.HasPrefix(file, "archive/") && !strings.HasPrefix(file, "jobs/") {
			return registry, inDir && inFile && (scope == "" || scope+short == name), true
		}
	}
	// GitHub Packages and some mirrors have layouts of their own.
	dir, file, _ := cutLast(url, "/")
	if registry, found := cutSuffixes(dir, "/download/", name, "/", version); found && !strings.ContainsAny(file, `\%`) {
		return registry, true, true
	}
	if registry, _, found := strings.Cut(url, "/"+name+"/download/"); found && !strings.Contains(url, "..") && file == short+"-"+version+".tgz" {
		return registry, true, true
	}
	return "", false, false
}

// cutSuffixes removes parts from the end of s, without joining them first.
func cutSuffixes(s string, parts ...string) (string, bool) {
	for i := len(parts) - 1; i >= 0; i-- {
		var ok bool
		if s, ok = strings.CutSuffix(s, parts[i]); !ok {
			return "", false
		}
	}
	return s, true
}
