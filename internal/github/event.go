package github

import "github.com/taintgate/taintgate/internal/gate"

// Event is the part of a payload that both the Action and the App read.
type Event struct {
	Action, After string
	Sender        struct{ Login, Type string }
	Changes       struct{ Body struct{ From string } }
	PullRequest   struct {
		Number   int
		Body     string
		MergedAt string `json:"merged_at"`
		Head     struct{ SHA string }
	} `json:"pull_request"`
	Issue struct {
		Number      int
		PullRequest *struct{} `json:"pull_request"`
	}
	MergeGroup AtHead `json:"merge_group"`
}

// AtHead is a part of a payload that is about one commit.
type AtHead struct {
	SHA string `json:"head_sha"`
}

// By returns the account that caused the event.
func (e Event) By() gate.Account {
	return gate.Account{Login: e.Sender.Login, Bot: e.Sender.Type == "Bot"}
}
