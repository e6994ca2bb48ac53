package scorecard

import (
	"slices"
	"strings"

	docs "github.com/ossf/scorecard/v5/docs/checks"
)

// release is the Scorecard in go.mod, whose documentation the links lead to.
const release = "v5.5.0"

// Check is one of Scorecard's checks, as its documentation explains it.
type Check struct {
	Name string `json:"check"`
	// Risk is critical, high, medium or low.
	Risk  string `json:"risk"`
	About string `json:"about"`
	URL   string `json:"url"`
}

// explain reports false for a check that our release does not have.
func explain(name string) (Check, bool) {
	all, err := docs.Read()
	if err != nil {
		return Check{}, false
	}
	doc, err := all.GetCheck(name)
	if err != nil {
		return Check{}, false
	}
	return Check{name, strings.ToLower(doc.GetRisk()), strings.TrimSpace(doc.GetShort()), doc.GetDocumentationURL(release)}, true
}

// riskier orders checks, the riskiest first.
func riskier(a, b Check) int {
	risks := []string{"low", "medium", "high", "critical"}
	return slices.Index(risks, b.Risk) - slices.Index(risks, a.Risk)
}
