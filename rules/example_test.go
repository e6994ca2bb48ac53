package rules_test

import (
	"fmt"

	"github.com/taintgate/taintgate/rules"
)

func ExampleLookup() {
	if rule, ok := rules.Lookup("npm-lifecycle-script"); ok {
		fmt.Println(rule.Severity, "and runs", rule.Runs.Phrase())
	}
	// Output: high and runs on install
}

func ExampleAll() {
	for _, rule := range rules.All() {
		if rule.Family == "vscode-tasks" {
			fmt.Println(rule.ID)
		}
	}
	// Output:
	// vscode-task
	// vscode-folder-open-task
}
