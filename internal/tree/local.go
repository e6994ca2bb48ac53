package tree

// Local is what a checkout keeps outside its tree. It has no base version, so
// everything in it that runs counts as new.
type Local struct {
	// Configs are the repository's own git config files and all that they
	// include, whatever the condition of the include.
	Configs []LocalFile
	// Hooks are the files that git would run from .git/hooks, from the hooks of
	// submodules, and from a core.hooksPath that the head does not hold.
	Hooks []LocalFile
	// Attributes are the attribute files inside .git.
	Attributes []LocalFile
	// HooksDir is the directory of the head that core.hooksPath names, if any.
	HooksDir string
}

// LocalFile is one file of [Local].
type LocalFile struct {
	// Path is how reports name the file, such as ".git/hooks/pre-push".
	Path    string
	Content Content
	// Via is the chain of config lines that led to the file, outermost first.
	Via []Step
}

// Step is one link in a chain of calls or includes.
type Step struct {
	Path string `json:"path"`
	Line int    `json:"line"`
}
