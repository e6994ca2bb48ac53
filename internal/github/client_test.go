package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/taintgate/taintgate/internal/gate"
)

func TestEndpointsStayOnOneInstance(t *testing.T) {
	public := Endpoints{"https://api.github.com", "https://api.github.com/graphql", "https://github.com"}
	server := Endpoints{"https://git.example/api/v3", "https://git.example/api/graphql", "https://git.example"}
	tenant := Endpoints{"https://api.acme.ghe.com", "https://api.acme.ghe.com/graphql", "https://acme.ghe.com"}
	for _, c := range []struct {
		name, value string
		want        Endpoints
	}{
		{"", "", public},
		{"GITHUB_API_URL", public.API, public},
		{"GITHUB_SERVER_URL", server.Server + "/", server},
		{"GITHUB_API_URL", server.API, server},
		{"GITHUB_SERVER_URL", tenant.Server, tenant},
		{"GITHUB_API_URL", tenant.API, tenant},
	} {
		got, err := EndpointsFromEnv(func(name string) string { return map[string]string{c.name: c.value}[name] })
		if got != c.want || err != nil {
			t.Errorf("%s=%s: got %v, %v; want %v", c.name, c.value, got, err, c.want)
		}
	}
}

// clientOf returns a client of the handler, and the pauses that it would make.
func clientOf(t *testing.T, handler http.HandlerFunc) (*Client, *[]time.Duration) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	client, err := NewClient(Endpoints{server.URL, server.URL + "/graphql", server.URL}, "acme/meadow", StaticToken("secret"), 90*time.Second)
	if err != nil {
		t.Fatal(err)
	}
	pauses := new([]time.Duration)
	client.retry.sleep = func(_ context.Context, d time.Duration) error { *pauses = append(*pauses, d); return nil }
	return client, pauses
}

func TestClientWaitsAsLongAsGitHubAsksWithinItsPatience(t *testing.T) {
	now := time.Date(2026, time.March, 2, 9, 0, 0, 0, time.UTC)
	for name, c := range map[string]struct {
		status  int
		header  map[string]string
		body    string
		pauses  []time.Duration
		limited bool
	}{
		"retry-after":          {403, map[string]string{"Retry-After": "40"}, "", []time.Duration{40 * time.Second, 40 * time.Second}, true},
		"a reset, by its time": {403, map[string]string{"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": fmt.Sprint(now.Unix() + 50)}, "", []time.Duration{50 * time.Second}, true},
		"a bare secondary one": {403, nil, `{"message": "You have exceeded a secondary rate limit"}`, []time.Duration{time.Minute}, true},
		"an hour":              {429, map[string]string{"Retry-After": "3600"}, "", nil, true},
		"a lack of permission": {403, nil, `{"message": "Resource not accessible"}`, nil, false},
		"a server's fault":     {503, nil, "", backoff[:], false},
	} {
		client, pauses := clientOf(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Date", now.Format(http.TimeFormat))
			for name, value := range c.header {
				w.Header().Set(name, value)
			}
			w.WriteHeader(c.status)
			fmt.Fprint(w, c.body)
		})
		_, err := client.Reviews(t.Context(), 1)
		if err == nil || errors.Is(err, ErrRateLimited) != c.limited || !slices.Equal(*pauses, c.pauses) {
			t.Errorf("%s: paused %v, then %v", name, *pauses, err)
		}
	}
}

func TestGraphQLRateLimitIsWaitedOutThoughItsStatusIs200(t *testing.T) {
	replies := []string{`{"errors": [{"type": "RATE_LIMITED", "message": "API rate limit exceeded"}]}`, `{"data": {"viewer": {"login": "dana"}}}`}
	client, pauses := clientOf(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "7")
		// The second reply is longer than what is read to look for a limit.
		fmt.Fprintf(w, "%*s", 100_000*(2-len(replies)), replies[0])
		replies = replies[1:]
	})
	own, err := client.IsSelf(t.Context(), gate.Account{Login: "dana"})
	if err != nil || !own || !slices.Equal(*pauses, []time.Duration{7 * time.Second}) {
		t.Errorf("paused %v, then %v, %v", *pauses, own, err)
	}
}

func TestQuotaThatResetsLaterDoesNotStopTheNextRequest(t *testing.T) {
	client, _ := clientOf(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-RateLimit-Limit", "1000")
		w.Header().Set("X-RateLimit-Remaining", "900")
		w.Header().Set("X-RateLimit-Reset", fmt.Sprint(time.Now().Add(time.Hour).Unix()))
		fmt.Fprint(w, "[]")
	})
	for range 2 {
		_, err := client.Reviews(t.Context(), 1)
		if remaining, limit := client.Quota(); err != nil || remaining != 900 || limit != 1000 {
			t.Fatalf("%d of %d are left, after %v", remaining, limit, err)
		}
	}
}

func TestTokenDoesNotFollowARedirectElsewhere(t *testing.T) {
	var sent []string
	elsewhere := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sent = append(sent, r.Header.Get("Authorization"))
		fmt.Fprint(w, "[]")
	}))
	defer elsewhere.Close()
	client, _ := clientOf(t, func(w http.ResponseWriter, r *http.Request) {
		sent = append(sent, r.Header.Get("Authorization"))
		http.Redirect(w, r, elsewhere.URL, http.StatusMovedPermanently)
	})
	if _, err := client.Reviews(t.Context(), 1); err != nil || !slices.Equal(sent, []string{"Bearer secret", ""}) {
		t.Errorf("sent %q, then %v", sent, err)
	}
}

func TestNewCommentIsNotPostedTwice(t *testing.T) {
	posts := 0
	client, _ := clientOf(t, func(w http.ResponseWriter, _ *http.Request) { posts++; w.WriteHeader(http.StatusBadGateway) })
	if err := client.PutComment(t.Context(), 1, 0, "text"); err == nil || posts != 1 {
		t.Errorf("posted %d times, then %v", posts, err)
	}
}
