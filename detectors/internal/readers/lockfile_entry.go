package readers

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/doc"
	"github.com/taintgate/taintgate/detectors/internal/memo"
	"github.com/taintgate/taintgate/detectors/internal/version"
)

// The keys under which lockfiles keep each part of an entry, in lower case.
var (
	nameKeys    = []string{"pname", "name", "package", "id", "hackage"}
	versionKeys = []string{"version", "tag", "ref", "inputrev"}
	addressKeys = []string{
		"url", "urls", "resolved", "tarball", "conda", "pypi", "git", "remote", "remoteurl", "repository", "repo_url",
		"repo-url", "repo", "owner", "remotehost", "remoteusername", "remoterepo", "source", "sourceurl", "backend", "locked_url",
		"url_api", "conda_source", "github", "gitlab", "bitbucket", "host",
	}
	commitKeys = []string{"commit", "sha", "rev", "revision", "remotesha", "resolved_commit", "vcsrevision"}
	digestKeys = []string{
		"checksum", "integrity", "sha256", "sha512", "sha1", "hash", "digest", "sum", "outer_checksum", "git-tree-sha1",
		"computedhash", "content_hash", "store_path", "signer", "provenance", "hackage",
	}
	// identityKeys tell a package from another that takes its name.
	identityKeys = []string{"owner_id", "repo_id", "uuid"}
	// markKeys show a map to be an entry even when it has lost its commit or its checksum.
	markKeys = []string{"uuid", "branch"}
	// repeatKeys name the sections that repeat the entries, or the manifest.
	repeatKeys = []string{"environments", "metadata", "manifest"}
	// listKeys hold entries, and name none.
	listKeys = []string{"dependencies", "deps", "packages", "completed"}
)

var (
	// exactVersion is a tag that should never move. A release's own number needs only two parts for that.
	exactVersion   = memo.Regexp(`^v?\d+\.\d+\.\d+|^[0-9a-f]{40}$`)
	releaseVersion = memo.Regexp(`^v?\d+\.\d`)
	// archiveName splits the file name of a conda package, a wheel or a source archive.
	archiveName = memo.Regexp(`^(.+)-([^-]+)-[^-]+\.(?:conda|tar\.bz2)$|^([^-]+)-([^-]+)-.*\.whl$|` +
		`^(.+)-(\d[^-]*)\.(?:tar\.gz|zip)$`)
	// versionedAddress splits an address such as https://esm.sh/pad@1.3.0/index.js.
	versionedAddress = memo.Regexp(`^(.*?[^/])[@/](v?\d+\.\d[^/?]*)`)
	// versionedName splits a path or a name, such as tools/pad-1.3.zip, at its first version.
	versionedName = memo.Regexp(`^(.*?)[-_/@]?v?(\d+(?:\.\d+)+)`)
	// versionedKey is the key of a package in deno.lock, such as @shop/pad@1.3.0.
	versionedKey = memo.Regexp(`^@?[\w./-]+@\d+\.\d+\.\d`)
	namesCommit  = memo.Regexp(`[/#=@][0-9a-f]{40}\b`)
	endsInCommit = memo.Regexp(`\b[0-9a-f]{40}$`)
	isDigest     = memo.Regexp(`^(?:\w+[-:])?[0-9a-fA-F]{32,}$|^/nix/store/`)
	separators   = strings.NewReplacer("_", "-", ".", "-")
)

// entryAt returns the entry that a map is, or none if the map only holds entries.
func entryAt(n *doc.Node, key string) pin {
	name, version, address := fieldOf(n, nameKeys), fieldOf(n, versionKeys), fieldOf(n, addressKeys)
	if cmp.Or(version, address, fieldOf(n, commitKeys), fieldOf(n, digestKeys), fieldOf(n, markKeys)) == "" &&
		!versionedKey().MatchString(n.Key) {
		return pin{}
	}
	archive := address
	if parsed, err := url.Parse(address); err == nil {
		archive = parsed.Path
	}
	if groups := archiveName().FindStringSubmatch(path.Base(archive)); groups != nil && n.Key == "" &&
		(name != "" || version == "") {
		// The archive is what gets installed, whatever the entry calls it.
		return pin{
			name:    separators.Replace(strings.ToLower(cmp.Or(groups[1], groups[3], groups[5]))),
			version: cmp.Or(groups[2], groups[4], groups[6]), file: path.Base(path.Dir(archive)) + "/" + groups[0],
		}
	}
	// aqua and Stack write the version into the name.
	if stem, number, has := splitAtVersion(name); has && version == "" && fieldOf(n, []string{"id", "hackage"}) == name {
		file, _, _ := strings.Cut(name, "@")
		return pin{name: stem, version: number, file: file}
	}
	if name == "" && (slices.Contains(listKeys, key) || n.Key == "" && version == "") {
		name = strings.Join(sourcesIn(n, nil), " ")
	}
	entry := pin{
		name: cmp.Or(name, key), version: version, released: n.Get("ref") == nil && n.Get("repo") == nil,
		moves: namesCommit().MatchString(address), local: strings.HasPrefix(address, ".") || strings.HasPrefix(n.Get("repo_url").Value(), "_local/") && !strings.Contains(address, "://"),
	}
	// An "@" that begins a scope, as in npm:@shop/pad, is part of the name.
	for at := 1; at < len(entry.name) && !strings.Contains(entry.name, "://"); at++ {
		if entry.name[at] == '@' && entry.name[at-1] != ':' {
			// The key is what a workflow asks for, unless the entry resolves a range such as "go@latest".
			if n.Get("resolved") == nil || version == "" {
				entry.version, _, _ = strings.Cut(entry.name[at+1:], "_") // Deno appends the peers' versions.
			}
			entry.name = entry.name[:at]
		}
	}
	return entry
}

// isCommit reports whether a version ends in a commit, or is a short one. A number such as 20240131 is neither.
func isCommit(s string) bool { return endsInCommit().MatchString(s) || version.IsCommit(s) }

// splitAtVersion cuts a name, or the path of an address, at its first version.
func splitAtVersion(name string) (stem, version string, found bool) {
	if _, rest, isAddress := strings.Cut(name, "://"); isAddress {
		_, name, _ = strings.Cut(rest, "/")
	}
	if groups := versionedName().FindStringSubmatch(name); groups != nil && groups[1] != "" {
		return groups[1], groups[2], true
	}
	return name, "", false
}

// sourcesIn appends who publishes each address below a node, which is all the name that some entries have.
func sourcesIn(n *doc.Node, sources []string) []string {
	for _, child := range n.Children {
		if child.Text != "" && slices.Contains(addressKeys, strings.ToLower(child.Key)) {
			source, _ := sourceOf(child.Text)
			sources = append(sources, source)
		}
		sources = sourcesIn(child, sources)
	}
	return sources
}

// fieldOf returns the text under the first of the keys that a map has. Of a list, that is its first item.
func fieldOf(n *doc.Node, keys []string) string {
	for _, key := range keys {
		for _, child := range n.Items() {
			if !strings.EqualFold(strings.TrimPrefix(child.Key, ":"), key) {
				continue
			}
			if child.Kind == doc.List && len(child.Children) > 0 {
				child = child.Children[0]
			}
			if child.Text != "" {
				return child.Text
			}
		}
	}
	return ""
}
