package released

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/taintgate/taintgate/internal/cli"
	"github.com/taintgate/taintgate/internal/testkit/fakegithub"
)

// TestAction counts an input only if a step uses it, and an output only if the
// program writes it.
func TestAction(t *testing.T) {
	s, file := newSite(t), filepath.Join(t.TempDir(), "outputs")
	s.propose()
	s.sweep(map[string]string{"GITHUB_OUTPUT": file})
	written, err := os.ReadFile(file)
	check(t, err)
	text, err := os.ReadFile(filepath.Join(moduleRoot, "action.yml"))
	check(t, err)
	var action struct {
		Inputs, Outputs map[string]struct{ Value string }
	}
	check(t, yaml.Unmarshal(text, &action))

	var offered []string
	for name := range action.Inputs {
		if strings.Contains(string(text), "inputs."+name+" ") {
			offered = append(offered, "input "+name)
		}
	}
	for name, output := range action.Outputs {
		if strings.Contains(output.Value, ".outputs."+name+" ") && strings.Contains("\n"+string(written), "\n"+name+"<<") {
			offered = append(offered, "output "+name)
		}
	}
	stillOffered(t, "action", offered)
}

// TestAppRoutes asks a running App for each route. A server does not list its
// routes, so a new one is added to the list by hand.
func TestAppRoutes(t *testing.T) {
	address := serve(t)
	for _, route := range frozen(t, "app-routes", nil) {
		method, path, _ := strings.Cut(route, " ")
		request, err := http.NewRequestWithContext(t.Context(), method, "http://"+address+path, nil)
		check(t, err)
		reply, err := http.DefaultClient.Do(request)
		check(t, err)
		reply.Body.Close()
		if reply.StatusCode == http.StatusNotFound || reply.StatusCode == http.StatusMethodNotAllowed {
			t.Errorf("app-routes: %q was released, and is gone: %s", route, reply.Status)
		}
	}
}

// serve runs the App until the test ends, and returns its address.
func serve(t *testing.T) string {
	hub, dir := fakegithub.New(t), t.TempDir()
	key := filepath.Join(dir, "app.pem")
	check(t, os.WriteFile(key, hub.InstallApp(fakegithub.Grant{}).Key, 0o600))
	env := hub.Env()
	env["TAINTGATE_LISTEN"], env["TAINTGATE_DATABASE"] = "127.0.0.1:0", filepath.Join(dir, "app.db")
	env["TAINTGATE_APP_ID"], env["TAINTGATE_PRIVATE_KEY_FILE"] = "4242", key
	env["TAINTGATE_WEBHOOK_SECRET"], env["TAINTGATE_SWEEP_INTERVAL"] = "secret", "0"

	log, out := io.Pipe()
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() {
		defer out.Close()
		getenv := func(name string) string { return env[name] }
		cli.Main(t.Context(), []string{"serve"}, cli.Env{Stdout: out, Stderr: out, Getenv: getenv})
	})
	defer running.Go(func() { _, _ = io.Copy(io.Discard, log) })
	for lines := bufio.NewScanner(log); lines.Scan(); {
		var line struct{ Address string }
		if json.Unmarshal(lines.Bytes(), &line) == nil && line.Address != "" {
			return line.Address
		}
		t.Log(lines.Text())
	}
	t.Fatal("the App did not start")
	return ""
}
