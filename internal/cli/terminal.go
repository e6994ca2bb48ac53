package cli

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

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
	if width == 0 {
		return 80
	}
	return width
}

// style follows https://no-color.org.
func (e Env) style() report.Style {
	width := e.columns(e.Stdout)
	return report.Style{Width: width, Color: width > 0 && e.Getenv("NO_COLOR") == ""}
}

// progress keeps one line on a terminal that says what a long scan is doing.
// A scan that ends promptly shows nothing. stop erases the line.
func (e Env) progress() (update func(step string), stop func()) {
	if e.columns(e.Stderr) == 0 {
		return nil, func() {}
	}
	const interval, eraseLine = 400 * time.Millisecond, "\r\x1b[K"
	steps, done := make(chan string), make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		start, ticker := time.Now(), time.NewTicker(interval)
		defer ticker.Stop()
		step, erase := "opening the repository", ""
		for {
			select {
			case step = <-steps:
			case <-ticker.C:
				fmt.Fprintf(e.Stderr, "%s%s… %.0fs", eraseLine, step, time.Since(start).Seconds())
				erase = eraseLine
			case <-done:
				fmt.Fprint(e.Stderr, erase)
				return
			}
		}
	})
	return func(step string) { steps <- step }, func() { close(done); running.Wait() }
}
