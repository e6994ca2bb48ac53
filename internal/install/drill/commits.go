package drill

import (
	"context"
	"errors"
	"fmt"

	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/internal/gitrepo/object"
	"github.com/taintgate/taintgate/internal/gitrepo/remote"
	"github.com/taintgate/taintgate/internal/tree"
)

// agentMark names no vendor, since no agent wrote the commit.
const agentMark = "AI-assisted: yes"

// The description must hold no agent's mark: it would keep the pull request
// tainted, and the amend would prove nothing.
const (
	title       = "Do not merge: a drill of taintgate"
	description = "`taintgate doctor --drill` opened this pull request to check that the gate holds it. " +
		"Please do not approve or merge it. The drill closes it and deletes its branch."
)

func (d *drill) branchRef() string { return "refs/heads/" + d.name }
func (d *drill) file() string      { return d.name + ".txt" }

func (d *drill) signature() gitrepo.Signature {
	return gitrepo.Signature{Name: "taintgate drill", Email: "drill@taintgate.invalid", When: d.client.Now()}
}

// propose pushes the marked commit and opens its pull request.
func (d *drill) propose(ctx context.Context) (bool, error) {
	d.Progress("pushing a marked commit to the branch " + d.name)
	root, err := d.readBase(ctx)
	if err != nil {
		return false, fmt.Errorf("reading %s: %w", d.repository.DefaultBranch, err)
	}
	d.answer(bareRequests, Yes, "It listed refs, and sent a commit and a tree.")

	objects := objectSet{}
	blob := objects.add(object.KindBlob, []byte(d.name+"\n"))
	root = append(root, object.Entry{Name: d.file(), Mode: tree.ModeFile, ID: blob})
	d.marked = d.commit(objects, objects.add(object.KindTree, root.Encode()), "\n"+agentMark+"\n")
	d.refs = append(d.refs, d.branchRef())
	if err := d.push(ctx, remote.Update{Ref: d.branchRef(), New: d.marked.ID, Objects: objects}); err != nil {
		return false, err
	}
	if err := ctx.Err(); err != nil {
		return false, err
	}

	d.proposed = true
	err = write(ctx, func(ctx context.Context) (err error) {
		d.pull, err = d.client.OpenPull(ctx, d.name, d.repository.DefaultBranch, title, description)
		return err
	})
	if err != nil {
		return false, err
	}
	d.result.Pull = d.pull.Number
	d.ok("Opened #%d from %s, with one commit that says %q.", d.pull.Number, d.name, agentMark)
	return true, nil
}

// readBase finds the default branch's commit, and returns its top directory.
func (d *drill) readBase(ctx context.Context) (object.Tree, error) {
	repo := gitrepo.OpenRemote(d.client.Git())
	_, tip, err := repo.DefaultBase(ctx)
	if err != nil {
		return nil, err
	}
	if d.base, err = repo.Commit(ctx, tip); err != nil || d.base.Tree == object.EmptyTree {
		return nil, err
	}
	store := remote.Open(d.client.Git())
	if err := store.FetchDirs(ctx, []object.Hash{d.base.Tree}); err != nil {
		return nil, err
	}
	root, err := store.Read(d.base.Tree, object.MaxSize)
	if err != nil {
		return nil, err
	}
	return object.ParseTree(d.base.Tree, root.Data)
}

// amend replaces the marked commit with one that makes the same change unmarked.
func (d *drill) amend(ctx context.Context) error {
	objects := objectSet{}
	amended := d.commit(objects, d.marked.Tree, "")
	err := d.push(ctx, remote.Update{Ref: d.branchRef(), Old: d.marked.ID, New: amended.ID, Objects: objects})
	if err == nil {
		d.amended = amended
	}
	return err
}

// commit makes a commit on the default branch's, with a body that may be empty.
func (d *drill) commit(objects objectSet, root object.Hash, body string) gitrepo.Commit {
	commit := gitrepo.Commit{
		Tree: root, Parents: []object.Hash{d.base.ID}, Author: d.signature(), Committer: d.signature(),
		Message: "Add " + d.file() + "\n" + body,
	}
	commit.ID = objects.add(object.KindCommit, commit.Encode())
	return commit
}

func (d *drill) push(ctx context.Context, update remote.Update) error {
	err := write(ctx, func(ctx context.Context) error { return remote.Open(d.client.Git()).Push(ctx, update) })
	if err == nil {
		return nil
	}
	// A push whose reply was lost is sent again, and then refused.
	if tip, unread := d.tipOf(ctx, update.Ref); unread == nil && tip == update.New {
		return nil
	}
	if errors.Is(err, gitrepo.ErrReadOnly) {
		return fmt.Errorf("pushing %s (the token needs Contents: write): %w", d.name, err)
	}
	return fmt.Errorf("pushing %s: %w", d.name, err)
}

// tipOf returns the zero hash for a ref that the server does not have.
func (d *drill) tipOf(ctx context.Context, ref string) (object.Hash, error) {
	refs, err := gitrepo.OpenRemote(d.client.Git()).Refs(ctx, ref)
	return refs[ref], err
}

// objectSet holds the objects of one push.
type objectSet map[object.Hash]object.Object

func (s objectSet) add(kind object.Kind, data []byte) object.Hash {
	id := object.Sum(kind, data)
	s[id] = object.Whole(kind, data)
	return id
}
