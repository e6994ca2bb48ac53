package setup

import (
	"reflect"
	"testing"
)

func TestEverySpellingOfAWorkflowReadsAlike(t *testing.T) {
	for _, pair := range [][2]string{
		{"on: push", "on: {push: }"},
		{"on: [push, schedule]", "on: {push: {}, schedule: [{cron: '0 0 * * *'}]}"},
		{"on: {pull_request: {types: opened}}", "on: {pull_request: {types: [opened]}}"},
		{"concurrency: one", "concurrency: {group: one}"},
		{"jobs: {a: {environment: e, needs: b}}", "jobs: {a: {environment: {name: e}, needs: [b]}}"},
		{"jobs: {a: {steps: [{with: {App-ID: 7}}]}}", "x: &x {app-id: '7'}\njobs: {a: {steps: [{with: *x}]}}"},
	} {
		short, err := ParseWorkflow("w.yml", []byte(pair[0]))
		if long := must(ParseWorkflow("w.yml", []byte(pair[1]))); err != nil || !reflect.DeepEqual(short, long) {
			t.Errorf("%q: got %+v, %v; want %+v", pair[0], short, err, long)
		}
	}
}

func TestGatesAndTheirApps(t *testing.T) {
	type found struct {
		gate, asApp bool
		id          int64
	}
	for job, want := range map[string]found{
		"steps: [{uses: Acme/TaintGate@v1}]":                               {gate: true},
		"steps: [{parallel: [{uses: acme/taintgate@v1}]}]":                 {gate: true},
		"steps: [{id: taintgate, uses: acme/gate@v1, with: {app-id: 7}}]":  {true, true, 7},
		"steps: [{uses: acme/taintgate@v1, with: {app-id: '${{ x }}'}}]":   {true, true, 0},
		"steps: [{run: ./taintgate action, env: {INPUT_APP_ID: 7}}]":       {true, true, 7},
		"uses: acme/.github/.github/workflows/taintgate.yml@v1":            {gate: true},
		"steps: [{uses: acme/taintgate@v1, with: {task: Record}}]":         {},
		"steps: [{id: taintgate, run: taintgate scan, env: '${{ env }}'}]": {},
	} {
		var got found
		if gates := must(ParseWorkflow("w.yml", []byte("jobs: {a: {"+job+"}}"))).Gates(); len(gates) > 0 {
			got.gate = true
			got.id, got.asApp = gates[0].App()
		}
		if got != want {
			t.Errorf("%s: got %+v, want %+v", job, got, want)
		}
	}
}
