package detectors

import (
	"context"
	"path"
	"slices"

	"github.com/taintgate/taintgate/detectors/internal/deps"
	"github.com/taintgate/taintgate/rules"
)

// compareDependencies reports on manifests and lockfiles. It follows the passes
// that read the same files, so that an unreadable one is reported once.
func (c *comparison) compareDependencies(ctx context.Context) error {
	changed, err := c.changedThroughLinks(ctx)
	if err != nil {
		return err
	}
	report, err := deps.Compare(ctx, dependencyFiles{c}, changed)
	if err != nil {
		return err
	}
	c.ignored += report.Ignored
	unreadable := map[string]bool{}
	for _, f := range c.findings {
		if f.Rule == ruleUnreadable {
			unreadable[f.Path] = true
		}
	}
	for _, f := range report.Findings {
		found := Finding{Rule: string(f.Rule), Path: f.Path, Line: f.Line, Message: f.Message, Before: f.Before, After: f.After, Limit: f.Limit}
		if f.Mild {
			found.Severity = rules.Medium
		}
		if f.Rule != deps.Unreadable || !unreadable[f.Path] {
			c.report(found)
		}
	}
	c.dependencies = slices.Grow(c.dependencies, len(report.Rows))
	for _, r := range report.Rows {
		c.dependencies = append(c.dependencies, Dependency{
			Ecosystem: r.Ecosystem, Name: r.Name, Version: r.Version, Previous: r.Previous,
			Change: DependencyChange(r.Change), Direct: r.Direct, Path: r.Path, Source: r.Source,
		})
	}
	return nil
}

// changedThroughLinks returns the changed paths, and each manifest that is a
// symlink to a changed file which would not be read under its own name.
func (c *comparison) changedThroughLinks(ctx context.Context) ([]string, error) {
	paths := make([]string, len(c.Changes))
	for i, change := range c.Changes {
		paths[i] = change.Path
	}
	for _, link := range c.links {
		if _, changed := c.changed[link.Path]; changed || !deps.Reads(link.Path) {
			continue
		}
		target, err := c.head.resolve(ctx, link.Path)
		if err != nil {
			return nil, err
		}
		if _, changed := c.changed[target.Path]; changed && path.Base(target.Path) != path.Base(link.Path) {
			paths = append(paths, link.Path)
		}
	}
	slices.Sort(paths)
	return paths, nil
}

// dependencyFiles is the base and the head as a [deps.Repository].
type dependencyFiles struct{ *comparison }

func (d dependencyFiles) Ignores(rule deps.Rule, path, name string) bool {
	return d.ignores(string(rule), path, name)
}

func (d dependencyFiles) Read(ctx context.Context, which deps.Side, paths []string, limit int64) ([]deps.Content, error) {
	s := [...]*side{deps.Base: d.base, deps.Head: d.head}[which]
	contents := make([]deps.Content, len(paths))
	var files []Entry
	var positions []int
	for i, name := range paths {
		file, err := s.resolve(ctx, name)
		if err != nil {
			return nil, err
		}
		if isFile(file) {
			files, positions = append(files, file), append(positions, i)
		} else if s.entries[name].Mode == ModeSymlink {
			contents[i] = deps.Content{Exists: true, Problem: "a symlink to no file of the repository"}
		}
	}
	if len(files) == 0 {
		return contents, nil
	}
	read, err := s.tree.Read(ctx, files, limit)
	for i, content := range read {
		contents[positions[i]] = deps.Content{Exists: true, TooLarge: content.Truncated, Size: content.Size, Data: content.Data, Problem: content.Problem}
	}
	return contents, err
}

func (d dependencyFiles) List(ctx context.Context, keep func(string) bool) ([]string, error) {
	files, err := d.head.tree.Files(ctx, func(dir, name string, _ Mode) bool { return keep(path.Join(dir, name)) })
	paths := make([]string, len(files))
	for i, file := range files {
		paths[i] = file.Path
	}
	return paths, err
}

func (d dependencyFiles) Includers() []string { return d.includers }

func (d dependencyFiles) IsDir(ctx context.Context, dir string) (bool, error) {
	entry, err := d.head.lookup(ctx, dir)
	return entry.Mode == ModeDir, err
}
