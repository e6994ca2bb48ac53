// Package wire is what taintgate and taintgate-scorecard say to each other: one
// JSON request on standard input, and one JSON reply on standard output.
package wire

// Version changes whenever either side would misread the other.
const Version = 1

// Request holds the changed files.
type Request struct {
	Version int    `json:"version"`
	Files   []File `json:"files"`
}

// File is both versions of one file. A side that lacks it is nil.
type File struct {
	Path string `json:"path"`
	Base []byte `json:"base"`
	Head []byte `json:"head"`
}

// Reply is what the head has that the base had not.
type Reply struct {
	Version int       `json:"version"`
	Worse   []Warning `json:"worse"`
	// Unchecked are the files that a check could not finish.
	Unchecked []string `json:"unchecked"`
}

// Warning is one thing that a check objects to. It quotes no command, since a
// command may hold a credential.
type Warning struct {
	Check string `json:"check"`
	Path  string `json:"path"`
	// Line is 0 for the file as a whole.
	Line    int    `json:"line"`
	Message string `json:"message"`
}
