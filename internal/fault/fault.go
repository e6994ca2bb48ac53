// Package fault turns a panic into an error.
//
// A recover protects only its own goroutine. A panic in a worker would end the
// process before the gate could take back an earlier success, so every
// goroutine that a scan or an evaluation starts runs under this package.
package fault

import (
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
)

// Panic is a recovered panic. It wraps nothing, even if Value is an error, so
// that no caller takes a bug for a limit or for a fact about the repository.
type Panic struct {
	Value any
	// Stack is that of the goroutine that panicked.
	Stack []byte
}

func (p *Panic) Error() string {
	return fmt.Sprintf("taintgate met a fault of its own; please report it: %v\n%s", p.Value, p.Stack)
}

// IsPanic reports whether err is or wraps a [*Panic].
func IsPanic(err error) bool { return errors.As(err, new(*Panic)) }

// Catch returns the error of do, or a [*Panic] if do panics.
func Catch(do func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = &Panic{Value: value, Stack: debug.Stack()}
		}
	}()
	return do()
}

// Group runs tasks under [Catch]. Its zero value is ready for use.
type Group struct {
	running sync.WaitGroup
	mu      sync.Mutex
	err     error
}

// Go runs a task in a new goroutine.
func (g *Group) Go(task func() error) { g.running.Go(func() { g.Do(task) }) }

// Do runs a task in the caller's goroutine, which thus lives to call Wait.
func (g *Group) Do(task func() error) {
	err := Catch(task)
	if err == nil {
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.err == nil || IsPanic(err) && !IsPanic(g.err) {
		g.err = err
	}
}

// Err returns the first panic so far, or else the first error. A panic goes
// first because a caller may tolerate the other error.
func (g *Group) Err() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.err
}

// Wait returns [Group.Err] once every task has ended.
func (g *Group) Wait() error {
	g.running.Wait()
	return g.Err()
}
