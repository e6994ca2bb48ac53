// Package fakegithub is a GitHub for tests, on loopback. It serves real git
// repositories through real git, and the parts of the REST and GraphQL
// APIs that the gate uses, with GitHub's paging, caps and reported quirks.
//
// Where GitHub's published descriptions are installed (see [SpecsDir]), every
// request and reply is checked against them, so that the fake cannot drift
// toward the gate's own assumptions.
package fakegithub

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// Token is a workflow's token. It acts as github-actions[bot].
const Token = "workflow-token"

// Server is one GitHub instance. Its clock moves only when something happens.
type Server struct {
	URL string

	t    testing.TB
	root string
	mux  *http.ServeMux

	mu         sync.Mutex
	now        time.Time
	lastID     int64
	repos      map[string]*Repo
	emails     map[string]string
	teams      map[string][]string
	tokens     map[string]*Grant
	app        *App
	quota      int
	limit      int
	requests   []Request
	events     []Event
	intercepts []func(Request) *Fault

	enterpriseVersion string
}

// Grant is what a token may do.
type Grant struct {
	Login string
	// WriteContents lets the token push, and turn auto-merge off.
	WriteContents bool
	ReadTeams     bool
	// Admin lets the token read and change the repository's settings.
	Admin bool
}

// Request is one request that reached the server.
type Request struct {
	Method, Path string
	// Operation is the name of a GraphQL query.
	Operation string
	// Git is set for git's own protocol, which costs no API quota.
	Git bool
}

// String names a request well enough to match on.
func (r Request) String() string {
	return strings.TrimSpace(r.Method + " " + r.Path + " " + r.Operation)
}

// Fault is a reply to send in place of the real one.
type Fault struct {
	Status int
	Header map[string]string
	Body   string
	// Late lets the request take effect first.
	Late bool
}

// New starts a server that stops with the test.
func New(t testing.TB) *Server {
	s := &Server{
		t: t, root: t.TempDir(), mux: http.NewServeMux(),
		now: time.Date(2026, time.March, 2, 9, 0, 0, 0, time.UTC),
		// Real ids have outgrown 32 bits.
		lastID: 1 << 32,
		repos:  map[string]*Repo{}, emails: map[string]string{}, teams: map[string][]string{},
		tokens: map[string]*Grant{Token: {Login: "github-actions[bot]"}},
	}
	s.SetQuota(1_000_000)
	s.routes()
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Env returns the variables that point a client at the server.
func (s *Server) Env() map[string]string {
	return map[string]string{
		"GITHUB_SERVER_URL": s.URL, "GITHUB_API_URL": s.URL + restPrefix, "GITHUB_GRAPHQL_URL": s.URL + graphQLPath,
	}
}

func (s *Server) lock() (unlock func()) {
	s.mu.Lock()
	return s.mu.Unlock
}

// SetToken creates a token, or changes what it may do.
func (s *Server) SetToken(token string, grant Grant) {
	defer s.lock()()
	s.tokens[token] = &grant
}

// LinkEmail makes commits with an address belong to an account.
func (s *Server) LinkEmail(email, login string) {
	defer s.lock()()
	s.emails[email] = login
}

// SetTeam sets the members of the team "org/slug".
func (s *Server) SetTeam(team string, members ...string) {
	defer s.lock()()
	s.teams[team] = members
}

// SetQuota starts an hour in which the API answers that many requests.
func (s *Server) SetQuota(requests int) {
	defer s.lock()()
	s.quota, s.limit = requests, requests
}

// Advance moves the clock.
func (s *Server) Advance(d time.Duration) {
	defer s.lock()()
	s.now = s.now.Add(d)
}

// tick lets a minute pass, as between two things that people do.
func (s *Server) tick() time.Time {
	s.now = s.now.Add(time.Minute)
	return s.now
}

func (s *Server) nextID() int64 {
	s.lastID++
	return s.lastID
}

// Intercept shows f each request before it is served, until stop is called. f
// may change the server's state, and may return a fault.
func (s *Server) Intercept(f func(Request) *Fault) (stop func()) {
	defer s.lock()()
	s.intercepts = append(s.intercepts, f)
	index := len(s.intercepts) - 1
	return func() {
		defer s.lock()()
		s.intercepts[index] = nil
	}
}

// TakeRequests returns the requests since the last call.
func (s *Server) TakeRequests() []Request {
	defer s.lock()()
	requests := s.requests
	s.requests = nil
	return requests
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
	request := Request{Method: r.Method, Path: strings.TrimPrefix(r.URL.Path, restPrefix), Git: strings.Contains(r.URL.Path, ".git/")}
	if r.URL.Path == graphQLPath {
		request.Operation = operationName(body)
	}

	s.mu.Lock()
	s.requests = append(s.requests, request)
	intercepts := slices.Clone(s.intercepts)
	w.Header().Set("Date", s.now.Format(http.TimeFormat))
	s.mu.Unlock()

	serve := s.serveAPI
	if request.Git {
		serve = s.serveGit
	}
	for _, intercept := range intercepts {
		if intercept == nil {
			continue
		}
		if fault := intercept(request); fault != nil {
			if fault.Late {
				serve(httptest.NewRecorder(), r)
			}
			fault.send(w)
			return
		}
	}
	serve(w, r)
}

func (f *Fault) send(w http.ResponseWriter) {
	for name, value := range f.Header {
		w.Header().Set(name, value)
	}
	w.WriteHeader(f.Status)
	_, _ = io.WriteString(w, f.Body)
}

func (s *Server) serveAPI(w http.ResponseWriter, r *http.Request) {
	defer s.lock()()
	exhausted := s.quota == 0
	s.quota = max(0, s.quota-1)
	w.Header().Set("X-RateLimit-Limit", strconv.Itoa(s.limit))
	w.Header().Set("X-RateLimit-Remaining", strconv.Itoa(s.quota))
	w.Header().Set("X-RateLimit-Reset", strconv.FormatInt(s.now.Add(time.Hour).Unix(), 10))
	if exhausted {
		refuse(http.StatusForbidden, "API rate limit exceeded").send(w)
		return
	}
	s.mux.ServeHTTP(w, r)
}
