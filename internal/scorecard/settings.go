package scorecard

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
)

// The variables that configure an [Advisor].
const (
	ModeVariable      = "TAINTGATE_SCORECARD"
	PrivateVariable   = "TAINTGATE_SCORECARD_PRIVATE"
	URLVariable       = "TAINTGATE_SCORECARD_URL"
	CompanionVariable = "TAINTGATE_SCORECARD_BIN"
)

// The modes.
const (
	On = "on"
	// Offline checks the files and looks nothing up.
	Offline = "offline"
	Off     = "off"
)

const (
	companionName = "taintgate-scorecard"
	publicService = "https://api.deps.dev"
)

// Advisor gives advice with one set of settings.
type Advisor struct {
	mode string
	// service and companion are empty if there is none.
	service, companion string
	private            []string
	getenv             func(string) string
}

// WithDefaults adds the public service, and the companion beside this program,
// to an environment. Only main calls it, so no test in a process has either.
// Nor is the service a default with any GitHub but github.com: an enterprise's
// names stay inside until it says otherwise.
func WithDefaults(getenv func(string) string) func(string) string {
	return func(name string) string {
		switch value := getenv(name); {
		case value != "":
			return value
		case name == CompanionVariable:
			return besideExecutable()
		case name == URLVariable && isPublicGitHub(getenv("GITHUB_API_URL")):
			return publicService
		}
		return ""
	}
}

func isPublicGitHub(api string) bool {
	return api == "" || strings.TrimSuffix(api, "/") == "https://api.github.com"
}

// besideExecutable does not search PATH, which may lead into a checkout.
func besideExecutable() string {
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	if err != nil {
		return ""
	}
	companion := filepath.Join(filepath.Dir(self), companionName)
	if runtime.GOOS == "windows" {
		companion += ".exe"
	}
	if _, err := os.Stat(companion); err != nil {
		return ""
	}
	return companion
}

// New reads the settings. A mode wins over its variable, and private patterns
// add to theirs.
func New(mode, private string, getenv func(string) string) (*Advisor, error) {
	a := &Advisor{
		mode:    strings.ToLower(cmp.Or(mode, getenv(ModeVariable), On)),
		service: strings.TrimRight(getenv(URLVariable), "/"), companion: getenv(CompanionVariable),
		private: words(strings.ToLower(private + " " + getenv(PrivateVariable))), getenv: getenv,
	}
	switch a.mode {
	case On, Offline, Off:
	case "true":
		a.mode = On
	case "false":
		a.mode = Off
	default:
		return nil, fmt.Errorf("the Scorecard mode is %q; use on, offline or off", a.mode)
	}
	if u, err := url.Parse(a.service); a.service != "" && (err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http") {
		return nil, fmt.Errorf("%s is not an http or https address; name a server with deps.dev's API, such as %s", URLVariable, publicService)
	}
	if a.companion != "" && !filepath.IsAbs(a.companion) {
		return nil, fmt.Errorf("%s is %q; give the absolute path of %s", CompanionVariable, a.companion, companionName)
	}
	for _, pattern := range a.private {
		if _, err := path.Match(pattern, ""); err != nil {
			return nil, fmt.Errorf("%q is not a pattern for private packages; write one such as @acme/* or com.acme*", pattern)
		}
	}
	return a, nil
}

func words(list string) []string { return strings.Fields(strings.ReplaceAll(list, ",", " ")) }
