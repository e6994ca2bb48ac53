package report

import (
	"fmt"
	"io"

	"github.com/taintgate/taintgate/internal/gate"
)

// Moment is something that happened to a pull request, and the verdict after it.
type Moment struct {
	Event   string
	Verdict gate.Verdict
}

// Timeline writes how the status of a held pull request changes, for a terminal.
func Timeline(w io.Writer, title string, moments []Moment, style Style) error {
	t := newTerminal(w, style)
	t.blank()
	t.line(0, span{bold, title})
	width := 0
	for _, moment := range moments {
		width = max(width, len(moment.Event))
	}
	for _, moment := range moments {
		v, status := moment.Verdict, span{alarm, padded("failure", severityWidth)}
		if v.Open() {
			status = span{good, padded("success", severityWidth)}
		}
		t.line(2, status, span{plain, padded(moment.Event, width)}, span{dim, fmt.Sprintf("approvals: %d of %d", len(v.Approvals), v.Required)})
		for _, ignored := range v.Ignored {
			t.wrapped(detailIndent, span{dim, fmt.Sprintf("%s's approval does not count: %s", ignored.By.Name(), ignored.Reason)})
		}
	}
	return t.flush()
}
