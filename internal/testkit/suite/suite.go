// Package suite says how much of the test suite a run plays. There are three
// sizes: `go test -short`, plain `go test`, and the full run of .ci/run.
package suite

import (
	"crypto/sha256"
	"encoding/binary"
	"flag"
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"testing"
)

// Variable asks for the full run if it is not empty. .ci/run sets it.
const Variable = "TAINTGATE_TEST_FULL"

// Full reports whether this is the full run. It overrides -short.
func Full() bool { return os.Getenv(Variable) != "" }

// Size picks a value, such as a count of random games, by the size of the run.
func Size[T any](short, plain, full T) T {
	switch {
	case Full():
		return full
	case testing.Short():
		return short
	}
	return plain
}

// InShare is true of about one test in n. It depends only on the test's name, so
// every run picks the same tests, and a new test displaces none.
func InShare(t testing.TB, n int) bool {
	sum := sha256.Sum256([]byte(t.Name()))
	return binary.BigEndian.Uint32(sum[:])%uint32(n) == 0
}

// Sample skips a test under -short, unless it is in the share of one in n.
func Sample(t testing.TB, n int) {
	t.Helper()
	if !InShare(t, Size(n, 1, 1)) {
		t.Skip("not in the share that -short plays")
	}
}

// SkipIfShort skips a slow test under -short.
func SkipIfShort(t testing.TB) {
	t.Helper()
	if Size(true, false, false) {
		t.Skip("too slow for -short")
	}
}

// SkipUnlessFull keeps the largest inputs for the full run.
func SkipUnlessFull(t testing.TB) {
	t.Helper()
	if !Full() {
		t.Skipf("only in the full run: set %s=1, as .ci/run does", Variable)
	}
}

// Tune is for the TestMain of a package whose tests often wait, on a retry or on
// a queue. It runs more of them at once than there are cores, and collects
// garbage less often. -parallel and GOGC override it.
func Tune() {
	const testsPerCore, maxTests = 4, 16
	cores := runtime.GOMAXPROCS(0)
	// The command line is parsed later, and replaces this value.
	if err := flag.Set("test.parallel", strconv.Itoa(max(cores, min(testsPerCore*cores, maxTests)))); err != nil {
		panic(err)
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
}
