package gitrepo

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/taintgate/taintgate/internal/gitrepo/object"
	"github.com/taintgate/taintgate/internal/gitrepo/remote"
	"github.com/taintgate/taintgate/internal/tree"
)

// The ways in which a server turns a push down.
var (
	ErrReadOnly = remote.ErrReadOnly
	// ErrRejected most often means that another writer moved the ref first.
	ErrRejected = remote.ErrRejected
)

// NotesUpdate is one commit to add to a notes ref.
type NotesUpdate struct {
	Ref string
	// Tip is where the ref was when its notes were read, or zero if it was absent.
	Tip Hash
	// Notes replace those that the commits have.
	Notes   map[Hash][]byte
	By      Signature
	Message string
}

func (r *Repo) server() (*remote.Store, error) {
	if server, ok := r.objects.(*remote.Store); ok {
		return server, nil
	}
	return nil, errors.New("only a repository on a server can be pushed to")
}

// MayPush returns [ErrReadOnly] unless the server lets the token push.
func (r *Repo) MayPush(ctx context.Context) error {
	server, err := r.server()
	if err != nil {
		return err
	}
	return server.MayPush(ctx)
}

// PushNotes commits on top of the update's tip, keeping all else that it holds.
// The server takes the commit only if the ref is still there, so no writer can
// overwrite another.
func (r *Repo) PushNotes(ctx context.Context, update NotesUpdate) error {
	server, err := r.server()
	if err != nil {
		return err
	}
	commits := slices.SortedFunc(maps.Keys(update.Notes), Hash.Compare)
	// This fetches the directories to rewrite in batches.
	if _, err := r.noteFiles(ctx, update.Tip, commits); err != nil {
		return err
	}
	roots, err := r.roots(ctx, update.Tip)
	if err != nil {
		return err
	}
	w := notesWriter{repo: r, notes: update.Notes, objects: map[Hash]object.Object{}}
	commit := Commit{Author: update.By, Committer: update.By, Message: update.Message}
	if commit.Tree, err = w.rewrite(roots[0], commits, 0); err != nil {
		return err
	}
	if !update.Tip.IsZero() {
		commit.Parents = []Hash{update.Tip}
	}
	id := w.write(object.KindCommit, commit.Encode())
	return server.Push(ctx, remote.Update{Ref: update.Ref, Old: update.Tip, New: id, Objects: w.objects})
}

type notesWriter struct {
	repo    *Repo
	notes   map[Hash][]byte
	objects map[Hash]object.Object
}

func (w *notesWriter) write(kind object.Kind, data []byte) Hash {
	id := object.Sum(kind, data)
	w.objects[id] = object.Whole(kind, data)
	return id
}

// rewrite returns a directory with the notes of the commits put in. A note goes
// as deep as there are directories for it, and at least one level, so that a
// push rewrites a small part of a large tree.
func (w *notesWriter) rewrite(dir Hash, commits []Hash, depth int) (Hash, error) {
	before, err := w.repo.directory(dir)
	if err != nil {
		return Hash{}, err
	}
	entries := make(map[string]object.Entry, len(before))
	for _, entry := range before {
		entries[entry.Name] = entry
	}
	below := map[string][]Hash{}
	for _, commit := range commits {
		name := commit.String()[2*depth:]
		delete(entries, name)
		if sub, taken := entries[name[:2]]; sub.IsDir() || !taken && depth == 0 {
			below[name[:2]] = append(below[name[:2]], commit)
		} else {
			entries[name] = object.Entry{Name: name, Mode: tree.ModeFile, ID: w.write(object.KindBlob, w.notes[commit])}
		}
	}
	for name, commits := range below {
		id, err := w.rewrite(subtree(entries[name]), commits, depth+1)
		if err != nil {
			return Hash{}, err
		}
		entries[name] = object.Entry{Name: name, Mode: tree.ModeDir, ID: id}
	}
	return w.write(object.KindTree, object.Tree(slices.Collect(maps.Values(entries))).Encode()), nil
}
