// Package faulttest provokes a panic in a worker goroutine, with no hook in the
// code under test.
package faulttest

import (
	"context"
	"runtime/debug"
	"strings"
	"sync/atomic"
)

// Message is the value of the panic.
const Message = "a fault in a worker"

// InWorker returns a context that panics once: when a goroutine that a
// sync.WaitGroup started, with function on its stack, first calls its Err.
func InWorker(parent context.Context, function string) context.Context {
	return &trap{Context: parent, function: function}
}

type trap struct {
	context.Context
	function string
	sprung   atomic.Bool
}

func (t *trap) Err() error {
	stack := string(debug.Stack())
	inWorker := strings.Contains(stack, "created by sync.(*WaitGroup).Go")
	if inWorker && strings.Contains(stack, t.function) && !t.sprung.Swap(true) {
		panic(Message)
	}
	return t.Context.Err()
}
