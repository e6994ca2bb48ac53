// Package trigger holds what readers make of a file, and compares two versions
// of it.
package trigger

import (
	"slices"
	"strings"

	"github.com/taintgate/taintgate/rules"
)

// Max is the most triggers that a file may have. Readers stop there, and the
// file counts as unreadable.
const Max = 40_000

// Kind says which differences in a trigger matter.
type Kind uint8

// The kinds of trigger.
const (
	// Setting matters when it is added or changed.
	Setting Kind = iota
	// Command is like Setting, except that it may move within its file.
	Command
	// Reference names a source in Value. A new Version of it is only a bump.
	Reference
	// Code is one line of a program. Any edit matters, unless the file goes.
	Code
	// Guard matters when it is removed or changed.
	Guard
	// Minimum is a Guard whose number may rise.
	Minimum
	// Policy matters when it is added, changed or removed.
	Policy
	// Link never matters itself. It carries calls, or shows that a scope exists.
	Link
)

// Trigger is the smallest part of a file that can change on its own: one
// command of a script, one item of a list, one line of a program.
type Trigger struct {
	// Rule is empty in a script that no rule watches. Severity and Runs default
	// to the rule's.
	Rule     string
	Severity rules.Severity
	Runs     rules.When
	Kind     Kind

	// Scope names the part of the file that holds the trigger, such as a job. A
	// scope may be renamed, and takes its guards with it when it is removed.
	Scope string
	// Key identifies the trigger within its scope. It holds no list index, and
	// need not be unique.
	Key string
	// Value is what is compared. It is free of comments and formatting.
	Value string
	// Gist, if set, turns Text into what is equal for Commands that take the same values in different ways.
	Gist func(string) string
	// Version belongs to a Reference, and Ecosystem makes that a dependency.
	Version, Ecosystem string
	// Context is what governs the trigger, such as its environment.
	Context []Fact
	// Place lists the occasions and privileges that a Command runs with. One
	// that moves to a place with more of them is new.
	Place []string
	// Removable marks Code that governs no other, so that its mere removal is quiet.
	Removable bool
	// Shared marks a Setting or a Command that, like a Reference, is not new if
	// another file of the base has it.
	Shared bool
	// Inert marks a trigger that holds no code, so that a caller does not make it graver.
	Inert bool
	// Captured marks a Command whose output may go elsewhere than the log, as in a function.
	Captured bool
	// Inherited marks a privilege that a workflow gives to all its jobs.
	Inherited bool
	// Lends, if set, replaces Severity for the files that the trigger calls.
	Lends rules.Severity
	// Within, if set, is a Value that includes this one. A scope that had that gains nothing.
	Within string
	// Means, if set, is equal for Settings that do the same in other words, or in another file of their folder.
	Means string
	// Spurns lists how the privileges of a caller begin that do not reach this trigger.
	Spurns []string
	// Job is set on the Link that spans a workflow's job, and is its name.
	Job string
	// Terms are the tests that must all hold for a job to start. The job's Link has them,
	// and so does its condition, unless to skip the job may let another run unchecked.
	Terms []string

	// Label is a noun phrase such as "postinstall script". Triggers that share
	// one are reported together. Effect, if set, completes the sentence, and
	// Message replaces it.
	Label, Effect, Message string
	// Text is the source, as a reviewer should see it.
	Text          string
	Line, EndLine int

	// Names are those by which other commands run the trigger. They may hold
	// wildcards. A trigger with none runs whenever its file does.
	Names  []string
	Calls  []Call
	Danger Danger
	// Fetch is the earlier command that downloaded what this one runs.
	Fetch string
}

// Inherits reports whether t gains anything from being called by cause, which may be nil.
func (t *Trigger) Inherits(cause *Trigger) bool {
	if len(t.Spurns) == 0 || cause == nil || len(cause.Place) == 0 {
		return true
	}
	return slices.ContainsFunc(cause.Place, func(privilege string) bool { return !t.IsSpurning(privilege) })
}

// IsSpurning reports whether a caller's privilege does not reach t.
func (t *Trigger) IsSpurning(privilege string) bool {
	return slices.ContainsFunc(t.Spurns, func(start string) bool { return strings.HasPrefix(privilege, start) })
}

// Fact is one line of a trigger's context.
type Fact struct {
	Text string
	Line int
}

// Danger is something a command does that has a rule of its own.
type Danger struct {
	Rule string
	// Source tells this danger from another of its rule, as an address does.
	Source string
}

// Fetched reports whether the command runs code that the file does not show.
func (d Danger) Fetched() bool { return d.Rule == DownloadAndRun || d.Rule == DecodeAndRun }

// The rules that a Danger can name.
const (
	DownloadAndRun = "download-and-run"
	DecodeAndRun   = "decode-and-run"
	Disguised      = "disguised-script"
	WritesGit      = "script-writes-git-state"
	Unpinned       = "unpinned-package-run"
)

// Automatic reports whether an occasion comes with nobody deciding to run code.
func Automatic(when rules.When) bool {
	return when == rules.OnGit || when == rules.OnOpen || when == rules.OnAgent || when == rules.OnInstall
}
