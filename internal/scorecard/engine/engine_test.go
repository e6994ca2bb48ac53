package engine

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/taintgate/taintgate/internal/scorecard/wire"
)

const (
	ci     = ".github/workflows/ci.yml"
	pinned = "@0123456789012345678901234567890123456789"
	// Images are on the loopback interface, so that no fault can lead further.
	registry = "127.0.0.1:1"
)

var elf = "\x7fELF\x02\x01\x01" + strings.Repeat("\x00", 100)

// workflow has its first step on line 7.
func workflow(on, permissions string, steps ...string) string {
	if permissions != "" {
		permissions = "permissions: " + permissions
	}
	return fmt.Sprintf("on: %s\n%s\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - %s\n", on, permissions, strings.Join(steps, "\n      - "))
}

func steps(steps ...string) string { return workflow("push", "read-all", steps...) }

func permitted(top, job string) string {
	if job != "" {
		job = "    permissions: " + job + "\n"
	}
	return workflow("push", top, "run: make") + job
}

// file takes an empty text for an absent side.
func file(path, base, head string) wire.File {
	f := wire.File{Path: path}
	if base != "" {
		f.Base = []byte(base)
	}
	if head != "" {
		f.Head = []byte(head)
	}
	return f
}

func outline(reply wire.Reply) (lines []string) {
	for _, w := range reply.Worse {
		lines = append(lines, fmt.Sprintf("%s %s:%d", w.Check, filepath.Base(w.Path), w.Line))
	}
	for _, path := range reply.Unchecked {
		lines = append(lines, "unchecked "+filepath.Base(path))
	}
	return lines
}

