package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
)

// errNoAnswer means that standard input has ended.
var errNoAnswer = errors.New("no answer")

// asker puts questions on standard error, and reads one line for each.
type asker struct {
	in  *bufio.Reader
	out io.Writer
}

func (e Env) asker() asker { return asker{bufio.NewReader(e.Stdin), e.Stderr} }

// line returns the next line with its newline, or "" at the end or on an interrupt.
func (a asker) line(ctx context.Context) string {
	// A read cannot be cancelled, so an interrupt leaves it behind.
	lines := make(chan string, 1)
	go func() {
		line, _ := a.in.ReadString('\n') // What came before a fault is the answer.
		lines <- line
	}()
	select {
	case line := <-lines:
		return line
	case <-ctx.Done():
		return ""
	}
}

// choose asks until the answer starts one of the options. An empty answer is the first.
func (a asker) choose(ctx context.Context, question string, options ...string) (string, error) {
	for {
		fmt.Fprintf(a.out, "%s %s [%s]: ", question, strings.Join(options, " or "), options[0])
		answer := a.line(ctx)
		if answer == "" {
			fmt.Fprintln(a.out)
			if ctx.Err() != nil {
				return "", errors.New("interrupted; nothing was written")
			}
			return "", errNoAnswer
		}
		for _, option := range options {
			if strings.HasPrefix(option, strings.ToLower(strings.TrimSpace(answer))) {
				return option, nil
			}
		}
	}
}
