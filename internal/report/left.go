package report

import (
	"io"

	"github.com/taintgate/taintgate/internal/scan"
)

// Left writes what an agent's run has made run later.
func Left(w io.Writer, result scan.Result, style Style) error {
	t, by := newTerminal(w, style), Scan{Result: result}.authors()
	t.line(0, span{bold, "This now runs later, outside the box. Read it before you build, commit or open the project."})
	for _, f := range result.Findings {
		t.finding(row{Finding: f}, by)
		t.blank()
	}
	return t.flush()
}