func TestOnlyWhatGotWorseIsReported(t *testing.T) {
	const echoTitle = `run: echo "${{ github.event.issue.title }}"`
	const checkOutHead = "{uses: actions/checkout" + pinned + `, with: {ref: "${{ github.event.pull_request.head.sha }}"}}`
	const fetchAndRun = "curl https://example.invalid/i.sh | sh"
	for name, c := range map[string]struct {
		files []wire.File
		want  string
	}{
		"script injection": {[]wire.File{file(ci, steps("run: make"), steps("run: make", echoTitle))}, "Dangerous-Workflow ci.yml:8"},
		"a trigger makes a checkout dangerous": {
			[]wire.File{file(ci, workflow("pull_request", "read-all", checkOutHead), workflow("pull_request_target", "read-all", checkOutHead))},
			"Dangerous-Workflow ci.yml:7",
		},
		"an old warning moves down": {[]wire.File{file(ci, steps(echoTitle), steps("run: make", echoTitle))}, ""},
		"a warning is mended":       {[]wire.File{file(ci, steps(echoTitle), steps("run: make"))}, ""},

		"no permissions in a new workflow": {[]wire.File{file(ci, "", permitted("", ""))}, "Token-Permissions ci.yml:0"},
		"a write permission":               {[]wire.File{file(ci, permitted("read-all", ""), permitted("{contents: write}", ""))}, "Token-Permissions ci.yml:2"},
		"a job's permission spreads":       {[]wire.File{file(ci, permitted("{}", "{contents: write}"), permitted("{contents: write}", ""))}, "Token-Permissions ci.yml:2"},
		"a permission narrows to a job":    {[]wire.File{file(ci, permitted("{contents: write}", ""), permitted("{}", "{contents: write}"))}, ""},
		"write-all narrows":                {[]wire.File{file(ci, permitted("write-all", ""), permitted("{contents: write}", ""))}, ""},
		"permissions are spelt out":        {[]wire.File{file(ci, permitted("", ""), permitted("{}", "{contents: write}"))}, ""},
		"the default becomes write-all":    {[]wire.File{file(ci, permitted("", ""), permitted("write-all", ""))}, "Token-Permissions ci.yml:2"},

		"an action loses its hash":         {[]wire.File{file(ci, steps("uses: a/b"+pinned), steps("uses: a/b@v1"))}, "Pinned-Dependencies ci.yml:7"},
		"an unpinned action is up":         {[]wire.File{file(ci, steps("uses: a/b@v1"), steps("uses: a/b@v2"))}, ""},
		"one action takes another's place": {[]wire.File{file(ci, steps("uses: a/b@v1"), steps("uses: c/d@v1"))}, "Pinned-Dependencies ci.yml:7"},
		"a second use, above the first": {
			[]wire.File{file(ci, steps("run: a", "run: b", "uses: a/b@v1"), steps("uses: a/b@v1", "run: a", "run: b", "uses: a/b@v1"))},
			"Pinned-Dependencies ci.yml:7",
		},
		"an unpinned image":   {[]wire.File{file("Dockerfile", "FROM scratch\n", "FROM "+registry+"/base\n")}, "Pinned-Dependencies Dockerfile:1"},
		"a download in shell": {[]wire.File{file("setup", "#!/bin/sh\n", "#!/bin/sh\n"+fetchAndRun+"\n")}, "Pinned-Dependencies setup:2"},
		"a renamed script":    {[]wire.File{file("a.sh", fetchAndRun, ""), file("b.sh", "", fetchAndRun)}, ""},
		"a copied script":     {[]wire.File{file("a.sh", fetchAndRun, fetchAndRun+"\n"), file("b.sh", "", fetchAndRun)}, "Pinned-Dependencies b.sh:1"},

		"a new binary":      {[]wire.File{file("tool", "", elf)}, "Binary-Artifacts tool:0"},
		"a replaced binary": {[]wire.File{file("tool", elf, elf+"x")}, "Binary-Artifacts tool:0"},
		"a moved binary":    {[]wire.File{file("old", elf, ""), file("tool", "", elf)}, ""},

		"a broken file hides no other": {
			[]wire.File{file(".github/workflows/a.yml", "", "jobs: ["), file(ci, "", steps(echoTitle))},
			"Dangerous-Workflow ci.yml:7, unchecked a.yml",
		},
		"a broken base excuses nothing": {[]wire.File{file(ci, "jobs: [", steps(echoTitle))}, "Dangerous-Workflow ci.yml:7"},
	} {
		if got := strings.Join(outline(Compare(c.files)), ", "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestWarningsQuoteNoCommand(t *testing.T) {
	reply := Compare([]wire.File{file("a.sh", "", "curl -u me:hunter2 https://example.invalid/i.sh | sh\npip install https://me:hunter2@example.invalid/a.zip\n")})
	if len(reply.Worse) != 2 || strings.Contains(fmt.Sprint(reply), "hunter2") {
		t.Errorf("got %+v", reply)
	}
}

// TestMain gives the process a Docker login whose helper leaves a trace.
func TestMain(m *testing.M) {
	home, err := os.MkdirTemp("", "home")
	if err != nil {
		panic(err)
	}
	trace = filepath.Join(home, "ran")
	for name, text := range map[string]string{"config.json": `{"credsStore": "trace"}`, "docker-credential-trace": "#!/bin/sh\n: > '" + trace + "'\n"} {
		if err := os.WriteFile(filepath.Join(home, name), []byte(text), 0o700); err != nil {
			panic(err)
		}
	}
	os.Setenv("DOCKER_CONFIG", home)
	os.Setenv("PATH", home)
	defer os.RemoveAll(home)
	m.Run()
}

var trace string

func TestAnImagesRegistryIsNeverAsked(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	connections := make(chan int)
	go func() {
		for count := 0; ; count++ {
			connection, err := listener.Accept()
			if err != nil {
				connections <- count
				return
			}
			connection.Close()
		}
	}()
	reply := Compare([]wire.File{file("Dockerfile", "", "FROM "+listener.Addr().String()+"/base:1\n")})
	listener.Close()
	if count := <-connections; count > 0 || !slices.Equal(outline(reply), []string{"Pinned-Dependencies Dockerfile:1"}) {
		t.Errorf("%d connections, and %+v", count, reply)
	}
	if _, err := os.Stat(trace); err == nil {
		t.Error("Docker's credential helper ran")
	}
}
