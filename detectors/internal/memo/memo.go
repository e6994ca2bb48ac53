// Package memo remembers the answers of a pure function, in bounded memory.
package memo

import (
	"regexp"
	"strings"
	"sync"
)

const (
	maxEntries = 8192
	maxKey     = 512
)

// Table is safe for concurrent use, and its zero value is empty. When it is
// full it starts afresh.
type Table[V any] struct {
	mu      sync.Mutex
	answers map[string]V
}

// Get returns compute(key). That is given a copy of the key, so that no answer
// keeps alive the file from which the key was cut.
func (t *Table[V]) Get(key string, compute func(string) V) V {
	if len(key) > maxKey {
		return compute(key)
	}
	t.mu.Lock()
	answer, known := t.answers[key]
	t.mu.Unlock()
	if known {
		return answer
	}
	key = strings.Clone(key)
	answer = compute(key)
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.answers == nil || len(t.answers) == maxEntries {
		t.answers = map[string]V{}
	}
	t.answers[key] = answer
	return answer
}

// Regexp compiles a pattern when it is first used, so that it costs nothing at start-up.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
