//go:build !linux

package heap

// useLargePages does nothing on this system.
func useLargePages(int) {}
