package report

import (
	"fmt"
	"strings"

	"github.com/taintgate/taintgate/internal/inert"
	"github.com/taintgate/taintgate/internal/scan"
	"github.com/taintgate/taintgate/rules"
)

// Remark is a finding as a check run shows it, beside the lines. Its texts are
// plain, and safe to show.
type Remark struct {
	Path          string
	Line, EndLine int
	// Level is "notice", "warning" or "failure".
	Level, Title, Message string
}

// Remarks describes the worst findings of a pull request, most of them at most.
func Remarks(p Pull, most int) []Remark {
	by := Scan{Result: p.Scan}.authors()
	findings, _ := head(p.Scan.Findings, most)
	return each(findings, func(f scan.Finding) Remark {
		level := strings.Replace(level(f.Severity, "notice"), "error", "failure", 1)
		title := fmt.Sprintf("%s (%s, %s)", occasion{when: f.Runs}.title(), f.Severity, f.Rule)
		if f.Severity == rules.Low {
			title = fmt.Sprintf("Minor (%s)", f.Rule)
		}
		line := max(f.Line, 1)
		return Remark{f.Path, line, max(line, f.EndLine), level, inert.Clip(title, 255), inert.Clip(summary(f, by), 4000)}
	})
}
