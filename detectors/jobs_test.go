package detectors_test

import (
	"maps"
	"testing"
)

func TestAFindingInAWorkflowNamesItsJob(t *testing.T) {
	const workflow = "on: issues\njobs:\n  first:\n    steps:\n      - run: one\n  second:\n    steps:\n      - run: two\n"
	got := map[string]string{}
	for _, f := range compare(t, input(t, nil, files{".github/workflows/a.yml": workflow})).Findings {
		got[f.After] = f.Job
	}
	if want := map[string]string{"on: issues": "", "one": "first", "two": "second"}; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
