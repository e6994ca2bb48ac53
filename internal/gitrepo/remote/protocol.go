// Package remote reads a repository over git's protocol version 2 and HTTP,
// fetching into memory only what is asked for.
package remote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/go-git/go-git/v5/plumbing/format/pktline"

	"net/url"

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
	var body bytes.Buffer
	lines := pktline.NewEncoder(&body)
	err := lines.Encodef("command=%s\n", name)
	body.WriteString(delimiter)
	for _, argument := range arguments {
		err = errors.Join(err, lines.EncodeString(argument+"\n"))
	}
	if err = errors.Join(err, lines.Flush()); err != nil {
		return err
	}
	response, address, err := c.post(ctx, uploadPack, body.Bytes())
	if err != nil {
		return err
	}
	defer response.Body.Close()
	switch where := address.Host + strings.TrimSuffix(address.Path, "/"+uploadPack); response.StatusCode {
	case http.StatusOK:
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound:
		return fmt.Errorf("fetching from %s: %s; check that the token may read the repository's contents", where, response.Status)
	default:
		return fmt.Errorf("fetching from %s: %s; try again", where, response.Status)
	}
	reply := newPackets(&meter{response.Body, c})
	if err := read(reply); err != nil {
		return err
	}
	// Reading to the end frees the connection. A pack that was abandoned is
	// longer than this, and closing drops it.
	_, _ = io.CopyN(io.Discard, reply.body, 1<<10)
	return nil
}

// post prepares a request to one of git's services.
const uploadPack = "git-upload-pack"

// post sends a request to one of git's services, and also returns its address.
func (c *client) post(ctx context.Context, service string, body []byte) (*http.Response, *url.URL, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimSuffix(c.URL, "/")+"/"+service, bytes.NewReader(body))
	if err != nil {
		return nil, nil, errors.New("the repository's URL is not valid") // The cause would repeat any password in it.
	}
	request.Header.Set("Content-Type", "application/x-"+service+"-request")
	request.Header.Set("Accept", "application/x-"+service+"-result")
	request.Header.Set("User-Agent", "git/2.0 (taintgate)")
	if service == uploadPack {
		request.Header.Set("Git-Protocol", "version=2")
	}
	if c.Token != nil {
		token, err := c.Token(ctx)
		if err != nil {
			return nil, nil, fmt.Errorf("getting a token for the git server: %w", err)
		}
		if token != "" {
			request.SetBasicAuth("x-access-token", token)
		}
	}
	response, err := c.Client.Do(request)
	if err != nil {
		return nil, nil, fmt.Errorf("reaching the git server: %w", err)
	}
	return response, request.URL, nil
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

func (c *client) fetch(ctx context.Context, q query, read func(pack *packets) error) error {
	arguments := append([]string{"no-progress", "ofs-delta"}, q.options...)
	for _, id := range q.wants {
		arguments = append(arguments, "want "+id.String())
	}
	for _, id := range q.haves {
		arguments = append(arguments, "have "+id.String())
	}
	return c.command(ctx, "fetch", append(arguments, "done"), func(reply *packets) error {
		for {
			line, err := reply.next()
			switch {
			case errors.Is(err, io.EOF):
				return errCutShort
			case err != nil:
				return err
			case strings.TrimSpace(line) == "packfile":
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
		line, err := reply.next()
		if errors.Is(err, io.EOF) {
			return refs, nil
		}
		if err != nil {
			return nil, err
		}
		digits, rest, _ := strings.Cut(line, " ")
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
