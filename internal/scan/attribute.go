package scan

import (
	"context"
	"errors"
	"slices"

	"github.com/taintgate/taintgate/detectors"
	"github.com/taintgate/taintgate/internal/gitrepo"
)

// These bound the cost of attribution. Past them a finding names every commit
// that changed its file, or past maxLookups none. No finding is lost.
const (
	// maxLookups bounds commits times files.
	maxLookups = 1_000_000
	// maxVersions bounds the versions read, and maxVersionSize each one.
	maxVersions    = 128
	maxVersionSize = 512 << 10
	// maxSearched bounds the bytes searched, over all findings.
	maxSearched = 256 << 20
)

// tracer finds the commits behind findings.
type tracer struct {
	repo    *gitrepo.Repo
	commits []gitrepo.Commit
	input   detectors.Input
	head    gitrepo.Hash
	// dirty is set if the head is a working tree with uncommitted changes.
	dirty bool
}

// edit is one change to one file. Its commit is zero for the working tree.
type edit struct {
	commit  gitrepo.Hash
	entry   detectors.Entry
	parents []detectors.Entry
}

// history is how one changed file got from the base to the head.
type history struct {
	detectors.Change
	edits []edit
	// texts holds the file's versions by ID. It is nil if they were not read.
	texts map[string]string
}

// attribute sets Commits and Uncommitted in each finding.
func (t tracer) attribute(ctx context.Context, findings []Finding) error {
	if len(t.commits) <= 1 && !t.dirty || len(t.commits) == 0 {
		t.attributeToOnlyChange(findings)
		return nil
	}
	byPath, err := t.histories(ctx, findings)
	if err != nil {
		return err
	}
	budget := maxSearched
	for i := range findings {
		f := &findings[i]
		var edits []edit
		for _, path := range t.causes(*f) {
			if file := byPath[path]; file != nil {
				edits = append(edits, file.editsBehind(f.Finding, &budget)...)
			}
		}
		f.Commits = t.inOrder(edits)
		f.Uncommitted = len(edits) > 0 && len(f.Commits) == 0
	}
	return ctx.Err()
}

// attributeToOnlyChange covers a lone commit, or a lone working tree.
func (t tracer) attributeToOnlyChange(findings []Finding) {
	for i := range findings {
		if f := &findings[i]; !f.Local && len(t.commits) == 1 {
			f.Commits = []gitrepo.Hash{t.commits[0].ID}
		} else {
			f.Uncommitted = t.dirty && !f.Local
		}
	}
}

// causes returns the changed files that make a finding: its own, or where that
// is unchanged, those that call it.
func (t tracer) causes(f Finding) []string {
	if _, changed := changeAt(t.input, f.Path); changed {
		return []string{f.Path}
	}
	var paths []string
	for _, step := range f.Via {
		if _, changed := changeAt(t.input, step.Path); changed && !f.Local {
			paths = append(paths, step.Path)
		}
	}
	return paths
}

func (t tracer) inOrder(edits []edit) []gitrepo.Hash {
	wanted := make(map[gitrepo.Hash]bool, len(edits))
	for _, e := range edits {
		wanted[e.commit] = true
	}
	var hashes []gitrepo.Hash
	for _, commit := range t.commits {
		if wanted[commit.ID] {
			hashes = append(hashes, commit.ID)
		}
	}
	return hashes
}

// histories traces the files behind the findings, and returns them by path. The
// worst finding's files have the first claim on the bounds.
func (t tracer) histories(ctx context.Context, findings []Finding) (map[string]*history, error) {
	var paths []string
	var files []*history
	byPath := map[string]*history{}
	for _, f := range findings {
		for _, path := range t.causes(f) {
			if byPath[path] == nil && (len(paths)+1)*len(t.commits) <= maxLookups {
				change, _ := changeAt(t.input, path)
				byPath[path] = &history{Change: change}
				paths, files = append(paths, path), append(files, byPath[path])
			}
		}
	}
	if len(paths) == 0 {
		return nil, nil
	}
	versions, err := t.repo.Versions(ctx, t.commits, paths)
	if t.leftOnServer(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	for _, commit := range t.commits {
		own, parents := versions[commit.ID], make([][]detectors.Entry, len(commit.Parents))
		for i, parent := range commit.Parents {
			parents[i] = versions[parent]
		}
		for slot, file := range files {
			file.record(commit.ID, own[slot], parents, slot)
		}
	}
	if t.dirty {
		for slot, file := range files {
			file.record(gitrepo.Hash{}, file.Head, [][]detectors.Entry{versions[t.head]}, slot)
		}
	}
	return byPath, t.readVersions(ctx, files)
}

// leftOnServer reports whether a partial clone lacks a version between the base
// and the head. Only attribution needs those, so it is treated like a bound.
func (t tracer) leftOnServer(err error) bool {
	return errors.Is(err, gitrepo.ErrMissingObject) && t.repo.Partial()
}

// record notes an edit, unless entry is what some parent has at slot: a merge
// that takes a side's version has not written it.
func (h *history) record(commit gitrepo.Hash, entry detectors.Entry, parents [][]detectors.Entry, slot int) {
	same := func(parent []detectors.Entry) bool {
		return parent[slot].ID == entry.ID && parent[slot].Mode == entry.Mode
	}
	if slices.ContainsFunc(parents, same) || len(parents) == 0 && !entry.Exists() {
		return
	}
	e := edit{commit: commit, entry: entry}
	for _, parent := range parents {
		e.parents = append(e.parents, parent[slot])
	}
	h.edits = append(h.edits, e)
}

// readVersions reads, in one batch, every version of the files that several
// edits touched, as far as the bounds allow.
func (t tracer) readVersions(ctx context.Context, files []*history) error {
	var committed, heads []detectors.Entry
	var owners, headOwners []*history
	for _, file := range files {
		versions := file.earlierVersions()
		if len(file.edits) < 2 || len(committed)+len(versions) > maxVersions {
			continue
		}
		file.texts = map[string]string{}
		committed, owners = append(committed, versions...), append(owners, slices.Repeat([]*history{file}, len(versions))...)
		if file.Head.Exists() {
			heads, headOwners = append(heads, file.Head), append(headOwners, file)
		}
	}
	if len(committed)+len(heads) == 0 {
		return nil
	}
	contents, err := t.repo.Read(ctx, committed, maxVersionSize)
	if t.leftOnServer(err) {
		for _, file := range files {
			file.texts = nil
		}
		return nil
	}
	if err != nil {
		return err
	}
	headContents, err := t.input.Head.Read(ctx, heads, maxVersionSize)
	if err != nil {
		return err
	}
	entries := slices.Concat(committed, heads)
	owners = append(owners, headOwners...)
	for i, content := range slices.Concat(contents, headContents) {
		if file := owners[i]; content.Truncated || content.Problem != "" {
			file.texts = nil
		} else if file.texts != nil {
			file.texts[entries[i].ID] = string(content.Data)
		}
	}
	return nil
}

// earlierVersions lists each content that the file has had, but for the head's.
func (h *history) earlierVersions() []detectors.Entry {
	all := []detectors.Entry{h.Base}
	for _, e := range h.edits {
		all = append(append(all, e.entry), e.parents...)
	}
	seen := map[string]bool{h.Head.ID: true}
	var versions []detectors.Entry
	for _, entry := range all {
		if entry.Exists() && !seen[entry.ID] {
			seen[entry.ID], versions = true, append(versions, entry)
		}
	}
	return versions
}
