package remote

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"

	"github.com/taintgate/taintgate/internal/gitrepo/object"
	"github.com/taintgate/taintgate/internal/gitrepo/pack"
)

const (
	// maxWants keeps a request well under the 10 MB that servers accept.
	maxWants = 10_000
	// maxHaves bounds the earlier trees that a request tells the server of.
	maxHaves = 1000
)

// Store holds what has been fetched. Read never touches the network: callers
// say first what they will need, so that it arrives in batches. A Store is safe
// for concurrent use.
type Store struct {
	client
	cache *pack.Cache

	// fetching is held across a download, so that two callers who need the same
	// object do not both ask. It guards the fields up to mu.
	fetching sync.Mutex
	// complete has the trees whose subtrees are all here; roots are the ones
	// among them that were asked for.
	complete map[object.Hash]bool
	roots    []object.Hash
	ranges   map[[2]object.Hash][]object.Hash

	mu        sync.RWMutex
	packs     map[object.Hash]*pack.Pack
	oversized map[object.Hash]object.Object
}

// Open makes no request.
func Open(options Options) *Store {
	options.Client = cmp.Or(options.Client, http.DefaultClient)
	options.MaxBytes = cmp.Or(options.MaxBytes, DefaultMaxBytes)
	return &Store{
		client:    client{Options: options},
		cache:     pack.NewCache(),
		complete:  map[object.Hash]bool{object.EmptyTree: true},
		ranges:    map[[2]object.Hash][]object.Hash{},
		packs:     map[object.Hash]*pack.Pack{},
		oversized: map[object.Hash]object.Object{},
	}
}

// Read returns an object that has been fetched, cut to limit.
func (s *Store) Read(id object.Hash, limit int64) (object.Object, error) {
	s.mu.RLock()
	p := s.packs[id]
	start, oversized := s.oversized[id]
	s.mu.RUnlock()
	switch {
	case p != nil:
		return p.Read(id, limit)
	case oversized:
		return start.Cut(limit), nil
	}
	return object.Object{}, object.ErrMissing
}

// lacking returns, once each, the objects that a read with limit cannot serve.
func (s *Store) lacking(ids []object.Hash, limit int64) []object.Hash {
	s.mu.RLock()
	defer s.mu.RUnlock()
	lacking := slices.DeleteFunc(slices.Clone(ids), func(id object.Hash) bool {
		return s.packs[id] != nil || s.oversized[id].Size > limit || id == object.EmptyTree
	})
	slices.SortFunc(lacking, object.Hash.Compare)
	return slices.Compact(lacking)
}

func (s *Store) download(ctx context.Context, q query, limit int64) (got *pack.Received, err error) {
	err = s.fetch(ctx, q, func(r *packets) error {
		got, err = pack.Receive(ctx, r, limit, s.cache)
		return err
	})
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for id := range got.Offsets {
		if s.packs[id] == nil {
			s.packs[id] = got.Pack
		}
	}
	return got, nil
}

// downloadAll is for commits and trees, which are of no use in part.
func (s *Store) downloadAll(ctx context.Context, q query) (*pack.Received, error) {
	got, err := s.download(ctx, q, object.MaxSize)
	if err == nil && got.Partial {
		err = fmt.Errorf("%w: a commit or a tree is larger than %d MiB", object.ErrLimit, object.MaxSize>>20)
	}
	return got, err
}

func (s *Store) downloadLacking(ctx context.Context, ids, haves []object.Hash, options ...string) error {
	for wants := range slices.Chunk(s.lacking(ids, object.MaxSize), maxWants) {
		if _, err := s.downloadAll(ctx, query{wants, haves, options}); err != nil {
			return err
		}
		if err := s.delivered(wants, object.MaxSize); err != nil {
			return err
		}
	}
	return nil
}

// delivered is not [object.ErrMissing]: the server did not deny having them.
func (s *Store) delivered(wants []object.Hash, limit int64) error {
	if lacking := s.lacking(wants, limit); len(lacking) > 0 {
		return fmt.Errorf("%w: the server's pack lacks %s, which was asked for", object.ErrMalformed, lacking[0])
	}
	return nil
}

// FetchCommits gets commits or tags, without their parents or trees.
func (s *Store) FetchCommits(ctx context.Context, ids []object.Hash) error {
	s.fetching.Lock()
	defer s.fetching.Unlock()
	return s.downloadLacking(ctx, ids, nil, noTrees, noParents)
}

// FetchDirs gets trees without their subtrees.
func (s *Store) FetchDirs(ctx context.Context, ids []object.Hash) error {
	s.fetching.Lock()
	defer s.fetching.Unlock()
	return s.downloadLacking(ctx, ids, nil, noTrees)
}

