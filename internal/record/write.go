package record

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"time"

	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/provenance"
)

const (
	// maxRaces bounds the pushes that are lost to other writers. Someone wins
	// each race, so this many writers can start together.
	maxRaces = 100
	// maxRefusals bounds those that are rejected while the ref stands still, as
	// when another writer holds its lock or a hook forbids the push.
	maxRefusals = 4
)

// ErrInTheWay is a note that is no record, such as one by a newer taintgate.
var ErrInTheWay = errors.New("a note was left as it is")

// Write joins records to the notes that a server holds, in one commit made at
// the given time. With [ErrInTheWay], all the other records are written.
func Write(ctx context.Context, repo *gitrepo.Repo, records map[gitrepo.Hash]provenance.Record, message string, at time.Time) error {
	update := gitrepo.NotesUpdate{
		Ref: provenance.RecordRef, Message: message + "\n",
		By: gitrepo.Signature{Name: "taintgate", Email: "record@taintgate.invalid", When: at},
	}
	for races, refusals := 0, 0; ; races++ {
		tips, err := repo.Refs(ctx, update.Ref)
		if err != nil {
			return err
		}
		if races > 0 && tips[update.Ref] == update.Tip {
			refusals++
		}
		update.Tip = tips[update.Ref]
		var kept error
		if update.Notes, kept, err = joined(ctx, repo, update.Tip, records); err != nil {
			return err
		}
		if len(update.Notes) == 0 {
			return kept
		}
		if err = repo.PushNotes(ctx, update); err == nil {
			return kept
		}
		if !errors.Is(err, gitrepo.ErrRejected) || races == maxRaces || refusals == maxRefusals {
			return err
		}
		// A random pause keeps the losers from meeting again.
		select {
		case <-time.After(rand.N(50 * time.Millisecond << min(races, 5))):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// joined returns the notes that differ from those at tip, and why one was kept
// as it is.
func joined(ctx context.Context, repo *gitrepo.Repo, tip gitrepo.Hash, records map[gitrepo.Hash]provenance.Record) (notes map[gitrepo.Hash][]byte, kept, err error) {
	records = maps.Clone(records)
	err = repo.Notes(ctx, tip, slices.Collect(maps.Keys(records)), func(note gitrepo.Note) {
		record, pending := records[note.Commit]
		earlier, err := parse(note)
		if err != nil {
			kept = fmt.Errorf("%w, on %s: %w", ErrInTheWay, note.Commit.Short(), err)
		}
		if earlier.Commit != record.Commit {
			earlier.Commit, earlier.Merges = record.Commit, nil
		}
		if both := earlier.Join(record); err != nil || reflect.DeepEqual(both, earlier) {
			delete(records, note.Commit)
		} else if pending {
			records[note.Commit] = both
		}
	})
	if err != nil {
		return nil, nil, fmt.Errorf("reading %s: %w", provenance.RecordRef, err)
	}
	notes = make(map[gitrepo.Hash][]byte, len(records))
	for commit, record := range records {
		if notes[commit], err = record.Encode(); err != nil {
			return nil, nil, err
		}
	}
	return notes, kept, nil
}
