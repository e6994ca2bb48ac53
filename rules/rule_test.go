package rules_test

import (
	"io/fs"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/taintgate/taintgate/internal/rulefile"
	"github.com/taintgate/taintgate/rules"
)

func TestEveryRuleIsComplete(t *testing.T) {
	seen := map[string]bool{}
	for _, r := range rules.All() {
		if seen[r.ID] || strings.Trim(r.ID, "abcdefghijklmnopqrstuvwxyz0123456789-") != "" {
			t.Errorf("%s: an id is unique, and in lower case with dashes", r.ID)
		}
		seen[r.ID] = true
		if !strings.HasSuffix(r.Reason, ".") || r.Severity == 0 || r.Runs.Phrase() == "" {
			t.Errorf("%s: needs a sentence for its reason, a severity and a known occasion", r.ID)
		}
		// No example of a file that is too large would fit here.
		if r.ID != "oversized-file" && (len(r.Examples.Flagged) == 0 || len(r.Examples.Quiet) == 0) {
			t.Errorf("%s: needs a flagged and a quiet example", r.ID)
		}
	}
}

func TestLookupFindsOnlyKnownRules(t *testing.T) {
	if r, ok := rules.Lookup("npm-lifecycle-script"); !ok || r.Family != "npm" || r.Severity != rules.High || r.Runs != rules.OnInstall {
		t.Errorf("got %+v, %t", r, ok)
	}
	if _, ok := rules.Lookup("no-such-rule"); ok {
		t.Error("found a rule that does not exist")
	}
}

func TestTheQuickIndexAgreesWithAYAMLParser(t *testing.T) {
	entries, err := rulefile.Split(rules.Files())
	if err != nil {
		t.Fatal(err)
	}
	names, _ := fs.Glob(rules.Files(), "*.yaml")
	var parsed []rules.Rule
	for _, name := range names {
		data, _ := fs.ReadFile(rules.Files(), name)
		var family []rules.Rule
		if err := yaml.Unmarshal(data, &family); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		parsed = append(parsed, family...)
	}
	if len(parsed) != len(entries) {
		t.Fatalf("%d rules, but %d lines that begin with \"- id: \"", len(parsed), len(entries))
	}
	for i, e := range entries {
		if e.ID != parsed[i].ID || !slices.Equal(e.List("paths"), parsed[i].Paths) {
			t.Errorf("%s: write paths in brackets, plain or in double quotes; read %q", parsed[i].ID, e.List("paths"))
		}
		if strings.Contains(e.Text[len(e.Definition()):], "\n  watch:") {
			t.Errorf("%s: examples come last", e.ID)
		}
	}
}
