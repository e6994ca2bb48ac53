package evaluate

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/github"
)

// The gate remembers in the fragment of its statuses' links, which no browser
// sends anywhere. Only its own statuses are read, and whoever can forge those
// can forge the verdict anyway.
const notesPrefix = "#taintgate-v1:"

// maxLookBack is how many former heads are asked for a note.
const maxLookBack = 5

// note is what one status remembers of one pull request at that commit.
type note struct {
	Number    int    `json:"n"`
	MergeBase string `json:"b,omitempty"`
	// Epoch counts the moves of the base so far.
	Epoch   int  `json:"e,omitempty"`
	Held    bool `json:"h,omitempty"`
	Tainted bool `json:"t,omitempty"`
	// Lasting is set for a taint that a later look may not find again.
	Lasting bool   `json:"l,omitempty"`
	Agent   string `json:"a,omitempty"`
	// Sample is the digest of one changed path, if an agent or an unknown bot showed.
	Sample string `json:"s,omitempty"`
	// Print lets a sweep see, at a glance, that nothing has changed.
	Print string `json:"p"`
	// Pins maps approvals to the commit they named before GitHub could move
	// them. The empty string stands for the status's own commit.
	Pins map[int64]string `json:"r,omitempty"`
}

// memory is the notes of one status.
type memory struct {
	At    time.Time
	Notes []note
}

func (p *pass) noteOn(s *subject) note {
	n := note{Number: s.Number, Epoch: len(s.timeline.BaseMoves), Held: s.Verdict.Hold != gate.NotHeld, Pins: map[int64]string{}}
	if !s.lagging {
		n.Print = p.fingerprint(s.pull, n.Held, s.reviewStates)
	}
	if !s.Scan.Base.IsZero() {
		n.MergeBase = s.Scan.Base.String()
	}
	if taint, found := s.agent(); found {
		n.Tainted = true
		if n.Lasting = slices.ContainsFunc(s.Facts.Taints, gate.Taint.Lasting); n.Lasting {
			n.Agent = taint.Agent
		}
	}
	if len(s.Facts.Taints) > 0 && len(s.Scan.Changes) > 0 {
		n.Sample = digest(s.Scan.Changes[0].Path)
	}
	for review, commit := range s.pins {
		n.Pins[review] = strings.TrimPrefix(commit, s.pull.Head)
	}
	return n
}

// fingerprint digests the facts that a sweep can see without an evaluation.
func (t *trunk) fingerprint(pull github.Pull, held bool, reviews []string) string {
	if !held {
		pull.AutoMerge, reviews = false, nil
	}
	// A glance sees the latest hundred reviews.
	return digest(fmt.Sprintf("%v %v %q %v %v", t.policy, t.broken, pull.BaseRef, pull.AutoMerge, reviews[max(0, len(reviews)-100):]))
}

// reviewStates is equal for two readings unless a review came, went or changed sides.
func reviewStates(reviews []gate.Review) []string {
	states := make([]string, len(reviews))
	for i, review := range reviews {
		states[i] = fmt.Sprint(review.ID, review.Stance, review.Dismissed)
	}
	return states
}

// digest is short because it only ever chooses where to look.
func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return base64.RawURLEncoding.EncodeToString(sum[:6])
}

func encodeNotes(notes []note) string {
	if len(notes) == 0 {
		return ""
	}
	slices.SortFunc(notes, func(a, b note) int { return a.Number - b.Number })
	data, _ := json.Marshal(notes) // Plain data always encodes.
	return notesPrefix + base64.RawURLEncoding.EncodeToString(data)
}

func decodeNotes(link string) []note {
	_, text, _ := strings.Cut(link, notesPrefix)
	var notes []note
	if data, err := base64.RawURLEncoding.DecodeString(text); err != nil || json.Unmarshal(data, &notes) != nil {
		return nil
	}
	return notes
}

func noteFor(notes []note, number int) (note, bool) {
	if i := slices.IndexFunc(notes, func(n note) bool { return n.Number == number }); i >= 0 {
		return notes[i], true
	}
	return note{}, false
}

