// Package usage marks the errors that lie in what the user typed or configured.
package usage

import "fmt"

// Error is a fault that running the command again will not mend.
type Error struct{ error }

// Errorf formats an [Error].
func Errorf(format string, args ...any) error { return Error{fmt.Errorf(format, args...)} }
