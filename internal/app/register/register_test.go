package register

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"html"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/taintgate/taintgate/internal/github"
	"github.com/taintgate/taintgate/internal/testkit/fakegithub"
	"github.com/taintgate/taintgate/internal/usage"
)

func options(t *testing.T) (Options, *fakegithub.App) {
	hub := fakegithub.New(t)
	endpoints, err := github.EndpointsFromEnv(func(name string) string { return hub.Env()[name] })
	if err != nil {
		t.Fatal(err)
	}
	return Options{Endpoints: endpoints, Organisation: "acme", WebhookURL: "https://gate.example", Listen: "127.0.0.1:0", Dir: t.TempDir()},
		hub.InstallApp(fakegithub.Grant{})
}

// begin returns the address that the command printed, and a way to await its end.
func begin(ctx context.Context, o Options) (address string, end func() (string, error)) {
	reader, writer := io.Pipe()
	done, rest := make(chan error, 1), make(chan []byte, 1)
	go func() { done <- Create(ctx, o, writer); writer.Close() }()
	lines := bufio.NewReader(reader)
	for err := error(nil); err == nil && !strings.Contains(address, "http"); {
		address, err = lines.ReadString('\n')
	}
	go func() { text, _ := io.ReadAll(lines); rest <- text }()
	return strings.TrimSpace(address), func() (string, error) { return string(<-rest), <-done }
}

func browse(t *testing.T, address string, want int) string {
	t.Helper()
	response, err := http.Get(address)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	if response.StatusCode != want {
		t.Fatalf("%s answered %d, want %d: %s", address, response.StatusCode, want, body)
	}
	return string(body)
}

func TestFlowSavesTheKeyForItsOwnerAlone(t *testing.T) {
	o, app := options(t)
	address, end := begin(t.Context(), o)
	form := regexp.MustCompile(`action="(.*?)\?state=(\w+)".*value="(.*?)"`).FindStringSubmatch(browse(t, address, http.StatusOK))
	var m manifest
	if err := json.Unmarshal([]byte(html.UnescapeString(form[3])), &m); err != nil {
		t.Fatal(err)
	}
	if want := o.Endpoints.Server + "/organizations/acme/settings/apps/new"; form[1] != want || m.Hook.URL != "https://gate.example/webhook" {
		t.Errorf("the form goes to %s with the webhook %s", form[1], m.Hook.URL)
	}

	browse(t, m.RedirectURL+"?code="+fakegithub.ManifestCode+"&state=guessed", http.StatusBadRequest)
	browse(t, m.RedirectURL+"?code=../other&state="+form[2], http.StatusBadRequest)
	if page := browse(t, m.RedirectURL+"?code=expired&state="+form[2], http.StatusBadGateway); strings.Contains(page, "expired") {
		t.Errorf("the page quotes the code: %s", page)
	}
	browse(t, m.RedirectURL+"?code="+fakegithub.ManifestCode+"&state="+form[2], http.StatusOK)
	said, err := end()
	if err != nil || !strings.Contains(said, "/apps/acme-taintgate/installations/new") || strings.Contains(said, fakegithub.WebhookSecret) {
		t.Errorf("the command ended with %v, saying:\n%s", err, said)
	}

	for name, want := range map[string]string{keyName: string(app.Key), settingsName: "TAINTGATE_WEBHOOK_SECRET='" + fakegithub.WebhookSecret + "'\n"} {
		path := filepath.Join(o.Dir, name)
		if text, _ := os.ReadFile(path); !strings.Contains(string(text), want) {
			t.Errorf("%s holds:\n%s", name, text)
		}
		if info, _ := os.Stat(path); runtime.GOOS != "windows" && info.Mode() != 0o600 {
			t.Errorf("%s has mode %v", name, info.Mode())
		}
	}
}

func TestFlowNeverOverwritesAndLeavesNothingHalfDone(t *testing.T) {
	o, _ := options(t)
	ctx, cancel := context.WithCancel(t.Context())
	_, end := begin(ctx, o)
	cancel()
	if _, err := end(); err == nil {
		t.Error("an interrupted flow succeeded")
	}
	kept := filepath.Join(o.Dir, settingsName)
	if left, _ := os.ReadDir(o.Dir); len(left) > 0 || os.WriteFile(kept, []byte("mine"), 0o600) != nil {
		t.Fatalf("an interrupted flow left %v", left)
	}

	err := Create(t.Context(), o, io.Discard)
	text, _ := os.ReadFile(kept)
	if left, _ := os.ReadDir(o.Dir); !errors.As(err, new(usage.Error)) || string(text) != "mine" || len(left) != 1 {
		t.Errorf("got %v, with %v left and %q in the file", err, left, text)
	}
}

func TestManifestAsksForTheLeast(t *testing.T) {
	least := map[string]string{"metadata": "read", "statuses": "write", "pull_requests": "write", "contents": "read", "merge_queues": "read"}
	if m, err := (Options{ReadOnlyContents: true}).manifest(); err != nil || !maps.Equal(m.Permissions, least) || m.Hook != nil || m.Events != nil {
		t.Errorf("a person's App for the Action: %+v, %v", m, err)
	}
	maps.Copy(least, map[string]string{"contents": "write", "checks": "write", "issues": "read", "members": "read"})
	if m, err := (Options{Organisation: "acme", WebhookURL: "https://gate.example/in"}).manifest(); err != nil || !maps.Equal(m.Permissions, least) || m.Hook.URL != "https://gate.example/in" {
		t.Errorf("an organisation's server: %+v, %v", m, err)
	}
	for _, wrong := range []Options{{Organisation: "acme/meadow"}, {WebhookURL: "gate.example"}} {
		if _, err := wrong.manifest(); !errors.As(err, new(usage.Error)) {
			t.Errorf("%+v: got %v", wrong, err)
		}
	}
}
