package app

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/taintgate/taintgate/internal/app/queue"
	"github.com/taintgate/taintgate/internal/app/store"
	"github.com/taintgate/taintgate/internal/testkit/dbtest"
)

// door is a server's routes on loopback, over a queue that runs no work.
type door struct {
	*server
	t    *testing.T
	site *httptest.Server
}

func openDoor(t *testing.T, adjust func(*server)) door {
	t.Helper()
	s := &server{
		settings: settings{secret: []byte("secret")}, log: slog.New(slog.DiscardHandler), installations: &installations{},
		lobby: newLobby(lobbySize), bodies: bodies{limit: bodyMemory / pageSize},
	}
	s.intake.write, s.health.probe = s.write, s.probe
	var err error
	if s.db, err = store.Open(t.Context(), dbtest.SQLite(t)); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.db.Close() })
	if s.queue, err = queue.New(s.db, queue.Config{Lanes: map[string]int{eventLane: 1}, Log: s.log}); err != nil {
		t.Fatal(err)
	}
	s.metrics = newMetrics(s.queue, nil)
	adjust(s)
	site := httptest.NewUnstartedServer(nil)
	site.Config = s.web()
	// No timeout may do the work of a limit.
	site.Config.ReadHeaderTimeout, site.Config.ReadTimeout = 0, 0
	site.Start()
	t.Cleanup(site.Close)
	return door{s, t, site}
}

