// Package text turns the bytes of a file into the text that tools read from
// it, so that an encoding cannot hide a change.
package text

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"
	"unsafe"
)

// HasStrayNULs reports whether data is text but for a few NULs. One makes git
// call a file binary and show no diff, but stops few interpreters.
func HasStrayNULs(data []byte) bool {
	const most, bytesEach = 4, 8
	count := bytes.Count(data, []byte{0})
	return count > 0 && count <= most && len(data) > count*bytesEach && utf8.Valid(data)
}

// View returns data as a string without copying a file that may be tens of
// megabytes. Nothing may modify data afterwards.
func View(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

// IsASCII reports whether every byte of s is ASCII.
func IsASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= 0x80 {
			return false
		}
	}
	return true
}

// ContainsOne reports whether s contains any of the words.
func ContainsOne(s string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(s, word) })
}

// Among reports whether a list of words, separated by white space, holds word.
func Among(list, word string) bool {
	for from := 0; word != ""; from++ {
		i := strings.Index(list[from:], word)
		if i < 0 {
			break
		}
		from += i
		end := from + len(word)
		if (from == 0 || list[from-1] <= ' ') && (end == len(list) || list[end] <= ' ') {
			return !strings.ContainsAny(word, " \t\n")
		}
	}
	return false
}
