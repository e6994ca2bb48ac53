package drill

import (
	"strings"

	"github.com/taintgate/taintgate/internal/install/doctor"
)

// Result is all that one drill found. It holds no token.
type Result struct {
	// Checkup has one check for each step, whether or not the drill reached it.
	doctor.Checkup
	Server string `json:"server"`
	// Pull is the drill's pull request, or 0 if none was opened.
	Pull        int        `json:"pull_request,omitempty"`
	Interrupted bool       `json:"interrupted"`
	Questions   []Question `json:"questions"`
	// Left is what the drill made and could not remove.
	Left []Leftover `json:"left"`
}

// Answer is what a drill learnt of a question.
type Answer string

// The answers, in the words that are shown.
const (
	Yes Answer = "yes"
	No  Answer = "no"
	// Open means that this drill did not settle the question.
	Open Answer = "open"
)

// Question is something that the gate assumes of GitHub, and that GitHub's
// documentation does not promise.
type Question struct {
	ID     string `json:"id"`
	Text   string `json:"question"`
	Answer Answer `json:"answer"`
	// Detail is what was seen, or why nothing was.
	Detail string `json:"detail"`
}

// Leftover is one thing that a person has to remove.
type Leftover struct {
	What string `json:"what"`
	Why  string `json:"why"`
	Mend string `json:"mend"`
}

// hide removes a secret from every text that can quote a server.
func (r *Result) hide(secret string) {
	var texts []*string
	for i := range r.Checks {
		texts = append(texts, &r.Checks[i].Summary, &r.Checks[i].Mend)
	}
	for i := range r.Questions {
		texts = append(texts, &r.Questions[i].Detail)
	}
	for i := range r.Left {
		texts = append(texts, &r.Left[i].Why)
	}
	for _, text := range texts {
		*text = strings.ReplaceAll(*text, secret, "***")
	}
}
