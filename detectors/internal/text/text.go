// Package text turns the bytes of a file into the text that tools read from
// it, so that an encoding cannot hide a change.
package text

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"
)

// ErrBinary reports data that is not text in any encoding [Decode] knows.
var ErrBinary = errors.New("binary data, not text")

// Decode returns data as UTF-8 with no byte order mark and with LF in place of
// CRLF, each line keeping its number. It reads UTF-16 in either byte order, with
// a mark or, if all ASCII, without. Bytes of a legacy encoding are left as they
// are. The result shares data's memory unless something had to change.
func Decode(data []byte) ([]byte, error) {
	if order := utf16Order(data); order != nil {
		if len(data)%2 != 0 {
			return nil, ErrBinary
		}
		units := make([]uint16, len(data)/2)
		for i := range units {
			units[i] = order.Uint16(data[2*i:])
		}
		data = []byte(string(utf16.Decode(units)))
	}
	if bytes.IndexByte(data, 0) >= 0 {
		return nil, ErrBinary
	}
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	if bytes.Contains(data, []byte("\r\n")) {
		data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	}
	return data, nil
}

// HasStrayNULs reports whether data is text but for a few NULs. One makes git
// call a file binary and show no diff, but stops few interpreters.
func HasStrayNULs(data []byte) bool {
	const most, bytesEach = 4, 8
	count := bytes.Count(data, []byte{0})
	return count > 0 && count <= most && len(data) > count*bytesEach && utf8.Valid(data)
}

// utf16Order returns nil unless data is UTF-16. Without a mark every unit must
// be ASCII: a shell script with one stray NUL would otherwise be read as
// harmless ideographs.
func utf16Order(data []byte) binary.ByteOrder {
	switch {
	case len(data) < 2:
		return nil
	case data[0] == 0xFF && data[1] == 0xFE:
		return binary.LittleEndian
	case data[0] == 0xFE && data[1] == 0xFF:
		return binary.BigEndian
	}
	var order binary.ByteOrder = binary.LittleEndian
	if data[0] == 0 {
		order = binary.BigEndian
	}
	for ; len(data) >= 2; data = data[2:] {
		if unit := order.Uint16(data); unit < '\t' || unit > '~' {
			return nil
		}
	}
	return order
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
