package github

import (
	"context"
	"fmt"

	api "github.com/google/go-github/v66/github"

	"github.com/taintgate/taintgate/internal/gate"
)

// MaxAnnotations is how many annotations one request can carry.
const MaxAnnotations = 50

// Check is a finished check run with a button that asks for another.
type Check struct {
	Name, Commit string
	// Passed must be set only beside a success: a ruleset may name the check by
	// mistake, and GitHub lets even a neutral one pass.
	Passed                     bool
	Title, Summary, DetailsURL string
	Annotations                []Annotation
}

// Annotation is a remark on lines of a file.
type Annotation struct {
	Path          string
	Line, EndLine int
	// Level is "notice", "warning" or "failure".
	Level, Title, Message string
}

// PostCheck adds a check run, which GitHub shows in place of earlier ones with
// its name.
func (c *Client) PostCheck(ctx context.Context, check Check) error {
	conclusion := "action_required"
	if check.Passed {
		conclusion = "success"
	}
	output := &api.CheckRunOutput{Title: &check.Title, Summary: &check.Summary}
	for _, a := range check.Annotations {
		output.Annotations = append(output.Annotations, &api.CheckRunAnnotation{
			Path: &a.Path, StartLine: &a.Line, EndLine: &a.EndLine, AnnotationLevel: &a.Level, Title: &a.Title, Message: &a.Message,
		})
	}
	_, _, err := c.rest.Checks.CreateCheckRun(ctx, c.Owner, c.Name, api.CreateCheckRunOptions{
		Name: check.Name, HeadSHA: check.Commit, DetailsURL: &check.DetailsURL, Status: new("completed"), Conclusion: &conclusion, Output: output,
		Actions: []*api.CheckRunAction{{Label: "Re-run", Description: "Read this pull request afresh", Identifier: "rerun"}},
	})
	if err != nil {
		return fmt.Errorf("posting the check run on %s: %w", gate.Short(check.Commit), err)
	}
	return nil
}
