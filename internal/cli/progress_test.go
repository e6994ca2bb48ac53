package cli

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyALongScanShowsProgress(t *testing.T) {
	for each, want := range map[time.Duration]string{
		100 * time.Millisecond: "",
		500 * time.Millisecond: "|reading commits… 0s|inspecting 12 changed fi… 1s|",
	} {
		synctest.Test(t, func(t *testing.T) {
			var terminal strings.Builder
			update, stop := showProgress(&terminal, 30)
			for _, step := range []string{"reading commits", "inspecting 12 changed files"} {
				update(step)
				time.Sleep(each)
			}
			stop()
			if got := strings.ReplaceAll(terminal.String(), "\r\x1b[K", "|"); got != want {
				t.Errorf("steps of %v showed %q, want %q", each, got, want)
			}
		})
	}
}
