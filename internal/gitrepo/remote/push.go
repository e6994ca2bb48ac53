package remote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/format/pktline"
	"github.com/go-git/go-git/v5/plumbing/storer"

	"github.com/taintgate/taintgate/internal/gitrepo/object"
)

// The ways in which a server turns a push down.
var (
	ErrReadOnly = errors.New("the token may not write to the repository")
	// ErrRejected is a ref that was not moved, most often because another
	// writer moved it first.
	ErrRejected = errors.New("the git server rejected the push")
)

// Update moves a ref, if it still is at Old. The zero Old creates it.
type Update struct {
	Ref      string
	Old, New object.Hash
	// Objects are all that New needs and the server lacks.
	Objects map[object.Hash]object.Object
}

// Push makes one update: https://git-scm.com/docs/gitprotocol-pack. It does not
// ask for the server's refs, of which there may be a great many.
func (c *client) Push(ctx context.Context, update Update) error {
	var body bytes.Buffer
	command := fmt.Sprintf("%s %s %s\x00report-status", update.Old, update.New, update.Ref)
	if err := pktline.NewEncoder(&body).EncodeString(command, pktline.FlushString); err != nil {
		return err
	}
	var ids []plumbing.Hash
	for id := range update.Objects {
		ids = append(ids, plumbing.Hash(id))
	}
	if _, err := packfile.NewEncoder(&body, packSource{objects: update.Objects}, false).Encode(ids, 0); err != nil {
		return err
	}
	return c.receivePack(ctx, body.Bytes(), func(reply *packets) error { return readReport(reply, update.Ref) })
}

// MayPush returns [ErrReadOnly] unless the token may push. Like git, it finds
// out with a push of nothing.
func (c *client) MayPush(ctx context.Context) error {
	return c.receivePack(ctx, pktline.FlushPkt, func(*packets) error { return nil })
}

func (c *client) receivePack(ctx context.Context, body []byte, read func(*packets) error) error {
	response, address, err := c.post(ctx, "git-receive-pack", body)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusOK:
		const longestReport = 1 << 20
		return read(newPackets(io.LimitReader(response.Body, longestReport)))
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound:
		return ErrReadOnly
	}
	return fmt.Errorf("pushing to %s: %s; try again", address.Host, response.Status)
}

// readReport succeeds only if the server says that it moved the ref.
func readReport(reply *packets, ref string) error {
	for {
		line, err := reply.next()
		if errors.Is(err, io.EOF) {
			return errors.New("the git server did not say what became of the push; try again")
		}
		if err != nil {
			return err
		}
		line = strings.TrimSpace(line)
		if line == "ok "+ref {
			return nil
		}
		if reason, refused := strings.CutPrefix(line, "ng "+ref+" "); refused {
			return fmt.Errorf("%w: %.200q", ErrRejected, reason)
		}
		if reason, ok := strings.CutPrefix(line, "unpack "); ok && reason != "ok" {
			return fmt.Errorf("the git server could not store the push: %.200q", reason)
		}
	}
}

// packSource offers objects to go-git's pack encoder. With no delta window, that
// calls no other method of the storer.
type packSource struct {
	storer.EncodedObjectStorer
	objects map[object.Hash]object.Object
}

func (s packSource) EncodedObject(_ object.Kind, id plumbing.Hash) (plumbing.EncodedObject, error) {
	o, encoded := s.objects[object.Hash(id)], new(plumbing.MemoryObject)
	encoded.SetType(o.Kind)
	_, err := encoded.Write(o.Data)
	return encoded, err
}
