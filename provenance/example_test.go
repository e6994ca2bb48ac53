package provenance_test

import (
	"fmt"
	"log"

	"github.com/taintgate/taintgate/provenance"
)

func ExampleClassifier_Commit() {
	result := provenance.NewClassifier(nil, nil).Commit(provenance.Commit{
		Author:  provenance.Identity{Name: "Dana Reyes", Email: "dana@example.com"},
		Message: "Cache the index\n\nMade-with: Cursor\n",
	})
	fmt.Println(result.Origin, result.Agent)
	fmt.Println(result.Evidence[0].Text)
	// Output:
	// agent cursor
	// Made-with: Cursor
}

// A team's own agents and bots join the built-in ones.
func ExampleNewClassifier() {
	robo := provenance.Agent{Name: "robo", Branches: []string{"robo/"}}
	classifier := provenance.NewClassifier([]provenance.Agent{robo}, []string{"acme-release[bot]"})
	fmt.Println(classifier.Branch("robo/fix-login").Agent)
	fmt.Println(classifier.Account("acme-release[bot]").Origin)
	fmt.Println(classifier.Account("dana").Origin)
	// Output:
	// robo
	// bot
	// unmarked
}

// The note is what "git notes --ref taintgate show COMMIT" prints.
func ExampleParseRecord() {
	record, err := provenance.ParseRecord([]byte(`{"version": 1, "origin": "agent", "agent": "cursor",
		"merges": [{"pull": 12, "verdict": "approved", "approvals": [{"login": "ravi"}]}]}`))
	if err != nil {
		log.Fatal(err)
	}
	for _, merge := range record.Merges {
		fmt.Println(record.Agent, merge.Pull, merge.Verdict, merge.Approvers())
	}
	// Output: cursor 12 approved [ravi]
}
