// Package gitrepo reads a git repository from disk, from a server or from
// memory, without running git or anything that the repository names.
//
// What it cannot read is an error, never an absent file or a shorter history.
// It ignores replace refs and grafts, which would let a repository show one
// history and push another. docs/repositories.md lists the limits.
package gitrepo

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/taintgate/taintgate/internal/gitrepo/cache"
	"github.com/taintgate/taintgate/internal/gitrepo/gitdir"
	"github.com/taintgate/taintgate/internal/gitrepo/object"
	"github.com/taintgate/taintgate/internal/gitrepo/odb"
	"github.com/taintgate/taintgate/internal/gitrepo/remote"
)

// Errors to test for with [errors.Is]. A failure of the network is none of them.
var (
	ErrNotRepository   = gitdir.ErrNotRepository
	ErrUnknownRevision = errors.New("unknown revision")
	ErrNoCommits       = errors.New("no commits yet")
	// ErrMissingObject means that the clone, or the server, does not have it.
	ErrMissingObject = object.ErrMissing
	// ErrUnsupported is a sound repository in a format that is not read.
	ErrUnsupported = object.ErrUnsupported
	// ErrMalformed is damaged data, or data that tools would read differently.
	ErrMalformed = object.ErrMalformed
	// ErrLimit is a repository or a change that is too large to read safely.
	ErrLimit = object.ErrLimit
)

type (
	// Hash is the SHA-1 name of an object.
	Hash = object.Hash
	// Commit is a decoded commit.
	Commit = object.Commit
	// Signature is the author or the committer that a commit claims.
	Signature = object.Signature
	// RemoteOptions says where a repository is and how to reach it.
	RemoteOptions = remote.Options
)

// ParseHash reads exactly 40 hexadecimal digits.
func ParseHash(text string) (Hash, error) { return object.ParseHash(text) }

// store returns an object cut to limit, or [ErrMissingObject].
type store interface {
	Read(id Hash, limit int64) (object.Object, error)
}

// fetcher is told what is about to be read, so that a server is asked in
// batches. [remote.Store] documents the methods.
type fetcher interface {
	FetchCommits(ctx context.Context, ids []Hash) error
	FetchDirs(ctx context.Context, ids []Hash) error
	FetchTrees(ctx context.Context, roots []Hash) error
	FetchBlobs(ctx context.Context, ids []Hash, limit int64) error
}

// present is the fetcher of a repository whose objects are all at hand.
type present struct{}

func (present) FetchCommits(ctx context.Context, _ []Hash) error        { return ctx.Err() }
func (present) FetchDirs(ctx context.Context, _ []Hash) error           { return ctx.Err() }
func (present) FetchTrees(ctx context.Context, _ []Hash) error          { return ctx.Err() }
func (present) FetchBlobs(ctx context.Context, _ []Hash, _ int64) error { return ctx.Err() }

// Repo is one repository. It is safe for concurrent use.
type Repo struct {
	objects  store
	fetcher  fetcher
	listRefs refLister
	trees    *cache.Cache[Hash, object.Tree]
	dir      *gitdir.Dir // nil unless the repository is on disk
}

func newRepo(objects store, fetcher fetcher, refs refLister) *Repo {
	return &Repo{objects: objects, fetcher: fetcher, listRefs: refs, trees: cache.New[Hash, object.Tree](64 << 20)}
}

// Open finds the repository that holds dir, which may be bare.
func Open(dir string) (*Repo, error) {
	found, err := gitdir.Find(dir)
	if err != nil {
		return nil, err
	}
	objects, err := odb.Open(filepath.Join(found.Common, "objects"))
	if err != nil {
		return nil, err
	}
	refs := func(_ context.Context, prefixes []string) ([]object.Ref, error) { return found.Refs(prefixes) }
	r := newRepo(objects, present{}, refs)
	r.dir = found
	return r, nil
}

// OpenRemote returns a repository that fetches into memory what each call
// needs. It makes no request itself.
func OpenRemote(options RemoteOptions) *Repo {
	server := remote.Open(options)
	return newRepo(server, server, server.Refs)
}

// Close releases the repository's files. What was read stays valid.
func (r *Repo) Close() error {
	if disk, ok := r.objects.(*odb.Disk); ok {
		return disk.Close()
	}
	return nil
}

// Bare reports whether there is no working tree.
func (r *Repo) Bare() bool { return r.Root() == "" }

// Partial reports whether this is a clone that left objects on its remote.
func (r *Repo) Partial() bool { return r.dir != nil && r.dir.Config.Partial() }

// Root returns the absolute path of the working tree, or "".
func (r *Repo) Root() string {
	if r.dir == nil {
		return ""
	}
	return r.dir.Work
}

// Commit returns one commit.
func (r *Repo) Commit(ctx context.Context, id Hash) (Commit, error) {
	if err := r.fetcher.FetchCommits(ctx, []Hash{id}); err != nil {
		return Commit{}, err
	}
	return r.readCommit(id)
}

func (r *Repo) readCommit(id Hash) (Commit, error) {
	data, err := r.readWhole(id, object.KindCommit, object.MaxCommitSize)
	if err != nil {
		return Commit{}, err
	}
	commit, err := object.ParseCommit(id, data)
	return commit, advise(err, rewriteAdvice)
}

func (r *Repo) readWhole(id Hash, kind object.Kind, limit int64) ([]byte, error) {
	o, err := r.read(id, kind, limit)
	if err == nil && o.Truncated() {
		err = fmt.Errorf("%w: %s %s is larger than %d MiB; %s", ErrLimit, kind, id, limit>>20, rewriteAdvice)
	}
	return o.Data, err
}

func (r *Repo) read(id Hash, kind object.Kind, limit int64) (object.Object, error) {
	o, err := r.objects.Read(id, limit)
	switch {
	case errors.Is(err, ErrMissingObject):
		return o, r.missing(kind, id)
	case errors.Is(err, ErrMalformed):
		return o, advise(err, repairAdvice)
	case err == nil && o.Kind != kind:
		return o, fmt.Errorf("%w: %s is a %s where a %s belongs; %s", ErrMalformed, id, o.Kind, kind, rewriteAdvice)
	}
	return o, err
}

const (
	rewriteAdvice = "run `git fsck`, and rewrite the commit that brought it in"
	repairAdvice  = "run `git fsck`, or clone the repository again"
)

func advise(err error, advice string) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w; %s", err, advice)
}

func (r *Repo) missing(kind object.Kind, id Hash) error {
	err := fmt.Errorf("%w: %s %s", ErrMissingObject, kind, id)
	switch {
	case r.dir == nil:
		return err
	case kind == object.KindCommit && r.dir.Shallow():
		return fmt.Errorf("%w is beyond the end of this shallow clone; run `git fetch --unshallow`", err)
	case r.Partial():
		return fmt.Errorf("%w was left out of this partial clone; run `git fetch --refetch --no-filter`", err)
	}
	return fmt.Errorf("%w is not in the repository; run `git fetch`, and `git fsck` if that does not help", err)
}
