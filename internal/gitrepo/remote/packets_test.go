package remote

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/taintgate/taintgate/internal/gitrepo/object"
)

func packet(text string) string { return fmt.Sprintf("%04x%s", len(text)+4, text) }

// readReply reads the lines up to "packfile", and then the pack.
func readReply(r io.Reader) (string, error) {
	reply := newPackets(r)
	for {
		line, err := reply.next()
		if err != nil {
			return "", err
		}
		if line == "packfile" {
			data, err := io.ReadAll(reply)
			return string(data), err
		}
	}
}

func TestOnlyAFlushEndsAReply(t *testing.T) {
	whole := packet("shallow-info\n") + delimiter + packet("packfile\n") +
		packet("\x01PA") + packet("\x02counting") + packet("\x01") + packet("\x01CK") + "0000"
	if got, err := readReply(iotest.DataErrReader(strings.NewReader(whole))); got != "PACK" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	for n := range len(whole) {
		if _, err := readReply(strings.NewReader(whole[:n])); !errors.Is(err, errCutShort) {
			t.Errorf("%q gave %v", whole[:n], err)
		}
		for failure, want := range map[error]error{io.ErrUnexpectedEOF: errCutShort, object.ErrLimit: object.ErrLimit} {
			_, err := readReply(io.MultiReader(strings.NewReader(whole[:n]), iotest.ErrReader(failure)))
			if !errors.Is(err, want) {
				t.Errorf("%q and then %q gave %v", whole[:n], failure, err)
			}
		}
	}
}

func TestTheServersRefusalIsQuotedInBrief(t *testing.T) {
	pack := packet("packfile\n")
	for reply, want := range map[string]string{
		packet("ERR upload-pack: not our ref 12"):       `missing object: the server does not have "12"`,
		pack + packet("ERR no\n"):                       `refused the request: "no"`,
		pack + packet("\x03disk\x1bfull\n"):             `refused the request: "disk\x1bfull"`,
		pack + packet("\x09"+strings.Repeat("x", 9000)): "refused the request",
		"<html>":        "not git's protocol",
		pack + "<html>": "not git's protocol",
	} {
		_, err := readReply(iotest.DataErrReader(strings.NewReader(reply)))
		if err == nil || !strings.Contains(err.Error(), want) || len(err.Error()) > 300 {
			t.Errorf("%.40q gave %.400v", reply, err)
		}
	}
}

func TestThePacksStartMaySpanPackets(t *testing.T) {
	for _, reply := range []string{
		packet("\x01PACK" + strings.Repeat("x", 60_000))[:100], // The rest is never needed.
		packet("\x01PA") + packet("\x01CK"),
		packet("\x02counting") + packet("\x01PACK"),
	} {
		got := make([]byte, 4)
		_, err := io.ReadFull(newPackets(strings.NewReader(reply)).start(len(got)), got)
		if err != nil || string(got) != "PACK" {
			t.Errorf("%q gave %q, %v", reply, got, err)
		}
	}
}
