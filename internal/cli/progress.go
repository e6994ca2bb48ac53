package cli

import (
	"fmt"
	"io"
	"sync"
	"time"
)

// progress keeps one line on a terminal that says what a long scan is doing.
// A scan that ends promptly shows nothing. stop erases the line.
func (e Env) progress() (update func(step string), stop func()) {
	width := e.columns(e.Stderr)
	if width == 0 {
		return func(string) {}, func() {}
	}
	return showProgress(e.Stderr, width)
}

func showProgress(terminal io.Writer, width int) (update func(step string), stop func()) {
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
				// A line that wraps could not be erased.
				elapsed := fmt.Sprintf("… %.0fs", time.Since(start).Seconds())
				fmt.Fprintf(terminal, "%s%.*s%s", eraseLine, max(0, width-len(elapsed)), step, elapsed)
				erase = eraseLine
			case <-done:
				fmt.Fprint(terminal, erase)
				return
			}
		}
	})
	return func(step string) { steps <- step }, func() { close(done); running.Wait() }
}