// FetchTrees gets trees with all their subtrees, apart from those that came
// with an earlier call.
func (s *Store) FetchTrees(ctx context.Context, roots []object.Hash) error {
	s.fetching.Lock()
	defer s.fetching.Unlock()
	roots = slices.DeleteFunc(slices.Clone(roots), func(id object.Hash) bool { return s.complete[id] })
	for {
		seen, absent, err := s.survey(roots)
		if err != nil {
			return err
		}
		if len(absent) == 0 {
			maps.Copy(s.complete, seen)
			s.roots = append(s.roots, roots...)
			return nil
		}
		if err := s.downloadLacking(ctx, absent, s.roots[max(0, len(s.roots)-maxHaves):], noBlobs); err != nil {
			return err
		}
	}
}

// survey walks the part of some trees that is here and not known to be complete.
func (s *Store) survey(roots []object.Hash) (seen map[object.Hash]bool, absent []object.Hash, err error) {
	seen = map[object.Hash]bool{}
	for stack := slices.Clone(roots); len(stack) > 0; {
		id := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; seen[id] || s.complete[id] {
			continue
		}
		if seen[id] = true; len(s.lacking([]object.Hash{id}, object.MaxSize)) > 0 {
			absent = append(absent, id)
			continue
		}
		o, err := s.Read(id, object.MaxTreeSize)
		if err != nil {
			return nil, nil, err
		}
		// Whoever reads a tree that is damaged or too large reports it.
		tree, _ := object.ParseTree(id, o.Data)
		for _, entry := range tree {
			if entry.IsDir() {
				stack = append(stack, entry.ID)
			}
		}
	}
	return seen, absent, nil
}

// FetchBlobs gets files for reading with limit. Of a much larger one it gets
// only the size and the start, which no hash can verify.
func (s *Store) FetchBlobs(ctx context.Context, ids []object.Hash, limit int64) error {
	s.fetching.Lock()
	defer s.fetching.Unlock()
	limit = min(max(limit, object.MaxPrefix), object.MaxSize)
	for wants := range slices.Chunk(s.lacking(ids, limit), maxWants) {
		if err := s.downloadBlobs(ctx, wants, limit); err != nil {
			return err
		}
	}
	return nil
}

// downloadBlobs halves a batch that holds an oversized file until it is alone:
// a pack does not name its objects, so only then is it known which one it is.
func (s *Store) downloadBlobs(ctx context.Context, wants []object.Hash, limit int64) error {
	if len(wants) == 0 {
		return nil
	}
	got, err := s.download(ctx, query{wants: wants, options: []string{noBlobs}}, limit)
	if err != nil {
		return err
	}
	if len(wants) == 1 && got.Oversized.Truncated() {
		s.mu.Lock()
		s.oversized[wants[0]] = got.Oversized
		s.mu.Unlock()
	}
	if len(wants) == 1 || !got.Partial {
		return s.delivered(wants, limit)
	}
	wants = s.lacking(wants, limit)
	if err := s.downloadBlobs(ctx, wants[:len(wants)/2], limit); err != nil {
		return err
	}
	return s.downloadBlobs(ctx, wants[len(wants)/2:], limit)
}

// FetchRange gets the commits that head reaches and base does not, and returns
// their names. A server that is misled by dates may add ancestors of base; it
// never leaves a commit out. The zero base asks for the whole history.
func (s *Store) FetchRange(ctx context.Context, base, head object.Hash) ([]object.Hash, error) {
	s.fetching.Lock()
	defer s.fetching.Unlock()
	if ids, ok := s.ranges[[2]object.Hash{base, head}]; ok {
		return ids, nil
	}
	q := query{wants: []object.Hash{head}, options: []string{noTrees}}
	if !base.IsZero() {
		q.haves = []object.Hash{base}
	}
	got, err := s.downloadAll(ctx, q)
	if err != nil {
		return nil, err
	}
	ids := slices.Collect(maps.Keys(got.Offsets))
	s.ranges[[2]object.Hash{base, head}] = ids
	return ids, nil
}

// FetchHistories gets the commits and trees that heads reach and base does not.
func (s *Store) FetchHistories(ctx context.Context, base object.Hash, heads []object.Hash) error {
	s.fetching.Lock()
	defer s.fetching.Unlock()
	return s.downloadLacking(ctx, heads, []object.Hash{base}, noBlobs)
}

// Count returns how many commits the server would send for those wants and
// haves. It hangs up after the pack's header.
func (s *Store) Count(ctx context.Context, wants, haves []object.Hash) (n int, err error) {
	err = s.fetch(ctx, query{wants, haves, []string{noTrees}}, func(r *packets) error {
		n, err = pack.ReadCount(r.start(pack.HeaderSize))
		return err
	})
	return n, err
}
