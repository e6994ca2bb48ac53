package ruleindex_test

import (
	"flag"
	"io/fs"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/taintgate/taintgate/internal/ruleindex"
	"github.com/taintgate/taintgate/rules"
)

var update = flag.Bool("update", false, "write index.tsv from the rules")

func TestTheIndexIsUpToDate(t *testing.T) {
	want := "# Written by \"go generate ./internal/ruleindex\" from rules/. Do not edit.\n"
	for _, e := range fromRules(t) {
		fields := append([]string{e.ID, e.Family, e.Definition, e.Examples, strconv.FormatBool(e.ChangedOnly)}, e.Paths...)
		want += strings.Join(fields, "\t") + "\n"
	}
	if *update {
		check(t, os.WriteFile("index.tsv", []byte(want), 0o644))
	}
	got, err := os.ReadFile("index.tsv")
	check(t, err)
	if strings.ReplaceAll(string(got), "\r\n", "\n") != want {
		t.Fatal("index.tsv is out of date; run `go generate ./internal/ruleindex`")
	}
}

func TestTheIndexReadsBackAsItWasWritten(t *testing.T) {
	if !reflect.DeepEqual(ruleindex.Entries(), fromRules(t)) {
		t.Error("the entries differ from the rules")
	}
}

func TestARuleMayBeWrittenInAnyLayout(t *testing.T) {
	got := entriesOf(t, "family", []byte(`
-   examples: {quiet: [{path: a}]}
    paths: &shared
      - 'a, b' # two words
      - c
    id: first
    reason: |
      Two
      lines.
- {id: second, paths: *shared, reader: make, changed_only: true}
`))
	want := []ruleindex.Entry{
		{
			ID: "first", Family: "family", Examples: "{quiet: [{path: a}]}", Paths: []string{},
			Definition: `{paths: ['a, b', c], id: first, reason: "Two\nlines.\n"}`,
		},
		{
			ID: "second", Family: "family", Examples: "null", ChangedOnly: true, Paths: []string{"a, b", "c"},
			Definition: `{id: second, paths: ['a, b', c], reader: make, changed_only: true}`,
		},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func fromRules(t *testing.T) (entries []ruleindex.Entry) {
	names, err := fs.Glob(rules.Files(), "*.yaml")
	check(t, err)
	for _, name := range names {
		data, err := fs.ReadFile(rules.Files(), name)
		check(t, err)
		entries = append(entries, entriesOf(t, strings.TrimSuffix(name, ".yaml"), data)...)
	}
	return entries
}

func entriesOf(t *testing.T, family string, data []byte) (entries []ruleindex.Entry) {
	var nodes []yaml.Node
	check(t, yaml.Unmarshal(data, &nodes))
	for _, node := range nodes {
		var rule struct {
			ID, Reader  string
			Paths       []string
			Watch       []yaml.Node
			Examples    yaml.Node
			ChangedOnly bool `yaml:"changed_only"`
		}
		check(t, node.Decode(&rule))
		pairs := slices.Collect(slices.Chunk(node.Content, 2))
		pairs = slices.DeleteFunc(pairs, func(pair []*yaml.Node) bool { return pair[0].Value == "examples" })
		node.Content = slices.Concat(pairs...)
		entry := ruleindex.Entry{
			ID: rule.ID, Family: family, Definition: oneLine(t, node), Examples: oneLine(t, rule.Examples),
			ChangedOnly: rule.ChangedOnly, Paths: []string{},
		}
		if len(rule.Watch) > 0 || rule.Reader != "" {
			entry.Paths = append(entry.Paths, rule.Paths...)
		}
		entries = append(entries, entry)
	}
	return entries
}

// oneLine writes a node on one line, and checks that it still means the same.
func oneLine(t *testing.T, node yaml.Node) string {
	if node.IsZero() {
		return "null"
	}
	line, err := yaml.Marshal(inline(&node))
	check(t, err)
	var got, want any
	check(t, yaml.Unmarshal(line, &got))
	check(t, node.Decode(&want))
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("line %d changes its meaning as %s", node.Line, line)
	}
	return strings.TrimSpace(string(line))
}

// inline returns a copy of n in flow style, without aliases or comments.
func inline(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return inline(n.Alias)
	}
	out := &yaml.Node{Kind: n.Kind, Tag: n.Tag, Value: n.Value, Style: yaml.FlowStyle}
	if strings.ContainsAny(n.Value, "\t\r\n") {
		out.Style = yaml.DoubleQuotedStyle
	}
	for _, child := range n.Content {
		out.Content = append(out.Content, inline(child))
	}
	return out
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
