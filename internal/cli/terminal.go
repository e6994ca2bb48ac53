package cli

import (
	"cmp"
	"io"
	"os"

	"golang.org/x/term"

	"github.com/taintgate/taintgate/internal/report"
)

// columns returns the width of the terminal that w is, or 0 if it is none or
// cannot handle escapes.
func (e Env) columns(w io.Writer) int {
	file, ok := w.(*os.File)
	if !ok || e.Getenv("TERM") == "dumb" {
		return 0
	}
	width, _, err := term.GetSize(int(file.Fd()))
	if err != nil || !enableEscapes(file) {
		return 0
	}
	return cmp.Or(width, 80)
}

// style follows https://no-color.org.
func (e Env) style() report.Style {
	width := e.columns(e.Stdout)
	return report.Style{Width: width, Color: width > 0 && e.Getenv("NO_COLOR") == ""}
}
