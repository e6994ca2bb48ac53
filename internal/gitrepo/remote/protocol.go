// Package remote reads a repository over git's protocol version 2 and HTTP,
// fetching into memory only what is asked for.
package remote

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/go-git/go-git/v5/plumbing/format/pktline"

	"github.com/taintgate/taintgate/internal/gitrepo/object"
)

// Options says where a repository is and how to reach it.
type Options struct {
	// URL is the address that `git clone` takes, over HTTP or HTTPS.
	URL string
	// Token is called for each request, and may be nil for a public repository.
	Token func(context.Context) (string, error)
	// Client does any retrying: every request can be sent again. Nil means
	// [http.DefaultClient].
	Client *http.Client
	// MaxBytes caps all downloads together. Zero means [DefaultMaxBytes].
	MaxBytes int64
}

// DefaultMaxBytes is the usual cap on downloads, which stay in memory.
const DefaultMaxBytes = 128 << 20

// client sends commands. It never asks for the server's capabilities: that
// costs a round trip, and a server that lacks one refuses the command.
type client struct {
	Options
	downloaded atomic.Int64
}

// command sends one request and passes the reply's packets to read, which
// need not consume them all.
func (c *client) command(ctx context.Context, name string, arguments []string, read func(*packets) error) error {
	request, err := c.newRequest(ctx, name, arguments)
	if err != nil {
		return err
	}
	response, err := c.Client.Do(request)
	if err != nil {
		return fmt.Errorf("reaching the git server: %w", err)
	}
	defer response.Body.Close()
	switch where := request.URL.Host + strings.TrimSuffix(request.URL.Path, "/git-upload-pack"); response.StatusCode {
	case http.StatusOK:
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound:
		return fmt.Errorf("fetching from %s: %s; check that the token may read the repository's contents", where, response.Status)
	default:
		return fmt.Errorf("fetching from %s: %s; try again", where, response.Status)
	}
	reply := &packets{in: bufio.NewReader(&meter{response.Body, c})}
	if err := read(reply); err != nil {
		return err
	}
	// Reading to the end frees the connection. A pack that was abandoned is
	// longer than this, and closing drops it.
	_, _ = io.CopyN(io.Discard, reply.in, 1<<10)
	return nil
}

func (c *client) newRequest(ctx context.Context, name string, arguments []string) (*http.Request, error) {
	var body bytes.Buffer
	lines := pktline.NewEncoder(&body)
	err := lines.Encodef("command=%s\n", name)
	body.WriteString("0001") // The delimiter, which the encoder predates.
	for _, argument := range arguments {
		err = errors.Join(err, lines.EncodeString(argument+"\n"))
	}
	if err = errors.Join(err, lines.Flush()); err != nil {
		return nil, err
	}
	request, err := c.post(ctx, "git-upload-pack", body.Bytes())
	if err == nil {
		request.Header.Set("Git-Protocol", "version=2")
	}
	return request, err
}

// post prepares a request to one of git's services.
func (c *client) post(ctx context.Context, service string, body []byte) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimSuffix(c.URL, "/")+"/"+service, bytes.NewReader(body))
	if err != nil {
		return nil, errors.New("the repository's URL is not valid") // The cause would repeat any password in it.
	}
	request.Header.Set("Content-Type", "application/x-"+service+"-request")
	request.Header.Set("Accept", "application/x-"+service+"-result")
	request.Header.Set("User-Agent", "git/2.0 (taintgate)")
	if c.Token != nil {
		token, err := c.Token(ctx)
		if err != nil {
			return nil, fmt.Errorf("getting a token for the git server: %w", err)
		}
		if token != "" {
			request.SetBasicAuth("x-access-token", token)
		}
	}
	return request, nil
}

// meter enforces the cap on downloads.
type meter struct {
	body   io.Reader
	client *client
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.body.Read(p)
	if m.client.downloaded.Add(int64(n)) > m.client.MaxBytes {
		return 0, fmt.Errorf("%w: reading the change takes more than %d bytes from the server; split it into smaller ones", object.ErrLimit, m.client.MaxBytes)
	}
	return n, err
}

// packets reads pkt-lines: https://git-scm.com/docs/gitprotocol-v2.
type packets struct {
	in      *bufio.Reader
	buffer  []byte
	pending int // bytes of the pack that are left in this packet
}

var errCutShort = errors.New("the git server's reply was cut short; try again, and check that the server allows protocol version 2 and filters")

