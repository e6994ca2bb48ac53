package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/taintgate/taintgate/internal/inert"
	"github.com/taintgate/taintgate/rules"
)

// Annotations writes one GitHub workflow command for each finding, and then
// the verdict as plain text. The syntax is described at
// https://docs.github.com/actions/reference/workflows-and-actions/workflow-commands.
func Annotations(w io.Writer, s Scan) error {
	data := strings.NewReplacer("%", "%25", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	var b strings.Builder
	by := s.authors()
	for _, f := range s.Findings {
		fmt.Fprintf(&b, "::%s file=%s", level(f.Severity, "notice"), property.Replace(inert.Line(f.Path)))
		if f.Line > 0 {
			fmt.Fprintf(&b, ",line=%d,endLine=%d", f.Line, max(f.Line, f.EndLine))
		}
		title := fmt.Sprintf("%s (%s)", f.Rule, f.Severity)
		fmt.Fprintf(&b, ",title=%s::%s\n", property.Replace(title), data.Replace(summary(f, by)))
	}
	sentence, _ := s.forecast()
	fmt.Fprintf(&b, "%s\n%s\n", s.tally(), inert.Line(sentence))
	_, err := io.WriteString(w, b.String())
	return err
}

// level maps a severity to the three levels of annotations and of SARIF, which
// differ only in what they call the mildest.
func level(severity rules.Severity, mildest string) string {
	switch {
	case severity >= rules.High:
		return "error"
	case severity == rules.Medium:
		return "warning"
	}
	return mildest
}
