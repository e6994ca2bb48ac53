package text

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func TestDecodeReadsEveryEncodingAlike(t *testing.T) {
	for name, data := range map[string]string{
		"clean":            "a\nb",
		"mark":             "\uFEFFa\nb",
		"crlf":             "a\r\nb",
		"little endian":    "\xFF\xFEa\x00\r\x00\n\x00b\x00",
		"big endian":       "\xFE\xFF\x00a\x00\n\x00b",
		"little, unmarked": "a\x00\n\x00b\x00",
		"big, unmarked":    "\x00a\x00\n\x00b",
	} {
		if got, err := Decode([]byte(data)); err != nil || string(got) != "a\nb" {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestDecodeRefusesBinary(t *testing.T) {
	for _, data := range []string{"\x7fELF\x02\x00\x00", "#\x00\nsh evil\n", "\xFF\xFEa", "\x00\x00"} {
		if _, err := Decode([]byte(data)); !errors.Is(err, ErrBinary) {
			t.Errorf("%q: got %v", data, err)
		}
	}
}

func TestDecodeDoesNotCopyCleanText(t *testing.T) {
	data := []byte("plain\ntext\n")
	if got, _ := Decode(data); &got[0] != &data[0] {
		t.Error("copied")
	}
}

func TestLoneCarriageReturnSplitsWithoutRenumbering(t *testing.T) {
	var got string
	for number, line := range Lines("a\rb\nc\n") {
		got += fmt.Sprint(number, line)
	}
	if got != "1a1b2c" {
		t.Errorf("got %q", got)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte("\xff\xfea\x00\r\x00\n\x00"))
	f.Add([]byte("\ufeffa\r\nb"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if decoded, err := Decode(data); err == nil && strings.ContainsRune(string(decoded), 0) {
			t.Fatalf("%q passes for text", decoded)
		}
	})
}
