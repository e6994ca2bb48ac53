package text

import (
	"strings"
	"sync"
)

// caseBit is all that tells an ASCII letter from its capital.
const caseBit = 0x20

// Sieve returns a test for whether a text holds any of the words, in any letter case. They
// have two bytes or more. It makes one pass, where searching for each word makes dozens.
func Sieve(words ...string) func(string) bool {
	type table struct {
		// follows has a bit for each second byte, modulo 64, after a first. Both have caseBit set.
		follows [256]uint64
		byFirst [256][]string
	}
	load := sync.OnceValue(func() *table {
		var t table
		for _, word := range words {
			first := word[0] | caseBit
			t.follows[first] |= 1 << ((word[1] | caseBit) % 64)
			t.byFirst[first] = append(t.byFirst[first], word)
		}
		return &t
	})
	return func(s string) bool {
		t := load()
		for i := 0; i+1 < len(s); i++ {
			first, second := s[i]|caseBit, s[i+1]|caseBit
			if t.follows[first]&(1<<(second%64)) == 0 {
				continue
			}
			for _, word := range t.byFirst[first] {
				if word[1]|caseBit == second && len(s)-i >= len(word) && strings.EqualFold(s[i:i+len(word)], word) {
					return true
				}
			}
		}
		return false
	}
}
