package object

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Signature is whoever a commit claims as its author or committer. Nothing
// verifies it, and a part that is damaged is left empty.
type Signature struct {
	Name, Email string
	When        time.Time
}

// Commit is a decoded commit object.
type Commit struct {
	ID, Tree          Hash
	Parents           []Hash
	Author, Committer Signature
	Message           string
}

// ParseCommit decodes a commit. Like git, it takes as parents only the lines
// that directly follow the tree.
func ParseCommit(id Hash, data []byte) (Commit, error) {
	top, message, _ := bytes.Cut(data, []byte("\n\n"))
	c := Commit{ID: id, Message: string(message)}
	line, headers, _ := strings.Cut(string(top), "\n")
	digits, ok := strings.CutPrefix(line, "tree ")
	var err error
	if c.Tree, err = ParseHash(digits); !ok || err != nil {
		return Commit{}, fmt.Errorf("%w: commit %s names no tree", ErrMalformed, id)
	}
	for strings.HasPrefix(headers, "parent ") {
		line, headers, _ = strings.Cut(headers[len("parent "):], "\n")
		parent, err := ParseHash(line)
		if err != nil {
			return Commit{}, fmt.Errorf("%w: commit %s has a damaged parent line", ErrMalformed, id)
		}
		c.Parents = append(c.Parents, parent)
	}
	var author, committer string
	for line := range strings.SplitSeq(headers, "\n") {
		switch key, value, _ := strings.Cut(line, " "); {
		case key == "author" && author == "":
			author = value
		case key == "committer" && committer == "":
			committer = value
		case key == "author" && value != author, key == "committer" && value != committer:
			// Tools disagree on which line counts, so either could hide a mark.
			return Commit{}, fmt.Errorf("%w: commit %s has two %s lines", ErrMalformed, id, key)
		}
	}
	c.Author, c.Committer = parseSignature(author), parseSignature(committer)
	return c, nil
}

func parseSignature(text string) Signature {
	name, rest, _ := strings.Cut(text, "<")
	email, _, _ := strings.Cut(rest, ">")
	// Copies, so that a commit does not keep all its headers alive.
	s := Signature{Name: strings.Clone(strings.TrimSpace(name)), Email: strings.Clone(email)}
	stamp, zone, _ := strings.Cut(strings.TrimSpace(rest[strings.LastIndexByte(rest, '>')+1:]), " ")
	const year9999 = 253370764800 // Later times cannot be written as JSON.
	seconds, err := strconv.ParseInt(stamp, 10, 64)
	if err != nil || seconds < 0 || seconds > year9999 {
		return s
	}
	s.When = time.Unix(seconds, 0).UTC()
	if hhmm, err := strconv.Atoi(zone); err == nil && hhmm != 0 && max(hhmm, -hhmm) < 2300 {
		s.When = s.When.In(time.FixedZone("", (hhmm/100*60+hhmm%100)*60))
	}
	return s
}

// Encode returns the commit's object, leaving out its ID.
func (c Commit) Encode() []byte {
	data := fmt.Appendf(nil, "tree %s\n", c.Tree)
	for _, parent := range c.Parents {
		data = fmt.Appendf(data, "parent %s\n", parent)
	}
	return fmt.Appendf(data, "author %s\ncommitter %s\n\n%s", c.Author.encode(), c.Committer.encode(), c.Message)
}

func (s Signature) encode() string {
	clean := strings.NewReplacer("<", "", ">", "", "\n", "").Replace
	return fmt.Sprintf("%s <%s> %d %s", clean(s.Name), clean(s.Email), max(0, s.When.Unix()), s.When.Format("-0700"))
}

// TagTarget returns the object that an annotated tag points at.
func TagTarget(id Hash, data []byte) (Hash, error) {
	line, _, _ := bytes.Cut(data, []byte("\n"))
	digits, ok := bytes.CutPrefix(line, []byte("object "))
	target, err := ParseHash(digits)
	if !ok || err != nil {
		return Hash{}, fmt.Errorf("%w: tag %s names no object", ErrMalformed, id)
	}
	return target, nil
}
