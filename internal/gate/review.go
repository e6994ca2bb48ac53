package gate

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// Stance is the position that a review takes. A review that only comments takes
// none, and is no fact.
type Stance int

// The stances.
const (
	// StanceUnknown belongs to a dismissed review whose past is not on record.
	StanceUnknown Stance = iota
	Approve
	RequestChanges
)

// Review is one review, or one approval comment.
type Review struct {
	ID     int64
	By     Account
	At     time.Time
	Stance Stance
	// Commit is the commit that the review names today, which is not always the
	// one that was read: see [Timeline.HeadsRead].
	Commit string
	// Comment is set for a "/taintgate approve" comment.
	Comment bool
	// Flaw says why a comment cannot be taken as its author's word.
	Flaw string

	Dismissed   bool
	DismissedBy Account

	Coverage Coverage
}

// Coverage says how what a reviewer read relates to the head.
type Coverage struct {
	// Covers is set if the head is that change, possibly on a newer base.
	Covers bool
	// Read is the commit that was read, or empty if history cannot tell. Base is
	// the merge base that it was shown against.
	Read, Base string
	// Changed lists the files that differ from what was read.
	Changed []string
}

// LatestReviews returns each account's latest sound review, oldest first. Only these
// can open or block the gate, so only these need access and coverage filled in.
func LatestReviews(reviews []Review) []*Review {
	var latest []*Review
	for _, review := range chronological(reviews) {
		if review.Flaw != "" {
			continue
		}
		latest = slices.DeleteFunc(latest, func(earlier *Review) bool {
			return earlier.By.Key() == review.By.Key()
		})
		latest = append(latest, review)
	}
	return latest
}

// chronological sorts by time. The server's clock counts whole seconds, so a
// tie puts comments first, and a review can always take a comment back.
func chronological(reviews []Review) []*Review {
	sorted := make([]*Review, len(reviews))
	for i := range reviews {
		sorted[i] = &reviews[i]
	}
	rank := func(r *Review) int {
		if r.Comment {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(sorted, func(a, b *Review) int {
		return cmp.Or(a.At.Compare(b.At), rank(a)-rank(b))
	})
	return sorted
}

// Comment is a comment on a pull request's conversation.
type Comment struct {
	ID     int64
	By     Account
	At     time.Time
	Body   string
	Edited bool
	// ViaApp is set if an app posted the comment in the account's name.
	ViaApp bool
}

// Approval reads a comment as "/taintgate approve SHA", which must be its first
// line. A comment that tries and falls short comes back with a Flaw, so that
// its author can be told why.
func (c Comment) Approval() (Review, bool) {
	line, _, _ := strings.Cut(strings.TrimLeft(c.Body, "\r\n"), "\n")
	words := strings.Fields(strings.ToLower(line))
	if len(words) < 2 || words[0] != "/taintgate" || words[1] != "approve" {
		return Review{}, false
	}
	review := Review{ID: c.ID, By: c.By, At: c.At, Stance: Approve, Comment: true}
	switch {
	case c.Edited:
		review.Flaw = "the comment was edited, which anyone with write access can do; post a new one"
	case c.ViaApp:
		review.Flaw = "the comment was posted through an app"
	case len(words) != 3 || len(words[2]) != 40 || strings.Trim(words[2], "0123456789abcdef") != "":
		review.Flaw = "the comment must end with all 40 digits of the commit"
	default:
		review.Commit = words[2]
	}
	return review, true
}
