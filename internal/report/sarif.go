package report

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"net/url"
	"strings"

	"github.com/taintgate/taintgate/internal/scan"
	"github.com/taintgate/taintgate/rules"
)

// The part of SARIF 2.1.0 that we write:
// https://docs.oasis-open.org/sarif/sarif/v2.1.0/sarif-v2.1.0.html.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver sarifDriver `json:"driver"`
		} `json:"tool"`
		Results    []sarifResult `json:"results"`
		Properties struct {
			Tainted bool `json:"tainted"`
		} `json:"properties"`
	}
	sarifDriver struct {
		Name    string      `json:"name"`
		Version string      `json:"version"`
		Rules   []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID         string    `json:"id"`
		Short      sarifText `json:"shortDescription"`
		Full       sarifText `json:"fullDescription"`
		Help       sarifText `json:"help"`
		Properties struct {
			Tags []string `json:"tags"`
			// Score is how GitHub's code scanning reads a severity.
			Score string `json:"security-severity"`
		} `json:"properties"`
	}
	sarifResult struct {
		RuleID       string            `json:"ruleId"`
		RuleIndex    int               `json:"ruleIndex"`
		Level        string            `json:"level"`
		Message      sarifText         `json:"message"`
		Locations    []sarifLocation   `json:"locations"`
		Related      []sarifLocation   `json:"relatedLocations,omitempty"`
		Fingerprints map[string]string `json:"partialFingerprints"`
		Properties   struct {
			Severity rules.Severity `json:"severity"`
			Runs     rules.When     `json:"runs"`
		} `json:"properties"`
	}
	sarifLocation struct {
		ID       int `json:"id,omitempty"`
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				StartLine int `json:"startLine"`
				EndLine   int `json:"endLine"`
			} `json:"region"`
		} `json:"physicalLocation"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
)

// SARIF writes the findings as a log for code scanning. version is taintgate's.
func SARIF(w io.Writer, s Scan, version string) error {
	run := sarifRun{Results: []sarifResult{}}
	run.Properties.Tainted = s.Tainted() || s.agentBranch()
	driver := sarifDriver{Name: "taintgate", Version: version, Rules: []sarifRule{}}
	// Brackets would start a link in a message, and braces a placeholder.
	literal := strings.NewReplacer("[", `\[`, "]", `\]`, "{", "{{", "}", "}}")
	ruleIndex, repeats, by := map[string]int{}, map[string]int{}, s.authors()
	for _, f := range s.Findings {
		if _, listed := ruleIndex[f.Rule]; !listed {
			ruleIndex[f.Rule] = len(driver.Rules)
			driver.Rules = append(driver.Rules, newSarifRule(f))
		}
		digest := fingerprint(f)
		repeats[digest]++
		result := sarifResult{
			RuleID: f.Rule, RuleIndex: ruleIndex[f.Rule], Level: level(f.Severity, "note"),
			Message:      sarifText{literal.Replace(summary(f, by))},
			Locations:    []sarifLocation{newSarifLocation(0, f.Path, f.Line, f.EndLine)},
			Fingerprints: map[string]string{"taintgate/v1": fmt.Sprintf("%s:%d", digest, repeats[digest])},
		}
		result.Properties.Severity, result.Properties.Runs = f.Severity, f.Runs
		for i, step := range f.Via {
			result.Related = append(result.Related, newSarifLocation(i+1, step.Path, step.Line, step.Line))
		}
		run.Results = append(run.Results, result)
	}
	run.Tool.Driver = driver
	return writeJSON(w, sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}})
}

// newSarifRule describes the rule of f. Code scanning keeps one severity for a
// rule, so it gets that of its worst finding, which comes first.
func newSarifRule(f scan.Finding) sarifRule {
	rule, _ := rules.Lookup(f.Rule)
	out := sarifRule{
		ID: f.Rule, Short: sarifText{strings.ReplaceAll(f.Rule, "-", " ")}, Full: sarifText{rule.Reason},
		Help: sarifText{rule.Reason + " Run `taintgate explain " + f.Rule + "` for examples."},
	}
	out.Properties.Tags = []string{"security"}
	out.Properties.Score = map[rules.Severity]string{
		rules.Low: "2.0", rules.Medium: "5.0", rules.High: "8.0", rules.Critical: "9.5",
	}[f.Severity]
	return out
}

// newSarifLocation puts what has no line on the first, as GitHub requires one.
func newSarifLocation(id int, path string, line, endLine int) sarifLocation {
	location := sarifLocation{ID: id}
	location.Physical.Artifact.URI = strings.ReplaceAll((&url.URL{Path: path}).EscapedPath(), ":", "%3A")
	location.Physical.Region.StartLine = max(line, 1)
	location.Physical.Region.EndLine = max(line, endLine, 1)
	return location
}

// fingerprint identifies a finding by what it says, so that it survives a
// rebase and edits elsewhere in the file.
func fingerprint(f scan.Finding) string {
	return fmt.Sprintf("%.16x", sha256.Sum256([]byte(f.Rule+"\x00"+f.Path+"\x00"+cmp.Or(f.After, f.Message))))
}
