// Package endtoend holds the tests and benchmarks that run the built taintgate
// binary on repositories made by real git, and measure its time and memory.
package endtoend
