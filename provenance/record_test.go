package provenance

import (
	"bytes"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

func sampleRecord(t testing.TB) []byte {
	note, err := os.ReadFile("testdata/record-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	return note
}

func TestAVersion1RecordReadsAndWritesTheSame(t *testing.T) {
	record, err := ParseRecord(sampleRecord(t))
	if err != nil {
		t.Fatal(err)
	}
	if m := record.Merges[0]; record.Origin != OriginAgent || m.Pull != 12 || m.Verdict != Approved || !slices.Equal(m.Approvers(), []string{"ravi"}) {
		t.Errorf("read %+v", record)
	}
	if note, err := record.Encode(); err != nil || !bytes.Equal(note, sampleRecord(t)) {
		t.Errorf("wrote %s, %v", note, err)
	}
}

func TestParseRecordSaysWhatIsWrong(t *testing.T) {
	for note, want := range map[string]string{
		``:                                    "no record",
		`Reviewed on Tuesday`:                 "no record",
		`{"origin": "agent"}`:                 "no version",
		`{"version": 1}`:                      "origin",
		`{"version": 1, "origin": "agent"}{}`: "no record",
		`{"version": 2, "merges": "changed"}`: "upgrade",
	} {
		if _, err := ParseRecord([]byte(note)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", note, err, want)
		}
	}
	if _, err := ParseRecord([]byte(`{"version": 1, "origin": "agent", "added later": true}`)); err != nil {
		t.Errorf("an added field: %v", err)
	}
}

func TestJoinLosesNothing(t *testing.T) {
	merge := func(pull int, verdict Verdict) Merge {
		return Merge{Pull: pull, Verdict: verdict, MergedAt: time.Unix(int64(pull), 0)}
	}
	first := Record{Result: Result{Origin: OriginUnmarked}, Merges: []Merge{merge(2, Unapproved)}}
	second := Record{Result: Result{Origin: OriginAgent, Agent: "codex"}, Merges: []Merge{merge(1, Clear), merge(2, Approved)}}
	want := Record{Result: second.Result, Merges: []Merge{merge(1, Clear), merge(2, Unapproved)}}
	if got := first.Join(second); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
	if got := second.Join(first); !reflect.DeepEqual(got, second) {
		t.Errorf("the other way round, got %+v", got)
	}
}

func FuzzParseRecord(f *testing.F) {
	f.Add(sampleRecord(f))
	f.Add([]byte(`{"version":1,"origin":"bot","merges":[null,{"agent_commits":[{}]}]}`))
	f.Fuzz(func(t *testing.T, note []byte) {
		record, err := ParseRecord(note)
		if err != nil {
			return
		}
		written, err := record.Join(record).Encode()
		if err != nil {
			return // JSON reads some time zones that it will not write.
		}
		again, err := ParseRecord(written)
		if err != nil || again.Origin != record.Origin || len(again.Merges) != len(record.Merges) || bytes.Contains(written, []byte("\": null\n")) {
			t.Errorf("%s was written as %s: %v", note, written, err)
		}
	})
}

const gitAISessions = `---
{"schema_version": "authorship/3.0.0",
 "prompts": {"0123456789abcdef": {"agent_id": {"tool": "github-copilot", "model": "unknown"}}},
 "sessions": {"s_00000000000001": {"agent_id": {"tool": "claude", "model": "claude-opus-4-6"}},
              "s_00000000000002": {"agent_id": {"tool": "Night Owl"}}}}`

func TestGitAINote(t *testing.T) {
	const session = "  s_00000000000001::t_0000000000000a 1-4,9\n"
	for name, c := range map[string]struct{ note, agent, evidence string }{
		"a session":               {"a.go\n" + session + gitAISessions, "claude-code", "lines by claude (claude-opus-4-6)"},
		"an older prompt":         {"\"a b.go\"\n  0123456789abcdef 7\n" + gitAISessions, "copilot", "lines by github-copilot"},
		"a tool on no list":       {"a.go\n  s_00000000000002::t_0000000000000a 1\n" + gitAISessions, "night-owl", "lines by Night Owl"},
		"a person, then an agent": {"a.go\n  h_00000000000001 1\n" + session + gitAISessions, "claude-code", "claude"},
		"a file called ---":       {"---\n" + session + gitAISessions, "claude-code", "claude"},
		"CRLF":                    {strings.ReplaceAll("a.go\n"+session+gitAISessions, "\n", "\r\n"), "claude-code", "claude"},
		"only the start":          {"a.go\n" + session + gitAISessions[:20], "", "lines by an agent"},
		"a person":                {note: "a.go\n  h_00000000000001 1-9\n" + gitAISessions},
		"no lines":                {note: gitAISessions},
		"some other text":         {note: "Reviewed:\n  looks good 2 me\n"},
	} {
		got := NewClassifier(nil, nil).GitAINote([]byte(c.note))
		if (got.Origin == OriginAgent) != (c.evidence != "") || got.Agent != c.agent || c.evidence != "" && !strings.Contains(got.Evidence[0].Text, c.evidence) {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func FuzzGitAINote(f *testing.F) {
	f.Add("a.go\n  s_00000000000001::t_0000000000000a 1-4,9\n" + gitAISessions)
	classifier := NewClassifier(nil, nil)
	f.Fuzz(func(t *testing.T, note string) {
		if got := classifier.GitAINote([]byte(note)); (got.Origin == OriginAgent) != (len(got.Evidence) > 0) {
			t.Errorf("%q: %+v", note, got)
		}
		if got := classifier.GitAINote([]byte("a.go\n  0123456 1\n" + note)); got.Origin != OriginAgent {
			t.Errorf("%q hides the lines before it", note)
		}
	})
}