// length starts a packet and returns its size, or [io.EOF] at the flush that
// ends the reply. It skips delimiters.
func (p *packets) length() (int, error) {
	for {
		header, err := p.take(4)
		if err != nil {
			return 0, err
		}
		switch length, err := strconv.ParseUint(string(header), 16, 16); {
		case err != nil:
			return 0, errors.New("the server's reply is not git's protocol; check the server's URL")
		case length == 0:
			return 0, io.EOF
		case length > 4:
			return int(length) - 4, nil
		}
	}
}

// next returns a whole packet, which is valid until the next call.
func (p *packets) next() ([]byte, error) {
	length, err := p.length()
	if err != nil {
		return nil, err
	}
	packet, err := p.take(length)
	if message, ok := bytes.CutPrefix(packet, []byte("ERR ")); ok && err == nil {
		return nil, refusal(message)
	}
	return packet, err
}

func (p *packets) take(n int) ([]byte, error) {
	if cap(p.buffer) < n {
		p.buffer = make([]byte, n)
	}
	_, err := io.ReadFull(p.in, p.buffer[:n])
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errCutShort
	}
	return p.buffer[:n], err
}

func refusal(message []byte) error {
	text := strings.TrimSpace(string(message))
	if _, id, ok := strings.Cut(text, "not our ref "); ok {
		return fmt.Errorf("%w: the server does not have %.40q", object.ErrMissing, id)
	}
	return fmt.Errorf("the git server refused the request: %.200q", text)
}

// Read returns the pack, which arrives on the first of three side bands. It
// takes no more than it is asked for, so that a caller can hang up early.
func (p *packets) Read(out []byte) (int, error) {
	for p.pending == 0 {
		if err := p.nextBand(); err != nil {
			return 0, err
		}
	}
	data, err := p.take(min(len(out), p.pending))
	if err != nil {
		return 0, err
	}
	p.pending -= len(data)
	return copy(out, data), nil
}

func (p *packets) nextBand() error {
	const data, progress = 1, 2
	length, err := p.length()
	if err != nil {
		return err
	}
	first, err := p.take(1)
	if err != nil {
		return err
	}
	band := first[0]
	if band == data {
		p.pending = length - 1
		return nil
	}
	message, err := p.take(length - 1)
	if err != nil || band == progress {
		return err
	}
	if band == 'E' { // An "ERR " packet, which is on no band.
		message = bytes.TrimPrefix(message, []byte("RR "))
	}
	return refusal(message)
}

// query is one fetch: what the wants reach and the haves do not.
type query struct {
	wants, haves []object.Hash
	// options narrow it. An object that is wanted by name passes any filter.
	options []string
}

const (
	noTrees   = "filter tree:0"
	noBlobs   = "filter blob:none"
	noParents = "deepen 1"
)

func (c *client) fetch(ctx context.Context, q query, read func(pack io.Reader) error) error {
	arguments := append([]string{"no-progress", "ofs-delta"}, q.options...)
	for _, id := range q.wants {
		arguments = append(arguments, "want "+id.String())
	}
	for _, id := range q.haves {
		arguments = append(arguments, "have "+id.String())
	}
	return c.command(ctx, "fetch", append(arguments, "done"), func(reply *packets) error {
		for {
			packet, err := reply.next()
			switch {
			case errors.Is(err, io.EOF):
				return errCutShort
			case err != nil:
				return err
			case string(bytes.TrimSpace(packet)) == "packfile":
				return read(reply)
			}
		}
	})
}

// Refs asks the server afresh for the refs that [object.Selected] selects.
func (c *client) Refs(ctx context.Context, prefixes []string) (refs []object.Ref, err error) {
	arguments := []string{"symrefs"}
	for _, prefix := range prefixes {
		arguments = append(arguments, "ref-prefix "+prefix)
	}
	err = c.command(ctx, "ls-refs", arguments, func(reply *packets) error {
		refs, err = readRefs(reply, prefixes)
		return err
	})
	return refs, err
}

func readRefs(reply *packets, prefixes []string) ([]object.Ref, error) {
	var refs []object.Ref
	for {
		packet, err := reply.next()
		if errors.Is(err, io.EOF) {
			return refs, nil
		}
		if err != nil {
			return nil, err
		}
		digits, rest, _ := strings.Cut(strings.TrimSuffix(string(packet), "\n"), " ")
		name, attributes, _ := strings.Cut(rest, " ")
		id, err := object.ParseHash(digits)
		if err != nil {
			return nil, fmt.Errorf("the git server listed a ref wrongly: %w", err)
		}
		_, target, _ := strings.Cut(attributes, "symref-target:")
		if target, _, _ = strings.Cut(target, " "); object.Selected(name, prefixes) {
			refs = append(refs, object.Ref{Name: name, ID: id, Target: target})
		}
	}
}
