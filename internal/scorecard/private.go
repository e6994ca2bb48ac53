package scorecard

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/taintgate/taintgate/detectors"
)

const (
	// maxSources bounds the files that are searched for one manifest, and
	// maxManifests the manifests. Beyond any of these, names are withheld.
	maxSources    = 300
	maxManifests  = 50
	maxSourceSize = 16 << 20
)

// discretion decides which names may leave. It searches text rather than parse
// it, since a needless secret costs one score and a leak cannot be taken back.
type discretion struct {
	*Advisor
	change Change
	// known holds the clues near each manifest, or nil where they could not be read.
	known map[[2]string]*clues
}

// withhold returns why the name that the rows share must not be sent, or "".
func (d *discretion) withhold(ctx context.Context, rows []detectors.Dependency) string {
	const private = "the name may be private, so it was not sent"
	name := strings.ToLower(rows[0].Name)
	if !isPlainName(name) || module.MatchPrefixPatterns(strings.Join(d.private, ","), name) || namedAfter(name, d.change.Owner) {
		return private
	}
	for _, row := range rows {
		if row.Source != "" || row.Ecosystem == "go" && !isPublicModuleHost(name) {
			return private
		}
		if row.Ecosystem == actions {
			continue
		}
		found := d.cluesNear(ctx, row)
		if found == nil {
			return "the project's registries could not be read, so the name was not sent"
		}
		if found.all || module.MatchPrefixPatterns(strings.Join(found.patterns, ","), name) || namedAfter(name, found.owners...) {
			return private
		}
	}
	return ""
}

// namedAfter reports whether an owner is a word of the name, as acme is of
// @acme/ui, com.acme:core, Acme.Logging and acme_tools.
func namedAfter(name string, owners ...string) bool {
	spaced := func(s string) string {
		return " " + strings.Join(strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return strings.ContainsRune("@/:._-", r) }), " ") + " "
	}
	return slices.ContainsFunc(owners, func(owner string) bool { return strings.Contains(spaced(name), spaced(owner)) })
}

// isPublicModuleHost is a closed list, because any other host may be a company's.
func isPublicModuleHost(name string) bool {
	const hosts = `github.com gitlab.com bitbucket.org codeberg.org golang.org google.golang.org cloud.google.com gopkg.in
		k8s.io sigs.k8s.io helm.sh go.uber.org go.opentelemetry.io go.etcd.io go.mongodb.org go.yaml.in gorm.io gonum.org gocloud.dev
		connectrpc.com modernc.org mvdan.cc honnef.co filippo.io rsc.io pgregory.net charm.land dario.cat gotest.tools`
	host, _, _ := strings.Cut(name, "/")
	return slices.Contains(strings.Fields(hosts), host)
}

func (d *discretion) cluesNear(ctx context.Context, row detectors.Dependency) *clues {
	key := [2]string{row.Ecosystem, row.Path}
	found, searched := d.known[key]
	if !searched && len(d.known) < maxManifests {
		found = d.search(ctx, registriesOf(row.Ecosystem), row.Path)
		d.known[key] = found
	}
	return found
}

// search reads the base too, so that a change cannot unmask a name by deleting
// the file that made it private.
func (d *discretion) search(ctx context.Context, r registries, manifest string) *clues {
	found := &clues{}
	for _, name := range strings.Fields(r.variables) {
		if value := d.getenv(name); value != "" {
			found.addSettings(r.commands, name+"="+value)
		}
	}
	for _, name := range strings.Fields(r.homeFiles) {
		if home := cmp.Or(d.getenv("HOME"), d.getenv("USERPROFILE")); home != "" {
			data, _ := os.ReadFile(filepath.Join(home, name)) // Most do not exist.
			found.addFile(r, name, string(data))
		}
	}
	for _, tree := range []detectors.Tree{d.change.Base, d.change.Head} {
		entries, err := tree.Files(ctx, func(dir, name string, _ detectors.Mode) bool { return r.governs(path.Join(dir, name), manifest) })
		if err != nil || len(entries) > maxSources {
			return nil
		}
		contents, err := tree.Read(ctx, entries, maxSourceSize)
		if err != nil {
			return nil
		}
		for i, content := range contents {
			if content.Truncated || content.Problem != "" || entries[i].Mode == detectors.ModeSymlink {
				return nil
			}
			found.addFile(r, entries[i].Path, string(content.Data))
		}
	}
	return found
}
