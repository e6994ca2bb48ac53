package report

import (
	"io"

	"github.com/taintgate/taintgate/internal/scan"
)

// Unacknowledged writes findings that wait for a person's word, with none left out:
// those in an agent's commits, and then those in the checkout itself.
func Unacknowledged(w io.Writer, commits []scan.Commit, committed, local []scan.Finding, style Style) error {
	t, by := newTerminal(w, style), Scan{Result: scan.Result{Commits: commits}}.authors()
	section := func(title string, findings []scan.Finding) {
		if len(findings) > 0 {
			t.line(0, span{bold, title})
		}
		for _, f := range findings {
			f.Local = false // The title has said so.
			t.finding(row{Finding: f}, by)
			t.blank()
		}
	}
	section("In an agent's commits that are not pushed yet", committed)
	section("In this checkout's hooks and git configuration", local)
	return t.flush()
}
