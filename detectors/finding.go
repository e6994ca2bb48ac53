package detectors

import "github.com/taintgate/taintgate/rules"

// Result is what a change makes run later.
type Result struct {
	// Findings are sorted worst first, then by path and line.
	Findings     []Finding
	Dependencies []Dependency
	// Ignored counts what [Input.Ignores] silenced by a package's name.
	Ignored int
}

// Finding is one change to something that runs later. Its strings quote the
// repository: credentials in them are masked, but nothing is escaped.
type Finding struct {
	Rule     string         `json:"rule"`
	Severity rules.Severity `json:"severity"`
	Path     string         `json:"path"`
	// Line and EndLine span the finding in the head's file, counting from 1.
	// Both are 0 where the head has no line to show, as for a deleted file.
	Line    int `json:"line"`
	EndLine int `json:"end_line"`
	// About names what is new, where other findings may tell of the same: an action's repository, a module, a secret or a folder of vendored packages.
	About string `json:"about,omitempty"`
	// Job is the job of a GitHub workflow in which Line lies, if any.
	Job     string     `json:"job,omitempty"`
	Runs    rules.When `json:"runs"`
	Message string     `json:"message"`
	Before  string     `json:"before"`
	After   string     `json:"after"`
	// Via is the chain from a trigger to Path, outermost first. It is empty
	// when Path is itself the trigger, and never nil. Of a chain of more than
	// 32 steps it holds the first 16 and the last 16.
	Via []Step `json:"via"`
	// Limit is set when the finding says that something went unread because of a
	// limit. It stands for findings that are missing, so nothing may silence it.
	Limit bool `json:"limit,omitempty"`
}

// DependencyChange says what happened to a dependency.
type DependencyChange string

// The ways in which a dependency changes.
const (
	Added         DependencyChange = "added"
	Upgraded      DependencyChange = "upgraded"
	Downgraded    DependencyChange = "downgraded"
	SourceChanged DependencyChange = "source"
	Removed       DependencyChange = "removed"
)

// Dependency is one changed dependency.
type Dependency struct {
	Ecosystem string `json:"ecosystem"`
	Name      string `json:"name"`
	// Version is the head's version, or the base's if the dependency is gone.
	Version string `json:"version"`
	// Previous is the base's version of a dependency that both sides have.
	Previous string           `json:"previous,omitempty"`
	Change   DependencyChange `json:"change"`
	Direct   bool             `json:"direct"`
	Path     string           `json:"path"`
	// Source is where the dependency comes from, if the file names a place
	// other than the ecosystem's public registry.
	Source string `json:"source,omitempty"`
}
