//go:build unix

package endtoend

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/taintgate/taintgate/internal/testkit/gittest"
)

// filesPerPackage source files, in ten folders, share one package.json.
const filesPerPackage = 500

const ciWorkflow = `on: [push, pull_request]
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: npm ci && make test
`

// generate makes a packed and checked-out monorepo. Its first commit holds all
// the files, and each of the others edits three. Every tenth is an agent's, and
// also edits a package's scripts.
func generate(b *testing.B, files, commits int) *repo {
	var stream strings.Builder
	random := rand.New(rand.NewPCG(1, 2))
	put := func(path, content string) {
		fmt.Fprintf(&stream, "M 100644 inline %s\ndata %d\n%s\n", path, len(content), content)
	}
	source := func(file, version int) {
		line := fmt.Sprintf("export const value%d = compute(%d);\n", file, version)
		put(fmt.Sprintf("packages/p%d/src/d%d/f%d.js", file/filesPerPackage, file%10, file), strings.Repeat(line, 20))
	}
	manifest := func(pkg, version int) {
		put(fmt.Sprintf("packages/p%d/package.json", pkg), fmt.Sprintf(
			`{"name": "p%d", "scripts": {"build": "node src/d0/f%d.js --step %d", "test": "node --test"}}`, pkg, pkg*filesPerPackage, version))
	}
	for n := range commits + 1 {
		message := fmt.Sprint("Change ", n)
		if n%10 == 1 {
			message += "\n\nCo-Authored-By: Claude <noreply@anthropic.com>"
		}
		fmt.Fprintf(&stream, "commit refs/heads/main\ncommitter %s %d +0000\ndata %d\n%s\n", gittest.Person, 1_700_000_000+60*n, len(message), message)
		if n == 0 {
			put(".github/workflows/ci.yml", ciWorkflow)
			put("Makefile", "test:\n\tsh scripts/test.sh\n")
			put("scripts/test.sh", "npm test --workspaces\n")
			for file := range files {
				if source(file, 0); file%filesPerPackage == 0 {
					manifest(file/filesPerPackage, 0)
				}
			}
			continue
		}
		for range 3 {
			source(random.IntN(files), n)
		}
		if n%10 == 1 {
			manifest(random.IntN(files)/filesPerPackage, n)
		}
	}
	g := gittest.Init(b)
	g.Pipe(stream.String(), "fast-import", "--quiet")
	g.Git("repack", "-adfq")
	g.Git("reset", "--quiet", "--hard")
	return g
}

const npmRegistry = "registry.example"

// lockfile returns a package-lock.json of about size bytes. Its last package
// comes from host.
func lockfile(size int, host string) string {
	var b strings.Builder
	b.WriteString("{\n  \"lockfileVersion\": 3,\n  \"packages\": {\n    \"\": {}")
	add := func(name, host string) {
		fmt.Fprintf(&b, ",\n    \"node_modules/%s\": {\n      \"version\": \"1.0.0\",\n      \"resolved\": \"https://%s/%[1]s/-/%[1]s-1.0.0.tgz\",\n"+
			"      \"integrity\": \"sha512-%086[1]s==\",\n      \"license\": \"MIT\"\n    }", name, host)
	}
	for i := 0; b.Len() < size; i++ {
		add(fmt.Sprint("part", i), npmRegistry)
	}
	add("zeta", host)
	return b.String() + "\n  }\n}\n"
}
