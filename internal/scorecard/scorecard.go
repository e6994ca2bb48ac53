// Package scorecard gathers OpenSSF Scorecard's advice on a change: the scores
// of its new dependencies, and what it makes worse in the files that Scorecard
// checks. Advice never fails and never enters a verdict; whatever is missing
// comes with the reason.
package scorecard

import (
	"context"
	"time"

	"github.com/taintgate/taintgate/detectors"
	"github.com/taintgate/taintgate/internal/fault"
)

// patience bounds the advice on one change.
const patience = 15 * time.Second

// Change is what to advise on.
type Change struct {
	Base, Head   detectors.Tree
	Files        []detectors.Change
	Dependencies []detectors.Dependency
	// Owner is the account that holds the repository, if known. Packages named
	// after it are taken to be private.
	Owner string
	// Folder is where Head is checked out, if it is.
	Folder string
}

// Advice is what Scorecard has to say. Its strings may quote the repository or
// a server, and nothing in them is escaped.
type Advice struct {
	// Scores has an entry for each new direct dependency, lowest score first.
	Scores []Score  `json:"dependencies"`
	Files  Analysis `json:"files"`
}

// Score is the standing of the project behind one dependency.
type Score struct {
	Ecosystem string `json:"ecosystem"`
	Name      string `json:"name"`
	// Absent says why there is no Rating.
	Absent string `json:"absent,omitempty"`
	*Rating
}

// Rating is one published run of Scorecard.
type Rating struct {
	// Project is a repository, such as "github.com/owner/name".
	Project string `json:"project"`
	// Verified is false if only the package itself says that it comes from
	// Project, which any package may say.
	Verified bool    `json:"verified"`
	Overall  float64 `json:"score"`
	Date     string  `json:"date"`
	// Failed are the checks that scored under half, riskiest first.
	Failed []Failure `json:"failed"`
}

// Failure is a check, and its score out of 10.
type Failure struct {
	Check
	Score int `json:"score"`
}

// Analysis is the result of Scorecard's own checks on the changed files.
type Analysis struct {
	// Relevant counts the changed files of a kind that the checks read.
	Relevant int `json:"relevant"`
	// Absent says why the checks did not run.
	Absent string `json:"absent,omitempty"`
	// Worse is what the head has and the base had not, riskiest first.
	Worse []Regression `json:"worse"`
	// Unchecked are files that were too large, too many or not understood.
	Unchecked []string `json:"unchecked"`
}

// Regression is one new warning.
type Regression struct {
	Check
	Path string `json:"path"`
	// Line is 0 for the file as a whole.
	Line    int    `json:"line"`
	Message string `json:"message"`
}

// Advise returns within a bounded time. It is safe for concurrent use. If one
// of its workers panics, it panics in the caller's goroutine with a [*fault.Panic].
func (a *Advisor) Advise(ctx context.Context, change Change) Advice {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var advice Advice
	var both fault.Group
	both.Go(func() (err error) {
		advice.Scores, err = a.scores(ctx, change)
		return err
	})
	advice.Files = a.analyse(ctx, change)
	if err := both.Wait(); err != nil {
		panic(err)
	}
	return advice
}