// notesIn returns the notes of a status, if it is our own.
func (e *Evaluator) notesIn(ctx context.Context, status github.Status) ([]note, error) {
	notes := decodeNotes(status.TargetURL)
	if notes == nil {
		return nil, nil
	}
	if own, err := e.github.IsSelf(ctx, status.By); !own {
		return nil, err
	}
	return notes, nil
}

// recall returns what our statuses on a commit remember, oldest first.
func (p *pass) recall(ctx context.Context, sha string) ([]memory, error) {
	if _, read := p.statuses[sha]; !read {
		statuses, err := p.github.Statuses(ctx, sha)
		if err != nil {
			return nil, err
		}
		p.statuses[sha] = inContext(statuses, p.context())
	}
	var memories []memory
	for _, status := range slices.Backward(p.statuses[sha]) {
		notes, err := p.notesIn(ctx, status)
		if err != nil {
			return nil, err
		}
		if notes != nil {
			memories = append(memories, memory{status.At, notes})
		}
	}
	return memories, nil
}

// datedNote is a note on one pull request, with the time of its status.
type datedNote struct {
	note
	at time.Time
}

func (p *pass) notesOn(ctx context.Context, s *subject, sha string) ([]datedNote, error) {
	memories, err := p.recall(ctx, sha)
	var notes []datedNote
	for _, m := range memories {
		if n, found := noteFor(m.Notes, s.Number); found {
			notes = append(notes, datedNote{n, m.At})
		}
	}
	return notes, err
}

// recallTaint finds the latest head that we judged, and inherits its lasting
// taint. Each note inherits in turn, so one is enough.
func (p *pass) recallTaint(ctx context.Context, s *subject) error {
	for _, taint := range s.witness.Taints {
		if inherited(taint) {
			s.taint(taint.Kind, taint.Agent, taint.Subject)
		}
	}
	if slices.ContainsFunc(s.Facts.Taints, gate.Taint.Lasting) {
		return nil
	}
	heads, back := s.formerHeads(), maxLookBack
	if _, found := s.agent(); found {
		// It is held anyway, but that taint may pass, so the chain must not break.
		back = 1
	}
	for _, head := range heads[:min(len(heads), 1+back)] {
		notes, err := p.notesOn(ctx, s, head.After)
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(notes, func(n datedNote) bool { return n.Lasting }); i >= 0 {
			s.taint(gate.TaintRemembered, notes[i].Agent, "")
			return nil
		}
		// A note from an earlier turn as the head knows nothing of the heads since.
		if len(notes) > 0 && !notes[len(notes)-1].at.Before(head.At) {
			return nil
		}
	}
	return nil
}

// inherited reports whether a taint came from another pull request or an earlier
// look, and so does not tell who asked for the work.
func inherited(t gate.Taint) bool {
	return t.Kind == gate.TaintReturned || t.Kind == gate.TaintMerged || t.Kind == gate.TaintRemembered
}

// formerHeads lists the head and those before it, latest first, each with the
// time since which it was the head, as far as that is known.
func (s *subject) formerHeads() []gate.Push {
	var heads []gate.Push
	if s.timeline.Complete {
		for _, push := range slices.Backward(s.timeline.Pushes) {
			if heads = append(heads, push); push.At.Before(s.pull.CreatedAt) {
				break
			}
		}
		return heads
	}
	var since time.Time
	for _, push := range slices.Backward(s.timeline.Pushes) {
		if since.IsZero() {
			since = push.At
		}
		if push.Before != "" && len(heads) < 2 {
			heads = append(heads, gate.Push{After: push.Before})
		}
	}
	guesses := []gate.Push{{After: s.pull.Head, At: since}}
	for _, commit := range slices.Backward(s.Scan.Commits) {
		if commit.ID != s.head && len(guesses)+len(heads) <= maxLookBack {
			guesses = append(guesses, gate.Push{After: commit.ID.String(), At: since})
		}
	}
	return append(guesses, heads...)
}
