package trigger

import (
	"path"
	"strings"
)

// A path in a [Call] is relative to the working directory, unless it begins
// with one of these anchors.
const (
	// Here is the directory of the file that holds the call.
	Here = "\x01"
	// Root is the top of the repository.
	Root = "\x02"
	// Unknown is a directory that only running the command would reveal.
	Unknown = "\x03"
)

// Runners with a meaning of their own. Any other names a tool, such as "make".
const (
	// Sibling runs Name from the file at which the current tool started.
	Sibling = "sibling"
	// Include reads Path as more of the file that holds the call.
	Include = "include"
	// Watched runs Path as the rules that watch it read it.
	Watched = "watched"
	// Import loads Path as a module. It is followed only from automatic triggers.
	Import = "import"
)

// Languages of files that are no scripts, and are judged by their own rules.
const (
	Dockerfile   = "dockerfile"
	Requirements = "requirements"
)

// Everything is the Name that runs every trigger of a file.
const Everything = "*"

// Call is a trigger's use of another file, or of a named part of one.
type Call struct {
	// Runner is empty for a file that is run whole.
	Runner string
	// Path may be a glob. With a tool it is empty, unless the command names the
	// tool's file.
	Path string
	// Name is the script, target or task. It may hold wildcards.
	Name string
	// Packages, if set, runs a package script in other packages of the workspace:
	// in [Everything], or in those that a filter of pnpm's picks.
	Packages string
	// WithNeeds also runs the tasks that the workspace's task runner starts with this one.
	WithNeeds bool
	// As is a name whose rules read the file too, such as "build.gradle". With no
	// Language, only they do.
	As string
	// Dir is the working directory of the call.
	Dir string
	// Language is the extension, such as ".sh", that the caller takes the file to
	// have. It is empty when the file speaks for itself.
	Language string
	// Installed is set for a name that most often means an installed program.
	Installed bool
	// Argument is set for a word that is most often a program's argument, and runs only a file that is made to be run.
	Argument bool
	// Hook is set when the caller installs the file as a git hook.
	Hook bool
	// Indirect is set for a command that a program in another language starts.
	// Like an import, it is followed only from automatic triggers.
	Indirect bool
}

// Anchored reports whether p begins with an anchor.
func Anchored(p string) bool { return p != "" && p[0] >= Here[0] && p[0] <= Unknown[0] }

// Join returns p as seen from dir. Either may be anchored.
func Join(dir, p string) string {
	switch {
	case Anchored(p) || strings.HasPrefix(p, "/"):
		return p
	case Anchored(dir):
		return strings.TrimSuffix(dir[:1]+"/"+path.Join(".", dir[1:], p), "/.")
	}
	return path.Join(dir, p)
}
