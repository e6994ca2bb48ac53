package gitrepo

import (
	"context"

	"github.com/taintgate/taintgate/internal/gitrepo/merge"
	"github.com/taintgate/taintgate/internal/gitrepo/object"
	"github.com/taintgate/taintgate/internal/tree"
)

// Version is one file. Its Entry is zero if there is none.
type Version struct {
	tree.Entry
	tree.Content
	// Conflict is set if a change did not apply, so that the file is as the base has it.
	Conflict bool
}

// Reapplied returns some files as they are once the change from is applied to the
// commit base. A file in which that conflicts is as base has it. Files above
// limit bytes are truncated.
func (r *Repo) Reapplied(ctx context.Context, from Span, base Hash, paths []string, limit int64) ([]Version, error) {
	roots, err := r.roots(ctx, from.Base, base, from.Head)
	if err != nil {
		return nil, err
	}
	var entries []tree.Entry
	for _, path := range paths {
		for _, root := range roots {
			entry, err := r.lookup(ctx, root, path)
			if err != nil {
				return nil, err
			}
			if entry.IsDir() {
				entry = object.Entry{}
			}
			entries = append(entries, publish(path, entry))
		}
	}
	contents, err := r.Read(ctx, entries, limit)
	if err != nil {
		return nil, err
	}
	versions := make([]Version, len(paths))
	for i := range paths {
		side := func(n int) Version {
			return Version{Entry: entries[len(roots)*i+n], Content: contents[len(roots)*i+n]}
		}
		versions[i] = mergeVersions(side(0), side(1), side(2))
	}
	return versions, nil
}

func mergeVersions(ancestor, ours, theirs Version) Version {
	if ours.Entry == ancestor.Entry {
		return theirs
	}
	if theirs.Entry == ancestor.Entry || theirs.Entry == ours.Entry {
		return ours
	}
	conflict := Version{Entry: ours.Entry, Content: ours.Content, Conflict: true}
	for _, side := range []Version{ancestor, ours, theirs} {
		if !object.IsRegular(side.Mode) || side.Truncated {
			return conflict
		}
	}
	text, clean := merge.Text(ancestor.Data, ours.Data, theirs.Data)
	if !clean {
		return conflict
	}
	ours.Mode, _ = threeWay(ancestor.Mode, ours.Mode, theirs.Mode)
	ours.ID, ours.Content = object.Sum(object.KindBlob, text).String(), tree.Content{Data: text, Size: int64(len(text))}
	return ours
}
