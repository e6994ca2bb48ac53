package scenario

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/taintgate/taintgate/internal/app/store"
	"github.com/taintgate/taintgate/internal/cli"
	"github.com/taintgate/taintgate/internal/testkit/dbtest"
	"github.com/taintgate/taintgate/internal/testkit/fakegithub"
	"github.com/taintgate/taintgate/internal/testkit/suite"
)

// hosted plays GitHub's webhooks to `taintgate serve`.
type hosted struct {
	w   *world
	env map[string]string
	url string
	log *transcript
	// stop returns once the server has.
	stop func()
}

// transcript is a log that can be read while it is written.
type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (l *transcript) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *transcript) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

// configure installs the App, and returns a server that has not started.
func configure(w *world, database string) *hosted {
	key := filepath.Join(w.t.TempDir(), "key.pem")
	if err := os.WriteFile(key, w.hub.InstallApp(fakegithub.Grant{}).Key, 0o600); err != nil {
		w.t.Fatal(err)
	}
	env := map[string]string{
		"TAINTGATE_LISTEN": "127.0.0.1:0", "TAINTGATE_APP_ID": strconv.Itoa(fakegithub.AppID), "TAINTGATE_PRIVATE_KEY_FILE": key,
		"TAINTGATE_WEBHOOK_SECRET": fakegithub.WebhookSecret, "TAINTGATE_DATABASE": database, "TAINTGATE_SWEEP_INTERVAL": "0",
	}
	maps.Copy(env, w.hub.Env())
	return &hosted{w: w, env: env}
}

func newHosted(w *world, database string) *hosted {
	h := configure(w, database)
	premigrate(w.t, database)
	h.start()
	return h
}

// migrated holds the bytes of an empty SQLite database with the current schema.
var migrated struct {
	sync.Mutex
	data []byte
}

// premigrate spares a server the migration of a new SQLite file, which costs more
// than most scenarios do. It leaves PostgreSQL, and a file that exists, alone.
func premigrate(t testing.TB, database string) {
	t.Helper()
	if _, err := os.Stat(database); err == nil || !filepath.IsAbs(database) {
		return
	}
	migrated.Lock()
	defer migrated.Unlock()
	if migrated.data != nil {
		if err := os.WriteFile(database, migrated.data, 0o600); err != nil {
			t.Fatal(err)
		}
		return
	}
	db, err := store.Open(t.Context(), database)
	if err == nil {
		err = db.Close()
	}
	if err == nil {
		migrated.data, err = os.ReadFile(database)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// playHosted runs a scenario that only the App has, on each database.
func playHosted(t *testing.T, scenario func(*world, *hosted)) {
	suite.Sample(t, shortShare)
	dbtest.Each(t, func(t *testing.T, database string) {
		w := newWorld(t)
		app := newHosted(w, database)
		w.door = app
		scenario(w, app)
	})
}

// start runs the server inside the test's process.
func (h *hosted) start() {
	ctx, cancel := context.WithCancel(context.Background())
	log, exit := new(transcript), make(chan int, 1)
	go func() {
		exit <- cli.Main(ctx, []string{"serve"}, cli.Env{Stdout: log, Stderr: log, Getenv: func(name string) string { return h.env[name] }})
	}()
	h.started(log, func() {
		if cancel(); <-exit != cli.ExitOK {
			h.w.t.Error("the server did not stop cleanly")
		}
	})
}

var listening = regexp.MustCompile(`(?s)"address":"([^"]+)".*GitHub knows the App|^taintgate: `)

// started waits until a server listens.
func (h *hosted) started(log *transcript, stop func()) {
	h.log, h.stop = log, sync.OnceFunc(stop)
	h.w.t.Cleanup(func() {
		if h.w.t.Failed() {
			h.w.t.Logf("the server's log:\n%s", log)
		}
	})
	h.w.t.Cleanup(h.stop)
	h.w.eventually("the server listens", func() bool { return listening.MatchString(log.String()) })
	if h.url = "http://" + listening.FindStringSubmatch(log.String())[1]; h.url == "http://" {
		h.w.t.Fatal("the server did not start")
	}
}

// eventually waits for something that must happen. Its limit only ends a hang.
func (w *world) eventually(what string, done func() bool) {
	w.t.Helper()
	for began := time.Now(); !done(); time.Sleep(min(5*time.Millisecond+time.Since(began)/10, 250*time.Millisecond)) {
		if time.Since(began) > 4*time.Minute {
			w.t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func (h *hosted) login() string { return fakegithub.AppLogin }

func (h *hosted) allow(grant fakegithub.Grant) { h.w.hub.InstallApp(grant) }

func (h *hosted) shown(sha string) (plain, markdown map[string]string) {
	runs := h.w.repo.CheckRuns(sha)
	output := runs[len(runs)-1].Output
	plain = map[string]string{"log": h.log.String(), "check run's title": output.Title}
	for i, annotation := range output.Annotations {
		plain[fmt.Sprint("annotation ", i)] = annotation.Title + "\n" + annotation.Message
	}
	return plain, map[string]string{"check run": output.Summary}
}

func (h *hosted) sweep() { h.deliver([]fakegithub.Event{fakegithub.Installed()}) }

func (h *hosted) deliver(events []fakegithub.Event) {
	h.w.t.Helper()
	h.send(events...)
	h.settle()
}

// send delivers events without waiting for the work.
func (h *hosted) send(events ...fakegithub.Event) {
	h.w.t.Helper()
	for _, event := range events {
		if status := h.post(event); status/100 != 2 {
			h.w.t.Fatalf("%s was answered with %d", event.Name, status)
		}
	}
}

func (h *hosted) settle() {
	h.w.t.Helper()
	h.w.eventually("the server is idle", func() bool { return h.metric("taintgate_tasks_pending") == 0 })
}

func sign(secret string, body []byte) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(body)
	return fmt.Sprintf("sha256=%x", mac.Sum(nil))
}

// post returns the status of the answer, or 0 if there was none.
func (h *hosted) post(event fakegithub.Event) int {
	return h.postSigned(event.Name, sign(fakegithub.WebhookSecret, event.Payload), bytes.NewReader(event.Payload))
}

func (h *hosted) postSigned(event, signature string, body io.Reader) int {
	request, _ := http.NewRequest(http.MethodPost, h.url+"/webhook", body)
	request.Header = http.Header{"X-Github-Event": {event}, "X-Hub-Signature-256": {signature}, "Content-Type": {"application/json"}}
	status, _ := exchange(request)
	return status
}

func (h *hosted) get(path string) (status int, body string) {
	request, _ := http.NewRequest(http.MethodGet, h.url+path, nil)
	return exchange(request)
}

var sender = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 32}}

func exchange(request *http.Request) (status int, body string) {
	response, err := sender.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	data, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(data)
}

// metric returns the sum of a metric's samples whose line starts with the text.
func (h *hosted) metric(start string) (sum float64) {
	h.w.t.Helper()
	status, page := h.get("/metrics")
	if status != http.StatusOK {
		h.w.t.Fatalf("/metrics answered %d: %s", status, page)
	}
	for _, match := range regexp.MustCompile(`(?m)^`+regexp.QuoteMeta(start)+`\S* (\S+)$`).FindAllStringSubmatch(page, -1) {
		value, _ := strconv.ParseFloat(match[1], 64)
		sum += value
	}
	return sum
}
