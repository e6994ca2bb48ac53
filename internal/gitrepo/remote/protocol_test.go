package remote

import (
	"io"
	"strings"
	"testing"
)

func FuzzReply(f *testing.F) {
	f.Add("003d" + strings.Repeat("a", 40) + " refs/heads/main\n0000")
	f.Add("00010009\x01PACK0007\x02hi0007\x03no")
	f.Add("0016ERR not our ref 12")
	f.Add("000eunpack ok\n000eok refs/x\n0000")
	f.Fuzz(func(t *testing.T, reply string) {
		open := func() *packets { return newPackets(strings.NewReader(reply)) }
		_, refsErr := readRefs(open(), nil)
		_, packErr := io.ReadAll(open())
		if readReport(open(), "refs/x") == nil && !strings.Contains(reply, "ok refs/x") {
			t.Fatal("a push that was not confirmed passed")
		}
		if (refsErr == nil || packErr == nil) && !strings.Contains(reply, "0000") {
			t.Fatal("a reply without its end was accepted")
		}
	})
}
