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
	in  *bufio.Scanner
	out io.Writer
}

func (e Env) asker() asker {
	if e.Stdin == nil {
		e.Stdin = strings.NewReader("")
	}
	return asker{bufio.NewScanner(e.Stdin), e.Stderr}
}

// choose asks until the answer starts one of the options. An empty answer is the first.
func (a asker) choose(ctx context.Context, question string, options ...string) (string, error) {
	for {
		fmt.Fprintf(a.out, "%s %s [%s]: ", question, strings.Join(options, " or "), options[0])
		// A read cannot be cancelled, so an interrupt leaves it behind.
		answered := make(chan bool, 1)
		go func() { answered <- a.in.Scan() }()
		select {
		case <-ctx.Done():
			fmt.Fprintln(a.out)
			return "", errors.New("interrupted; nothing was written")
		case ok := <-answered:
			if !ok {
				fmt.Fprintln(a.out)
				return "", errNoAnswer
			}
		}
		for _, option := range options {
			if strings.HasPrefix(option, strings.ToLower(strings.TrimSpace(a.in.Text()))) {
				return option, nil
			}
		}
	}
}
