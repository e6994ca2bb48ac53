package github

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"
)

// ErrRateLimited means that GitHub wants a longer pause than the client may
// make. The error that wraps it is a [*RateLimitError].
var ErrRateLimited = errors.New("GitHub's rate limit is used up")

// RateLimitError says how long GitHub wants the client to stay away.
type RateLimitError struct{ Wait time.Duration }

func (e *RateLimitError) Error() string { return fmt.Sprintf("%v for %s", ErrRateLimited, e.Wait) }
func (e *RateLimitError) Unwrap() error { return ErrRateLimited }

// authorizer adds the token, and only for GitHub's own addresses: a redirect
// passes through here too.
type authorizer struct {
	next      http.RoundTripper
	endpoints Endpoints
	token     func(context.Context) (string, error)
}

func (a *authorizer) RoundTrip(request *http.Request) (*http.Response, error) {
	if address := request.URL.String(); address != a.endpoints.GraphQL && !strings.HasPrefix(address, a.endpoints.API+"/") {
		return a.next.RoundTrip(request)
	}
	token, err := a.token(request.Context())
	if err != nil {
		return nil, err
	}
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+token)
	return a.next.RoundTrip(request)
}

var backoff = [...]time.Duration{100 * time.Millisecond, 400 * time.Millisecond, 1500 * time.Millisecond}

type onceKey struct{}

// once marks a request that must not be repeated after a fault, because the
// first try may have taken effect.
func once(ctx context.Context) context.Context { return context.WithValue(ctx, onceKey{}, true) }

// retrier repeats requests that met a passing fault or a short rate limit.
type retrier struct {
	next  http.RoundTripper
	sleep func(context.Context, time.Duration) error

	mu       sync.Mutex
	patience time.Duration
	seen     observation
}

// observation is what the latest replies said of the server.
type observation struct {
	now              time.Time
	remaining, limit int
}

func newRetrier(patience time.Duration) *retrier {
	return &retrier{next: http.DefaultTransport, sleep: Sleep, patience: patience, seen: observation{now: time.Now()}}
}

// Sleep waits for d, or until the context ends.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (r *retrier) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	for faults := 0; ; {
		response, err := r.next.RoundTrip(request)
		var pause time.Duration
		if err == nil {
			pause = r.observe(response)
		}
		switch {
		case pause > 0:
			response.Body.Close()
			if !r.spend(pause) {
				return nil, &RateLimitError{Wait: pause}
			}
		case err == nil && response.StatusCode < http.StatusInternalServerError,
			faults == len(backoff), ctx.Value(onceKey{}) != nil:
			return response, err
		default:
			if err == nil {
				response.Body.Close()
			}
			pause = backoff[faults]
			faults++
		}
		if err := r.sleep(ctx, pause); err != nil {
			return nil, err
		}
		if request, err = rewind(request); err != nil {
			return nil, err
		}
	}
}

func rewind(request *http.Request) (*http.Request, error) {
	if request.GetBody == nil {
		return request, nil
	}
	again := request.Clone(request.Context())
	var err error
	again.Body, err = request.GetBody()
	return again, err
}

// observe notes the server's clock and quota, and returns how long the reply
// asks the client to wait.
func (r *retrier) observe(response *http.Response) time.Duration {
	header := response.Header
	number := func(name string) (int, bool) {
		n, err := strconv.Atoi(header.Get(name))
		return n, err == nil
	}
	remaining, counted := number("X-RateLimit-Remaining")
	reset, resets := number("X-RateLimit-Reset")
	// go-github would refuse the next request by itself, where we may wait. It
	// takes a reset time with no count for a quota that is used up.
	header.Del("X-RateLimit-Remaining")
	header.Del("X-RateLimit-Reset")

	r.mu.Lock()
	if date, err := http.ParseTime(header.Get("Date")); err == nil {
		r.seen.now = date
	}
	if counted && header.Get("X-RateLimit-Resource") != "graphql" {
		r.seen.remaining = remaining
		r.seen.limit, _ = number("X-RateLimit-Limit")
	}
	now := r.seen.now
	r.mu.Unlock()

	// GraphQL reports a limit with the status 200.
	inBody := response.StatusCode == http.StatusOK && header.Get("Retry-After") != "" && mentionsRateLimit(response)
	if response.StatusCode != http.StatusForbidden && response.StatusCode != http.StatusTooManyRequests && !inBody {
		return 0
	}
	if seconds, ok := number("Retry-After"); ok {
		return max(time.Second, time.Duration(seconds)*time.Second)
	}
	if resets && counted && remaining == 0 {
		return max(time.Second, time.Unix(int64(reset), 0).Sub(now))
	}
	if response.StatusCode == http.StatusTooManyRequests || mentionsRateLimit(response) {
		return time.Minute
	}
	return 0
}

// mentionsRateLimit tells a secondary limit, which may come with no header,
// from a missing permission. It leaves the body readable.
func mentionsRateLimit(response *http.Response) bool {
	body, _ := io.ReadAll(io.LimitReader(response.Body, 64<<10))
	response.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(body), response.Body), response.Body}
	return bytes.Contains(bytes.ToLower(body), []byte("rate limit"))
}

func (r *retrier) spend(pause time.Duration) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if pause > r.patience {
		return false
	}
	r.patience -= pause
	return true
}

func (r *retrier) observed() observation {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.seen
}
