// Package cache keeps recently used values within a budget of bytes.
package cache

import "sync"

// Cache holds two generations of values and drops the older when the newer is
// full, which approximates least-recently-used at the cost of one map access.
// It is safe for concurrent use.
type Cache[K comparable, V any] struct {
	mu         sync.Mutex
	young, old map[K]sized[V]
	used, half int
}

type sized[V any] struct {
	value V
	size  int
}

// New returns a cache that holds about budget bytes.
func New[K comparable, V any](budget int) *Cache[K, V] {
	return &Cache[K, V]{young: map[K]sized[V]{}, half: budget / 2}
}

// Get returns the value that was put under key, if it is still held.
func (c *Cache[K, V]) Get(key K) (V, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	item, ok := c.young[key]
	if !ok {
		if item, ok = c.old[key]; ok {
			c.add(key, item)
		}
	}
	return item.value, ok
}

// Put offers a value. One that would fill a generation alone is not kept.
func (c *Cache[K, V]) Put(key K, value V, size int) {
	const overhead = 128
	if size+overhead > c.half {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.add(key, sized[V]{value, size + overhead})
}

func (c *Cache[K, V]) add(key K, item sized[V]) {
	if c.used+item.size > c.half {
		c.old, c.young, c.used = c.young, map[K]sized[V]{}, 0
	}
	c.young[key] = item
	c.used += item.size
}
