package remote

import (
	"errors"
	"strings"
	"testing"
)

func report(text string) error {
	return readReport(newPackets(strings.NewReader(text)), "refs/notes/a")
}

func TestOnlyAnOKForOurRefIsASuccess(t *testing.T) {
	const unpacked = "000eunpack ok\n"
	if err := report(unpacked + "0014ok refs/notes/a\n0000"); err != nil {
		t.Error(err)
	}
	if err := report(unpacked + "001ang refs/notes/a stale\n0000"); !errors.Is(err, ErrRejected) {
		t.Errorf("a rejection gave %v", err)
	}
	for _, text := range []string{"", "0000", unpacked, unpacked + "0014ok refs/notes/b\n0000", "0010unpack full\n0014ok refs/notes/a\n0000", "<html>"} {
		if err := report(text); err == nil || errors.Is(err, ErrRejected) {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

func FuzzReadReport(f *testing.F) {
	f.Add("000eunpack ok\n0014ok refs/notes/a\n0000")
	f.Fuzz(func(t *testing.T, text string) {
		if report(text) == nil && !strings.Contains(text, "ok refs/notes/a") {
			t.Errorf("%q passed for a success", text)
		}
	})
}
