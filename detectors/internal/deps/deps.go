// Package deps compares the dependencies of two versions of a repository. The
// readers in inventory give every format one shape, so that one comparison
// serves them all.
package deps

import (
	"context"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/deps/inventory"
)

// Side is one version of the repository.
type Side int

// The two sides of a change.
const (
	Base Side = iota
	Head
)

// Repository gives access to the files on both sides.
type Repository interface {
	// Read returns one Content per path, in order.
	Read(ctx context.Context, side Side, paths []string, limit int64) ([]Content, error)
	// List returns the head's files for which keep is true.
	List(ctx context.Context, keep func(path string) bool) ([]string, error)
	// Includers returns the head's files for which [MayInclude] is true, and any
	// others that are known to be lists of requirements.
	Includers() []string
	// IsDir reports whether the head has a directory at path.
	IsDir(ctx context.Context, path string) (bool, error)
	// Ignores reports whether the policy silences a rule in a file, for the package
	// that is named. With no name, it asks about the whole file.
	Ignores(rule Rule, path, name string) bool
}

// Content is one file, or the reason that it has no data.
type Content struct {
	Exists, TooLarge bool
	Size             int64
	Data             []byte
	Problem          string
}

// Rule is the id of a rule in rules/dependencies.yaml, which gives its severity.
type Rule string

// The rules.
const (
	Added       Rule = "dependency-added"
	Reused      Rule = "dependency-reused"
	Unencrypted Rule = "dependency-unencrypted"
	Upgraded    Rule = "dependency-upgraded"
	Downgraded  Rule = "dependency-downgraded"
	Unpinned    Rule = "dependency-unpinned"
	Overridden  Rule = "dependency-override"
	Redirected  Rule = "dependency-source"
	Lookalike   Rule = "dependency-lookalike"
	Scripted    Rule = "dependency-install-script"
	HashChanged Rule = "dependency-hash-changed"
	HashAdded   Rule = "dependency-hash-added"
	HashRemoved Rule = "dependency-hash-removed"
	NewIndex    Rule = "dependency-index"
	NewTool     Rule = "dependency-tool"
	Toolchain   Rule = "dependency-toolchain"
	Unreadable  Rule = "dependency-file-unreadable"
	Swapped     Rule = "lockfile-source-swapped"
	Foreign     Rule = "lockfile-foreign-source"
	Misnamed    Rule = "lockfile-wrong-package"
	Moved       Rule = "lockfile-commit-moved"
	Patched     Rule = "dependency-vendor-edited"
	Unlocked    Rule = "lockfile-deleted"

	// removed gives a row and no finding.
	removed Rule = "removed"
)

// Finding is one thing to tell a reviewer, about one package or many.
type Finding struct {
	Rule Rule
	Path string
	// Line is 0 where the head has no line to show.
	Line                   int
	Message, Before, After string
	// Limit is set when the file is unread because of a limit.
	Limit bool
	// Mild is set when the finding deserves no more than medium, whatever its rule.
	Mild bool
}

// Row is one changed dependency. Change is one of the words of the JSON report.
type Row struct {
	Ecosystem, Name, Version, Previous, Change, Path, Source string
	Direct                                                   bool
}

// Report is what a change does to dependencies, in a stable order.
type Report struct {
	Findings []Finding
	Rows     []Row
	// Ignored counts the changes that the policy silenced by a package's name.
	Ignored int
}

// Reads reports whether path is the name of a manifest or a lockfile.
func Reads(path string) bool { return formatOf(path) != nil }

// formatOf leaves out installed packages, whose manifests install nothing.
func formatOf(path string) *inventory.Format {
	if strings.HasPrefix(path, "node_modules/") || strings.Contains(path, "/node_modules/") {
		return nil
	}
	return inventory.FormatOf(path)
}

// Compare reports on the manifests and lockfiles among the changed paths. A file
// that cannot be understood is a finding; only repo's errors are errors.
func Compare(ctx context.Context, repo Repository, changed []string) (Report, error) {
	return compare(ctx, repo, changed, hugeLockfile)
}

func compare(ctx context.Context, repo Repository, changed []string, huge int64) (Report, error) {
	c := newComparison(ctx, repo, huge)
	c.loadChanged(changed)
	c.expandVariables()
	donors := c.donors()
	var changes []*change
	for _, p := range c.pairs {
		changes = append(changes, c.diffPair(p, donors)...)
	}
	changes = slices.DeleteFunc(changes, func(ch *change) bool { return ch.rule == removed && donors.taken[ch.from] })
	c.resolveInherited(changes)
	changes = c.settleLocal(changes)
	changes = reconcile(changes)
	c.markDirect(changes)
	changes = slices.DeleteFunc(changes, c.wasDeclared)
	c.markLookalikes(changes)
	changes = c.markPrecedents(changes)
	ignored := c.markIgnored(changes)
	var ofFiles []Finding
	for _, p := range c.pairs {
		ofFiles = append(ofFiles, c.fileFindings(p)...)
	}
	ofFiles = append(ofFiles, c.vendorFindings(changed)...)
	if c.err != nil {
		return Report{}, c.err
	}
	for _, f := range c.files {
		f.Packages = nil // The rows of a huge change need the room.
	}
	report := summarise(changes)
	report.Findings, report.Ignored = append(report.Findings, ofFiles...), ignored
	return report, nil
}
