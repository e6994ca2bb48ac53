// Package rules describes what runs later, as data: which files to watch, what
// in them executes, when, and how much a change to it matters.
package rules
