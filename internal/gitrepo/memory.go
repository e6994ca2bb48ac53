package gitrepo

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/taintgate/taintgate/internal/gitrepo/object"
	"github.com/taintgate/taintgate/internal/gitrepo/odb"
	"github.com/taintgate/taintgate/internal/tree"
)

// File is one file for [Repo.WriteCommit].
type File struct {
	// Mode defaults to a plain file.
	Mode tree.Mode
	// Data is the content, a link's target, or a submodule's commit in digits.
	Data []byte
}

// NewMemory returns an empty repository with no refs, for [Repo.WriteCommit].
func NewMemory() *Repo {
	noRefs := func(context.Context, []string) ([]object.Ref, error) { return nil, nil }
	return newRepo(new(odb.Memory), present{}, noRefs)
}

// WriteCommit adds a commit to a repository from [NewMemory]. files is its
// whole tree, by path. The hash is the one that git would give it.
func (r *Repo) WriteCommit(ctx context.Context, parents []Hash, files map[string]File, author, committer Signature, message string) (Hash, error) {
	memory, ok := r.objects.(*odb.Memory)
	if !ok {
		return Hash{}, errors.New("only a repository in memory can be written to")
	}
	for _, parent := range parents {
		if _, err := r.Commit(ctx, parent); err != nil {
			return Hash{}, err
		}
	}
	root, err := writeTree(memory, files)
	if err != nil {
		return Hash{}, err
	}
	commit := Commit{Tree: root, Parents: parents, Author: author, Committer: committer, Message: message}
	return memory.Write(object.KindCommit, commit.Encode()), nil
}

func writeTree(memory *odb.Memory, files map[string]File) (Hash, error) {
	var entries object.Tree
	dirs := map[string]map[string]File{}
	for path, file := range files {
		name, rest, nested := strings.Cut(path, "/")
		if _, clash := files[name]; name == "" || nested && clash {
			return Hash{}, fmt.Errorf("no tree can hold the path %q", path)
		}
		if nested {
			if dirs[name] == nil {
				dirs[name] = map[string]File{}
			}
			dirs[name][rest] = file
			continue
		}
		entry := object.Entry{Name: name, Mode: cmp.Or(file.Mode, tree.ModeFile)}
		if entry.Mode != tree.ModeSubmodule {
			entry.ID = memory.Write(object.KindBlob, bytes.Clone(file.Data))
		} else if err := entry.ID.UnmarshalText(bytes.TrimSpace(file.Data)); err != nil {
			return Hash{}, fmt.Errorf("submodule %q: %w", name, err)
		}
		entries = append(entries, entry)
	}
	for name, files := range dirs {
		id, err := writeTree(memory, files)
		if err != nil {
			return Hash{}, err
		}
		entries = append(entries, object.Entry{Name: name, Mode: tree.ModeDir, ID: id})
	}
	return memory.Write(object.KindTree, entries.Encode()), nil
}
