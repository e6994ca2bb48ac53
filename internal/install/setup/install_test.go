package setup

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/taintgate/taintgate/internal/testkit/fakegithub"
	"github.com/taintgate/taintgate/internal/testkit/gittest"
)

const (
	released   = "0123456789abcdef0123456789abcdef01234567"
	unreleased = "fedcba9876543210fedcba9876543210fedcba98"
	downloads  = "/acme/taintgate/releases/download/v1.2.3/"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	err := os.MkdirAll(filepath.Dir(path), 0o755)
	if err == nil {
		err = os.WriteFile(path, []byte(text), 0o755)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func moduleRoot() string { return must(filepath.Abs("../../..")) }

func archive(name string, binary []byte) string {
	var out bytes.Buffer
	if strings.HasSuffix(name, ".zip") {
		files, header := zip.NewWriter(&out), &zip.FileHeader{Name: "taintgate.exe"}
		header.SetMode(0o755)
		must(must(files.CreateHeader(header)).Write(binary))
		must(0, files.Close())
		return out.String()
	}
	compressed := must(gzip.NewWriterLevel(&out, gzip.NoCompression))
	files := tar.NewWriter(compressed)
	must(0, files.WriteHeader(&tar.Header{Name: "taintgate", Mode: 0o755, Size: int64(len(binary))}))
	must(files.Write(binary))
	must(0, files.Close())
	must(0, compressed.Close())
	return out.String()
}

// publish makes acme/taintgate a public repository with one release, and returns
// what the hub serves for it, by path.
func publish(hub *fakegithub.Server, binary []byte, platforms ...string) map[string]string {
	served := map[string]string{
		"/acme/taintgate.git/HEAD": "ref: refs/heads/main\n",
		"/acme/taintgate.git/info/refs": unreleased + "\trefs/heads/main\n" + released + "\trefs/heads/stable\n" + released + "\trefs/tags/v1\n" +
			strings.Repeat("1", 40) + "\trefs/tags/v1.2.3\n" + released + "\trefs/tags/v1.2.3^{}\n" + released + "\trefs/tags/v1.2.3-rc.1\n",
	}
	for _, platform := range platforms {
		name := "taintgate_1.2.3_" + platform
		served[downloads+name] = archive(name, binary)
		served[downloads+"checksums.txt"] += fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(served[downloads+name])), name)
	}
	hub.Intercept(func(r fakegithub.Request) *fakegithub.Fault {
		if body, found := served[r.Path]; found {
			return &fakegithub.Fault{Status: http.StatusOK, Body: body}
		} else if strings.HasPrefix(r.Path, "/acme/taintgate") {
			return &fakegithub.Fault{Status: http.StatusNotFound}
		}
		return nil
	})
	return served
}

// ghStandIn attests only that the release workflow built from the commit in $ATTESTED.
const ghStandIn = `#!/bin/sh
case "$*" in
"attestation verify taintgate_1.2.3_"*" --repo acme/taintgate --source-digest $ATTESTED --deny-self-hosted-runners --signer-workflow acme/taintgate/.github/workflows/release.yml") [ -f "$3" ] && [ -n "$GH_TOKEN" ] ;;
*) exit 1 ;;
esac
`

// goStandIn builds a marker, unless a token has leaked into the build.
const goStandIn = `#!/bin/sh
[ -z "$GH_TOKEN$RELEASE_TOKEN" ] && [ "$3" = "$ACTION_PATH" ] || exit 1
while [ "$1" != -o ]; do shift; done
mkdir -p "${2%/*}" && printf source > "$2"
`

// goRootVariable is where a hosted runner names its copy of the Go that go.mod asks for.
func goRootVariable() string {
	version := regexp.MustCompile(`(?m)^go (\d+)\.(\d+)`).FindSubmatch(must(os.ReadFile(filepath.Join(moduleRoot(), "go.mod"))))
	return fmt.Sprintf("GOROOT_%s_%s_X64", version[1], version[2])
}

// toolbox returns a PATH with the stand-ins and the system's basic tools alone.
func toolbox(t *testing.T, standIns map[string]string) string {
	dir := t.TempDir()
	for _, tool := range strings.Fields("awk base64 curl cut git grep gzip mkdir mktemp rm sha256sum shasum tar tr unzip") {
		if path, err := exec.LookPath(tool); err == nil {
			must(0, os.Symlink(path, filepath.Join(dir, tool)))
		} else if !strings.HasPrefix(tool, "sha") {
			t.Skipf("%s is not on PATH", tool)
		}
	}
	for name, script := range standIns {
		writeFile(t, filepath.Join(dir, name), script)
	}
	return dir
}

