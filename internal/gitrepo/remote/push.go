package remote

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"context"
	"crypto/sha1"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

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
	Objects []object.Object
}

// Push makes one update: https://git-scm.com/docs/gitprotocol-pack. It does not
// ask for the server's refs, of which there may be a great many.
func (c *client) Push(ctx context.Context, update Update) error {
	command := fmt.Sprintf("%s %s %s\x00report-status", update.Old, update.New, update.Ref)
	body := appendPack(fmt.Appendf(nil, "%04x%s0000", len(command)+4, command), update.Objects)
	return c.receivePack(ctx, body, func(reply *packets) error { return readReport(reply, update.Ref) })
}

// MayPush returns [ErrReadOnly] unless the token may push. Like git, it finds
// out with a push of nothing.
func (c *client) MayPush(ctx context.Context) error {
	return c.receivePack(ctx, []byte("0000"), func(*packets) error { return nil })
}

func (c *client) receivePack(ctx context.Context, body []byte, read func(*packets) error) error {
	request, err := c.post(ctx, "git-receive-pack", body)
	if err != nil {
		return err
	}
	response, err := c.Client.Do(request)
	if err != nil {
		return fmt.Errorf("reaching the git server: %w", err)
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusOK:
		const longestReport = 1 << 20
		return read(&packets{in: bufio.NewReader(io.LimitReader(response.Body, longestReport))})
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound:
		return ErrReadOnly
	}
	return fmt.Errorf("pushing to %s: %s; try again", request.URL.Host, response.Status)
}

// readReport succeeds only if the server says that it moved the ref.
func readReport(reply *packets, ref string) error {
	for {
		packet, err := reply.next()
		if errors.Is(err, io.EOF) {
			return errors.New("the git server did not say what became of the push; try again")
		}
		if err != nil {
			return err
		}
		line := strings.TrimSpace(string(packet))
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

// appendPack appends a pack that holds each object whole.
func appendPack(out []byte, objects []object.Object) []byte {
	pack := bytes.NewBuffer(binary.BigEndian.AppendUint32([]byte("PACK\x00\x00\x00\x02"), uint32(len(objects))))
	deflater := zlib.NewWriter(pack)
	for _, o := range objects {
		// The kind shares a byte with the size's lowest four bits.
		header := []byte{byte(o.Kind)<<4 | byte(len(o.Data)&15)}
		if rest := uint64(len(o.Data)) >> 4; rest > 0 {
			header[0] |= 0x80
			header = binary.AppendUvarint(header, rest)
		}
		pack.Write(header)
		deflater.Reset(pack)
		// Writing to a buffer cannot fail.
		_, _ = deflater.Write(o.Data)
		_ = deflater.Close()
	}
	sum := sha1.Sum(pack.Bytes())
	return append(append(out, pack.Bytes()...), sum[:]...)
}
