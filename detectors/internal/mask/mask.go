// Package mask hides credentials in text that is about to be shown.
package mask

import (
	"regexp"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/memo"
	"github.com/taintgate/taintgate/detectors/internal/text"
)

// literal is a value with no shell syntax in it, so that naming a variable
// "token" can never hide a command from the reviewer.
const literal = `[\w+=.~!@%^*-][\w+/=.~!@%^*:-]*`

// A mask keeps its pattern's first group and hides the rest of the match. It is
// compiled only for text that holds one of its hints.
type mask struct {
	hints   []string
	pattern func() *regexp.Regexp
}

func newMask(pattern string, hints ...string) mask {
	return mask{hints, memo.Regexp(pattern)}
}

var masks = []mask{
	newMask(`(://[^/\s:@]*:)[^/\s$\x60|;]+(@)`, "@"),
	newMask(`((?:https?|ftps?)://)[^/\s:@$\x60|;]+(@)`, "@"),
	newMask(`(?i)(proxy["']?\s*[:= ]\s*["']?[\w.%-]+:)[^/\s$\x60|;]+(@)`, "proxy"),
	newMask(`(\bsshpass\s+-p\s*["']?)`+literal, "sshpass"),
	newMask(`(?i)((?:authorization["']?\s*[:=]\s*["']?(?:basic|token)|\bbearer)\s+)`+literal, "authorization", "bearer"),
	newMask(`(?i)((?:token|secret|passw(?:or)?d|[_.-]pass|api[_-]?key|(?:access|private|secret)[_-]?key|_auth|[?&](?:key|sig|signature))["']?\s*[:=]\s*["']?)`+
		`[\w+=.~!@%^*-][\w+/=.~!@%^*:-]{5,}([^\w+/=.~!@%^*:(\[-]|$)`, "token", "secret", "pass", "key", "_auth", "sig"),
	newMask(`(?i)(--(?:[\w-]*token|password|api-key|secret)\s+["']?)\w[\w+/=.~!@%^*:-]{5,}`, "token", "password", "api-key", "secret"),
	newMask(`((?:curl\b[^|;&\n]*\s-u|--user)[ =]?["']?[^\s:]+:)`+literal, "curl", "--user"),
	newMask(`\b(gh[pousr]_|github_pat_|glpat-|npm_|pypi-|xox[abprs]-|sk-|sk_live_|AIza|hf_)[A-Za-z0-9_-]*[A-Z0-9][A-Za-z0-9_-]{15,}`,
		"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "npm_", "pypi-", "xox", "sk-", "sk_live_", "aiza", "hf_"),
	newMask(`\b(AKIA|ASIA)[A-Z0-9]{16}\b`, "akia", "asia"),
	newMask(`\b(eyJ)[\w-]{8,}\.[\w-]{8,}\.[\w-]+`, "eyj"),
	newMask(`(hooks\.slack\.com/services/)[\w/]+`, "hooks.slack.com"),
	newMask(`(-----BEGIN [A-Z ]*PRIVATE KEY-----)(?:\s+[\w+/=]{16,})+`, "private key"),
}

// Credentials returns s with passwords, tokens and keys replaced by asterisks.
func Credentials(s string) string {
	lower := strings.ToLower(s)
	for _, m := range masks {
		if text.ContainsOne(lower, m.hints...) {
			s = m.pattern().ReplaceAllString(s, "${1}***${2}")
		}
	}
	return s
}
