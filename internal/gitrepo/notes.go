package gitrepo

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/internal/gitrepo/object"
	"github.com/taintgate/taintgate/internal/tree"
)

// MaxNote is the most that is read of one note.
const MaxNote = object.MaxPrefix

// Note is the text that a notes ref attaches to a commit.
type Note struct {
	Commit Hash
	// Data is only the start, which may be empty, if Truncated is set.
	Data      []byte
	Truncated bool
}

// Notes calls visit with the notes that tip, the commit of a notes ref, holds
// for the commits, in no order. The zero tip has none. A damaged tree can hold
// several for one commit; like git, Notes then gives them all.
func (r *Repo) Notes(ctx context.Context, tip Hash, commits []Hash, visit func(Note)) error {
	if tip.IsZero() || len(commits) == 0 {
		return nil
	}
	files, err := r.noteFiles(ctx, tip, commits)
	if err != nil {
		return err
	}
	// Most notes are small, but git-ai's may hold a whole transcript.
	for _, limit := range []int64{32 << 10, MaxNote} {
		var larger []tree.Entry
		for batch := range slices.Chunk(files, int(maxReadBytes/2/limit)) {
			contents, err := r.Read(ctx, batch, limit)
			if err != nil {
				return err
			}
			for i, content := range contents {
				if content.Truncated && limit < MaxNote {
					larger = append(larger, batch[i])
				} else if commit, err := ParseHash(strings.ReplaceAll(batch[i].Path, "/", "")); err == nil {
					visit(Note{commit, content.Data, content.Truncated})
				}
			}
		}
		files = larger
	}
	return nil
}

// noteDir is one directory of a notes tree, and the commits that belong below
// it. Git splits a commit's digits into as many two-digit directories as it
// likes, and may mix depths in one tree.
type noteDir struct {
	path    string
	id      Hash
	commits []Hash
}

// noteFiles finds the notes of commits. It reads only the directories that
// could hold one, and asks a server once for each level.
func (r *Repo) noteFiles(ctx context.Context, tip Hash, commits []Hash) (files []tree.Entry, err error) {
	roots, err := r.roots(ctx, tip)
	if err != nil {
		return nil, err
	}
	commits = slices.Compact(slices.SortedFunc(slices.Values(commits), Hash.Compare))
	level := []noteDir{{id: roots[0], commits: commits}}
	for depth := 0; len(level) > 0 && depth < len(tip); depth++ {
		ids := make([]Hash, len(level))
		for i, dir := range level {
			ids[i] = dir.id
		}
		if err := r.fetcher.FetchDirs(ctx, ids); err != nil {
			return nil, err
		}
		var next []noteDir
		for _, dir := range level {
			entries, err := r.directory(dir.id)
			if err != nil {
				return nil, err
			}
			for rest := dir.commits; len(rest) > 0; {
				n := 0
				for ; n < len(rest) && rest[n][depth] == rest[0][depth]; n++ {
					if entry := entries.Find(rest[n].String()[2*depth:]); object.IsRegular(entry.Mode) {
						files = append(files, publish(object.Join(dir.path, entry.Name), entry))
					}
				}
				if entry := entries.Find(fmt.Sprintf("%02x", rest[0][depth])); entry.IsDir() {
					next = append(next, noteDir{object.Join(dir.path, entry.Name), entry.ID, rest[:n]})
				}
				rest = rest[n:]
			}
		}
		level = next
	}
	return files, nil
}
