package rules

// When names the occasion on which something runs.
type When string

// The occasions.
const (
	OnGit     When = "git"
	OnOpen    When = "open"
	OnAgent   When = "agent"
	OnInstall When = "install"
	OnCI      When = "ci"
	OnBuild   When = "build"
	OnInvoke  When = "invoked"
	OnDeploy  When = "deploy"
	OnReview  When = "review"
)

var whenPhrases = map[When]string{
	OnGit:     "on a git operation",
	OnOpen:    "when the folder opens",
	OnAgent:   "in an agent's session",
	OnInstall: "on install",
	OnCI:      "in CI",
	OnBuild:   "on build, test or lint",
	OnInvoke:  "when invoked",
	OnDeploy:  "on deploy or release",
	OnReview:  "in review",
}

// Phrase returns the occasion as words that can follow a verb, such as "on
// install". It is empty for an unknown occasion.
func (w When) Phrase() string { return whenPhrases[w] }