// ask returns 0 if there was no answer.
func (d door) ask(method, path string, body io.Reader, header http.Header) int {
	request, err := http.NewRequestWithContext(d.t.Context(), method, d.site.URL+path, body)
	if err != nil {
		d.t.Error(err)
		return 0
	}
	request.Header, request.Close = header, true
	response, err := d.site.Client().Do(request)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

func (d door) deliver(padding int, chunked bool) int {
	text := fmt.Appendf(nil, `{"action": "opened", "installation": {"id": 1}, "repository": {"id": 1, "full_name": "a/b"},
		"pull_request": {"number": 1}, "padding": %q}`, strings.Repeat("x", padding))
	mac := hmac.New(sha256.New, d.secret)
	mac.Write(text)
	var body io.Reader = bytes.NewReader(text)
	if chunked {
		body = io.MultiReader(body)
	}
	header := http.Header{"X-Github-Event": {"pull_request"}, "X-Hub-Signature-256": {fmt.Sprintf("sha256=%x", mac.Sum(nil))}}
	return d.ask(http.MethodPost, "/webhook", body, header)
}

// stall opens a connection, sends text and then nothing.
func (d door) stall(text string) net.Conn {
	conn, err := new(net.Dialer).DialContext(d.t.Context(), "tcp", d.site.Listener.Addr().String())
	if err != nil {
		d.t.Fatal(err)
	}
	d.t.Cleanup(func() { conn.Close() })
	if _, err := io.WriteString(conn, text); err != nil {
		d.t.Fatal(err)
	}
	return conn
}

// stallBody returns once the server waits for the first byte of a large body.
func (d door) stallBody() net.Conn {
	conn := d.stall(fmt.Sprintf("POST /webhook HTTP/1.1\r\nHost: x\r\nExpect: 100-continue\r\n"+
		"X-Hub-Signature-256: sha256=%064d\r\nContent-Length: %d\r\n\r\n", 0, maxBody))
	if _, err := io.ReadFull(conn, make([]byte, len("HTTP/1.1 100 Continue\r\n\r\n"))); err != nil {
		d.t.Fatal(err)
	}
	return conn
}

// lastWords returns what the server sends before it hangs up.
func (d door) lastWords(conn net.Conn) string {
	d.t.Helper()
	_ = conn.SetReadDeadline(time.Now().Add(time.Minute)) // It only ends a test that has failed.
	text, err := io.ReadAll(conn)
	if err != nil {
		d.t.Fatalf("the server did not hang up: %v", err)
	}
	return string(text)
}

func TestHealthFailsAndRecoversWithDeliveries(t *testing.T) {
	const full = `CREATE TRIGGER full BEFORE INSERT ON river_job BEGIN SELECT RAISE(FAIL, 'database or disk is full'); END`
	for name, fault := range map[string]struct{ begin, end string }{
		"read-only":         {`PRAGMA query_only = ON`, `PRAGMA query_only = OFF`},
		"no room for a job": {full, `DROP TRIGGER full`},
	} {
		t.Run(name, func(t *testing.T) {
			d := openDoor(t, func(*server) {})
			after := func(statement string, health, delivery int) {
				if _, err := d.db.ExecContext(t.Context(), statement); err != nil {
					t.Fatal(err)
				}
				if got := d.ask(http.MethodGet, "/healthz", nil, nil); got != health {
					t.Errorf("after %s, /healthz answered %d", statement, got)
				}
				if got := d.deliver(0, false); got != delivery {
					t.Errorf("after %s, a delivery got %d", statement, got)
				}
			}
			after(fault.begin, http.StatusServiceUnavailable, http.StatusServiceUnavailable)
			after(fault.end, http.StatusOK, http.StatusAccepted)
			if pending, _, err := d.queue.Backlog(t.Context()); pending != 1 || err != nil {
				t.Errorf("one delivery and the probes left %d tasks: %v", pending, err)
			}
		})
	}
}

func TestHealthReusesAnAnswerUntilADeliveryFails(t *testing.T) {
	probes := 0
	d := openDoor(t, func(s *server) {
		s.health.rest, s.health.probe = time.Hour, func() error { probes++; return nil }
		s.intake.write = func([]news) error { return errors.New("full") }
	})
	for want := 1; want <= 2; want++ {
		if err := errors.Join(d.health.check(), d.health.check()); err != nil || probes != want {
			t.Errorf("%d probes, want %d: %v", probes, want, err)
		}
		d.deliver(0, false)
	}
}

func TestStalledBodiesGiveWayToSignedDeliveries(t *testing.T) {
	const limit = 8
	d := openDoor(t, func(s *server) { s.bodies.limit = limit })
	var stalled []net.Conn
	for range 3 * limit {
		stalled = append(stalled, d.stallBody())
	}
	// Each holds a page, so all but the newest must have lost theirs.
	for i, conn := range stalled[:2*limit] {
		if answer := d.lastWords(conn); !strings.Contains(answer, "503") {
			t.Errorf("stalled body %d got %q", i, answer)
		}
	}
	for _, chunked := range []bool{false, true} {
		if got := d.deliver((limit-1)*pageSize, chunked); got != http.StatusAccepted {
			t.Errorf("chunked %v: a signed delivery got %d", chunked, got)
		}
	}
}

func TestCrowdedBodiesAllEndWholeOrRefusedAndFreeTheirPages(t *testing.T) {
	b := bodies{limit: 8}
	var senders sync.WaitGroup
	for i := range 200 {
		senders.Go(func() {
			sent := bytes.Repeat([]byte{byte(i)}, i*pageSize/20)
			got, err := b.read(bytes.NewReader(sent), func() {}, func() error { return nil })
			tooLarge := len(sent) > b.limit*pageSize
			if !errors.Is(err, errCrowdedOut) && (tooLarge || !bytes.Equal(got, sent)) {
				t.Errorf("sent %d bytes, got %d: %v", len(sent), len(got), err)
			}
		})
	}
	senders.Wait()
	if b.used != 0 || b.arriving.Len() != 0 {
		t.Errorf("%d pages and %d bodies are left", b.used, b.arriving.Len())
	}
}

func TestIdleConnectionsGiveWayToSignedDeliveries(t *testing.T) {
	const limit = 4
	storing, resume := make(chan struct{}, 2), make(chan struct{})
	d := openDoor(t, func(s *server) {
		s.lobby.limit = limit
		s.intake.write = func([]news) error { storing <- struct{}{}; <-resume; return nil }
	})
	underWay := make(chan int)
	go func() { underWay <- d.deliver(0, false) }()
	<-storing
	var idle []net.Conn
	for range 3 * limit {
		idle = append(idle, d.stall(""))
	}
	for _, conn := range idle[:2*limit] {
		d.lastWords(conn)
	}
	close(resume)
	if before, after := <-underWay, d.deliver(0, false); before != http.StatusAccepted || after != http.StatusAccepted {
		t.Errorf("the delivery under way got %d, and a new one %d", before, after)
	}
}
