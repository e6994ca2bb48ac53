// Package scenario holds the tests that say what the gate must decide. Each
// plays a situation on a fake GitHub with real git repositories, runs the real
// command, and checks the status that stands afterwards.
//
// Dana opens the pull requests. Dana, Ravi and Mei have write access.
package scenario
