package app

import (
	"maps"
	"slices"
	"testing"

	"github.com/taintgate/taintgate/internal/evaluate"
)

func FuzzDelivery(f *testing.F) {
	f.Add([]byte(`{"action": "closed", "installation": {"id": 1}, "repository": {"id": 2, "full_name": "acme/meadow", "default_branch": "main"},
		"pull_request": {"number": 3, "merged_at": "x", "body": "Generated with Claude Code"}, "issue": {"number": 3, "pull_request": {}},
		"comment": {"body": "/taintgate"}, "context": "taintgate", "sha": "0123456789012345678901234567890123456789", "ref": "refs/heads/main", "forced": true}`))
	events := slices.Collect(maps.Keys(readers()))
	f.Fuzz(func(t *testing.T, body []byte) {
		for _, event := range events {
			n, _ := readDelivery(event, body, "gate[bot]")
			for _, task := range n.tasks {
				if task.Installation == 0 || task.Commit != evaluate.CommitOrNothing(task.Commit) {
					t.Errorf("%s asks for %+v", event, task)
				}
			}
		}
	})
}
