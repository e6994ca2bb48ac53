package remote

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/pktline"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/sideband"

	"github.com/taintgate/taintgate/internal/gitrepo/object"
)

// delimiter parts the sections of a message. go-git's pkt-lines predate it.
const delimiter = "0001"

var errCutShort = errors.New("the git server's reply was cut short; try again, " +
	"and check that the server allows protocol version 2 and filters")

// replyBody makes the end of a reply's bytes an error. Only a flush packet ends
// a reply, but go-git would take a dropped connection for one too.
type replyBody struct {
	*bufio.Reader
	failure error
}

func (b *replyBody) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errCutShort
	}
	b.failure = err
	return n, err
}

// packets reads pkt-lines: https://git-scm.com/docs/gitprotocol-v2.
type packets struct {
	body  *replyBody
	lines *pktline.Scanner
	bands *sideband.Demuxer
}

func newPackets(r io.Reader) *packets {
	body := &replyBody{Reader: bufio.NewReader(r)}
	return &packets{body, pktline.NewScanner(body), sideband.NewDemuxer(sideband.Sideband64k, body)}
}

// next returns a line without its newline, or [io.EOF] at the flush that ends
// the reply. It skips a delimiter.
func (p *packets) next() (string, error) {
	// If peeking fails, scanning meets the same failure.
	if header, _ := p.body.Peek(len(delimiter)); string(header) == delimiter {
		_, _ = p.body.Discard(len(header)) // They are in the buffer.
	}
	if !p.lines.Scan() {
		return "", p.explain(p.lines.Err())
	}
	if len(p.lines.Bytes()) == 0 {
		return "", io.EOF
	}
	return strings.TrimSuffix(string(p.lines.Bytes()), "\n"), nil
}

// Read returns the pack, which arrives on the first of three side bands.
func (p *packets) Read(out []byte) (int, error) {
	n, err := p.bands.Read(out)
	return n, p.explain(err)
}

// start returns a reader of the pack's first n bytes, for a caller that then
// hangs up. Read would download all of their packet, which is up to 64 KiB.
func (p *packets) start(n int) io.Reader {
	const digits, header = 4, 5
	if peeked, err := p.body.Peek(header + n); err == nil && sideband.Channel(peeked[digits]) == sideband.PackData {
		if length, err := strconv.ParseUint(string(peeked[:digits]), 16, 16); err == nil && int(length) >= len(peeked) {
			return bytes.NewReader(peeked[header:])
		}
	}
	return p
}

// explain rewords go-git's errors, which quote the server at any length.
func (p *packets) explain(err error) error {
	switch {
	case err == nil || errors.Is(err, io.EOF) || errors.Is(err, p.body.failure):
		return err
	case errors.Is(err, pktline.ErrInvalidPktLen):
		return errors.New("the server's reply is not git's protocol; check the server's URL")
	}
	text := strings.TrimSpace(strings.TrimPrefix(err.Error(), "unexpected error: "))
	if _, id, ok := strings.Cut(text, "not our ref "); ok {
		return fmt.Errorf("%w: the server does not have %.40q", object.ErrMissing, id)
	}
	return fmt.Errorf("the git server refused the request: %.200q", text)
}
