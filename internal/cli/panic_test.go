package cli

import (
	"bytes"
	"strings"
	"testing"
)

func TestPanicEndsAsACommandThatCouldNotFinish(t *testing.T) {
	var said bytes.Buffer
	exit := Main(t.Context(), []string{"action"}, Env{Stdout: &said, Stderr: &said, Getenv: func(string) string { panic("\x1b[31m") }})
	if exit != ExitFailure || !strings.Contains(said.String(), "a fault of its own") || strings.Contains(said.String(), "\x1b") {
		t.Errorf("exit %d: %s", exit, &said)
	}
}
