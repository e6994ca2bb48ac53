// Package detectors finds what a change makes run later. It compares the
// parsed base and head of the files that rules watch, and follows the commands
// in them to the files they reach. It never executes what it reads.
//
// [CompareFS] takes two file systems, and [Compare] any two implementations of [Tree].
package detectors
