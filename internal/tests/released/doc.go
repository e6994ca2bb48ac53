// Package released holds tests which fail if a name that a release offered has
// gone: a command, a flag, a rule, a policy key, a field of some output, an input
// or output of the Action, a route of the App, or an exported Go name.
//
// Each file in testdata lists one kind of name, sorted. Before a release, add
// what is new with
//
//	go test ./internal/tests/released -update
//
// which never removes a line.
package released