func TestTheActionRunsOnlyAVerifiedReleaseOrItsOwnSource(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-ins are shell scripts")
	}
	const linux = downloads + "taintgate_1.2.3_linux_amd64.tar.gz"
	type env = map[string]string
	other, olderPin := archive(linux, []byte("other")), strings.Replace(pinOf(nil), "v1.2.3", "v1.0.0", 1)
	otherSums := fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(other)), filepath.Base(linux))
	goRoot := t.TempDir()
	writeFile(t, filepath.Join(goRoot, "bin", "go"), strings.Replace(goStandIn, "source", "'newer source'", 1))
	for name, c := range map[string]struct {
		env     env
		serve   env
		without string
		// pinned pins the release as it was before serve changed it.
		pinned, private bool
		binary, words   string
	}{
		"commit":          {binary: "release", words: "Installed taintgate v1.2.3, attested"},
		"commit, upper":   {env: env{"ACTION_REF": strings.ToUpper(released)}, binary: "release"},
		"annotated tag":   {env: env{"ACTION_REF": "v1.2.3"}, binary: "release"},
		"moving tag":      {env: env{"ACTION_REF": "v1"}, binary: "release"},
		"branch":          {env: env{"ACTION_REF": "stable"}, binary: "release"},
		"macOS":           {env: env{"RUNNER_OS": "macOS", "RUNNER_ARCH": "ARM64"}, binary: "release"},
		"Windows":         {env: env{"RUNNER_OS": "Windows"}, binary: "release"},
		"no release":      {env: env{"ACTION_REF": unreleased}, binary: "source", words: "no release was found"},
		"unknown ref":     {env: env{"ACTION_REF": "v9"}, binary: "source", words: "no release was found"},
		"private copy":    {env: env{"ACTION_REPOSITORY": "acme/private"}, binary: "source", words: "give the input release-token"},
		"local":           {env: env{"ACTION_REPOSITORY": "", "ACTION_REF": ""}, binary: "source"},
		"other processor": {env: env{"RUNNER_ARCH": "X86"}, binary: "source", words: "no release is made"},
		"missing archive": {env: env{"RUNNER_ARCH": "ARM64"}, binary: "source", words: "could not be downloaded"},
		"swapped archive": {serve: env{linux: archive(linux, []byte("other"))}, binary: "source", words: "::warning::taintgate is built from source, because taintgate_1.2.3_linux_amd64.tar.gz does not match"},
		"no checksum":     {serve: env{downloads + "checksums.txt": ""}, binary: "source", words: "does not match"},
		"another commit":  {env: env{"ATTESTED": unreleased}, binary: "source", words: "no attestation shows"},
		"no gh":           {without: "gh", binary: "source", words: "has no gh"},
		"nothing works":   {env: env{"ATTESTED": unreleased}, without: "go", words: "::error::Building taintgate needs Go"},
		"runner's Go":     {env: env{"ACTION_REF": unreleased, goRootVariable(): goRoot}, binary: "newer source"},

		"pinned":               {pinned: true, without: "gh", binary: "release", words: "matches the pinned checksum"},
		"pinned, new archive":  {pinned: true, serve: env{linux: other}, words: "::error::taintgate_1.2.3_linux_amd64.tar.gz does not match"},
		"pinned, both swapped": {pinned: true, serve: env{linux: other, downloads + "checksums.txt": otherSums}, words: "::error::checksums.txt of release"},
		"pinned, no archive":   {pinned: true, env: env{"RUNNER_ARCH": "ARM64"}, binary: "source", words: "could not be downloaded"},
		"pinned, older":        {env: env{"RELEASE_PIN": olderPin}, binary: "release", words: "pins release v1.0.0, but runs the Action of v1.2.3"},
		"pinned, older, no gh": {env: env{"RELEASE_PIN": olderPin}, without: "gh", binary: "source"},
		"pinned badly":         {env: env{"RELEASE_PIN": "v1.2.3"}, words: "::error::The input release must be"},
		"private, attested":    {private: true, binary: "release", words: "attested"},
		"private, pinned":      {private: true, pinned: true, without: "gh", binary: "release"},
		"private, swapped":     {private: true, pinned: true, serve: env{linux: other}, words: "does not match the pinned"},
		"private, no archive":  {private: true, pinned: true, env: env{"RUNNER_ARCH": "ARM64"}, binary: "source"},
		"private, unattested":  {private: true, env: env{"ATTESTED": unreleased}, binary: "source", words: "init --release"},
		"private, wrong token": {private: true, env: env{"RELEASE_TOKEN": "own"}, binary: "source", words: "release-token"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			hub, temp := fakegithub.New(t), t.TempDir()
			served := publish(hub, []byte("release"), "linux_amd64.tar.gz", "darwin_arm64.tar.gz", "windows_amd64.zip")
			server, pin := hub.URL, ""
			if c.pinned {
				pin = pinOf(served)
			}
			maps.Copy(served, c.serve)
			if c.private {
				server = servePrivately(t, served)
			}
			standIns := env{"gh": ghStandIn, "go": goStandIn}
			delete(standIns, c.without)
			variables := env{
				"PATH": toolbox(t, standIns), "RUNNER_TEMP": temp, "RUNNER_OS": "Linux", "RUNNER_ARCH": "X64", "GITHUB_OUTPUT": filepath.Join(temp, "output"),
				"GITHUB_SERVER_URL": server, "GITHUB_API_URL": server + "/api/v3", "ACTION_PATH": moduleRoot(), "ACTION_REPOSITORY": "acme/taintgate", "ACTION_REF": released,
				"RELEASE_TOKEN": readerToken, "RELEASE_PIN": pin, "GH_TOKEN": "", "ATTESTED": released, "no_proxy": "*", goRootVariable(): "",
			}
			maps.Copy(variables, c.env)
			command := exec.CommandContext(t.Context(), "bash", filepath.Join(moduleRoot(), "scripts", "action-install.sh"))
			command.Env = gittest.Env()
			for name, value := range variables {
				command.Env = append(command.Env, name+"="+value)
			}
			log, err := command.CombinedOutput()
			output, _ := os.ReadFile(variables["GITHUB_OUTPUT"])
			binary, _ := os.ReadFile(strings.TrimSpace(strings.TrimPrefix(string(output), "binary=")))
			if string(binary) != c.binary || (err == nil) != (c.binary != "") || !strings.Contains(string(log), c.words) {
				t.Errorf("got the binary %q and %v, want %q and %q:\n%s", binary, err, c.binary, c.words, log)
			}
			if strings.Contains(string(log), readerToken) {
				t.Errorf("the log has the token:\n%s", log)
			}
		})
	}
}
