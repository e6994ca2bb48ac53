package cli

import (
	"os"

	"golang.org/x/sys/windows"
)

// enableEscapes asks the console to interpret escapes, which older ones cannot.
func enableEscapes(console *os.File) bool {
	var mode uint32
	handle := windows.Handle(console.Fd())
	return windows.GetConsoleMode(handle, &mode) == nil &&
		windows.SetConsoleMode(handle, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
