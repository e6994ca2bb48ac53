package evidence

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
const memosPrefix = "#taintgate-v1:"

// maxLookBack is how many former heads are asked for a memo.
const maxLookBack = 5

// memo is what one status remembers of one pull request at that commit.
type memo struct {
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

// memory is the memos of one status.
type memory struct {
	At    time.Time
	Memos []memo
}

func (t *Trunk) memoOn(c *Case) memo {
	n := memo{Number: c.Number, Epoch: len(c.Timeline.BaseMoves), Held: c.Verdict.Hold != gate.NotHeld, Pins: map[int64]string{}}
	if !c.Lagging {
		n.Print = t.fingerprint(c.PR, n.Held, c.reviewStates)
	}
	if !c.Scan.Base.IsZero() {
		n.MergeBase = c.Scan.Base.String()
	}
	if taint, found := c.agent(); found {
		n.Tainted = true
		if n.Lasting = slices.ContainsFunc(c.Facts.Taints, gate.Taint.Lasting); n.Lasting {
			n.Agent = taint.Agent
		}
	}
	if len(c.Facts.Taints) > 0 && len(c.Scan.Changes) > 0 {
		n.Sample = digest(c.Scan.Changes[0].Path)
	}
	for review, commit := range c.pins {
		n.Pins[review] = strings.TrimPrefix(commit, c.PR.Head)
	}
	return n
}

// fingerprint digests the facts that a sweep can see without an evaluation.
func (t *Trunk) fingerprint(pull github.Pull, held bool, reviews []string) string {
	if !held {
		pull.AutoMerge, reviews = false, nil
	}
	// A glance sees the latest hundred reviews.
	return digest(fmt.Sprintf("%v %v %q %v %v", t.Policy, t.broken, pull.BaseRef, pull.AutoMerge, reviews[max(0, len(reviews)-100):]))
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

// Memos returns the fragment for a status's link, in which it remembers cases.
func (t *Trunk) Memos(cases []*Case) string {
	if len(cases) == 0 {
		return ""
	}
	memos := make([]memo, len(cases))
	for i, c := range cases {
		memos[i] = t.memoOn(c)
	}
	slices.SortFunc(memos, func(a, b memo) int { return a.Number - b.Number })
	data, _ := json.Marshal(memos) // Plain data always encodes.
	return memosPrefix + base64.RawURLEncoding.EncodeToString(data)
}

// Current reports whether the status that a glance shows is the gate's verdict
// on the pull request as it is now, and whether that verdict needed an approval.
// sharing is the number of open pull requests with the same head.
func (q *Inquiry) Current(ctx context.Context, pull github.Pull, glance github.Glance, sharing int) (current, held bool, err error) {
	memos, err := q.memosIn(ctx, glance.Status)
	m, found := memoFor(memos, pull.Number)
	if !found || len(memos) != sharing {
		return false, false, err
	}
	return m.Print == q.fingerprint(pull, m.Held, reviewStates(glance.Reviews)), m.Held, nil
}

func decodeMemos(link string) []memo {
	_, text, _ := strings.Cut(link, memosPrefix)
	var memos []memo
	if data, err := base64.RawURLEncoding.DecodeString(text); err != nil || json.Unmarshal(data, &memos) != nil {
		return nil
	}
	return memos
}

func memoFor(memos []memo, number int) (memo, bool) {
	if i := slices.IndexFunc(memos, func(n memo) bool { return n.Number == number }); i >= 0 {
		return memos[i], true
	}
	return memo{}, false
}

// memosIn returns the memos of a status, if it is our own.
func (s *Source) memosIn(ctx context.Context, status github.Status) ([]memo, error) {
	memos := decodeMemos(status.TargetURL)
	if memos == nil {
		return nil, nil
	}
	if own, err := s.isGate(ctx, status.By); !own {
		return nil, err
	}
	return memos, nil
}

// Statuses returns the statuses on a commit in the gate's context, newest first.
// They are read once.
func (q *Inquiry) Statuses(ctx context.Context, sha string) ([]github.Status, error) {
	if _, read := q.statuses[sha]; !read {
		statuses, err := q.github.Statuses(ctx, sha)
		if err != nil {
			return nil, err
		}
		q.statuses[sha] = github.InContext(statuses, q.Context())
	}
	return q.statuses[sha], nil
}

// recall returns what our statuses on a commit remember, oldest first.
func (q *Inquiry) recall(ctx context.Context, sha string) ([]memory, error) {
	statuses, err := q.Statuses(ctx, sha)
	if err != nil {
		return nil, err
	}
	var memories []memory
	for _, status := range slices.Backward(statuses) {
		memos, err := q.memosIn(ctx, status)
		if err != nil {
			return nil, err
		}
		if memos != nil {
			memories = append(memories, memory{status.At, memos})
		}
	}
	return memories, nil
}

// datedMemo is a memo on one pull request, with the time of its status.
type datedMemo struct {
	memo
	at time.Time
}

func (q *Inquiry) memosOn(ctx context.Context, c *Case, sha string) ([]datedMemo, error) {
	memories, err := q.recall(ctx, sha)
	var memos []datedMemo
	for _, m := range memories {
		if n, found := memoFor(m.Memos, c.Number); found {
			memos = append(memos, datedMemo{n, m.At})
		}
	}
	return memos, err
}

// recallTaint finds the latest head that we judged, and inherits its lasting
// taint. Each memo inherits in turn, so one is enough.
func (q *Inquiry) recallTaint(ctx context.Context, c *Case) error {
	for _, taint := range c.witness.Taints {
		if taint.Inherited() {
			c.taint(taint.Kind, taint.Agent, taint.Source)
		}
	}
	if slices.ContainsFunc(c.Facts.Taints, gate.Taint.Lasting) {
		return nil
	}
	heads, back := c.formerHeads(), maxLookBack
	if _, found := c.agent(); found {
		// The taint that it has now may go away, so the new memo must still carry
		// over a lasting one. The previous head's memo is enough for that.
		back = 1
	}
	for _, head := range heads[:min(len(heads), 1+back)] {
		memos, err := q.memosOn(ctx, c, head.After)
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(memos, func(n datedMemo) bool { return n.Lasting }); i >= 0 {
			c.taint(gate.TaintRemembered, memos[i].Agent, "")
			return nil
		}
		// A memo from an earlier turn as the head knows nothing of the heads since.
		if len(memos) > 0 && !memos[len(memos)-1].at.Before(head.At) {
			return nil
		}
	}
	return nil
}

// formerHeads lists the head and those before it, latest first, each with the
// time since which it was the head, as far as that is known.
func (c *Case) formerHeads() []gate.Push {
	var heads []gate.Push
	if c.Timeline.Complete {
		for _, push := range slices.Backward(c.Timeline.Pushes) {
			if heads = append(heads, push); push.At.Before(c.PR.CreatedAt) {
				break
			}
		}
		return heads
	}
	var since time.Time
	for _, push := range slices.Backward(c.Timeline.Pushes) {
		if since.IsZero() {
			since = push.At
		}
		if push.Before != "" && len(heads) < 2 {
			heads = append(heads, gate.Push{After: push.Before})
		}
	}
	guesses := []gate.Push{{After: c.PR.Head, At: since}}
	for _, commit := range slices.Backward(c.Scan.Commits) {
		if commit.ID != c.head && len(guesses)+len(heads) <= maxLookBack {
			guesses = append(guesses, gate.Push{After: commit.ID.String(), At: since})
		}
	}
	return append(guesses, heads...)
}
