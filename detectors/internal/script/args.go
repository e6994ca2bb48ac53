package script

import (
	"slices"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/text"
)

// In this file, valued lists the flags that take a value, separated by spaces.

func among(list, word string) bool { return text.Among(list, word) }

func isFlag(arg string) bool { return len(arg) > 1 && arg[0] == '-' }

// skipFlags returns args from the first that is neither a flag nor its value.
func skipFlags(args []string, valued string) []string {
	for len(args) > 0 && isFlag(args[0]) {
		if among(valued, args[0]) && len(args) > 1 {
			args = args[1:]
		}
		args = args[1:]
	}
	return args
}

// operands returns the arguments that are neither flags nor their values.
func operands(args []string, valued string) []string {
	var plain []string
	for args = skipFlags(args, valued); len(args) > 0; args = skipFlags(args[1:], valued) {
		plain = append(plain, args[0])
	}
	return plain
}

// values returns what follows the given flags, in any of the forms "-o x",
// "-ox", "-so x" and "--output=x".
func values(args []string, valued string) []string {
	var found []string
	for i, arg := range args {
		// In each form, the argument begins as the flag does.
		if arg == "" || arg[0] != '-' && !strings.HasPrefix(valued, arg[:1]) && !strings.Contains(valued, " "+arg[:1]) {
			continue
		}
		for flag := range strings.FieldsSeq(valued) {
			short := len(flag) == 2 && isFlag(arg) && arg[1] != '-'
			if value, ok := strings.CutPrefix(arg, flag+"="); ok {
				found = append(found, value)
			} else if (arg == flag || short && arg[len(arg)-1] == flag[1]) && i+1 < len(args) {
				found = append(found, args[i+1])
			} else if short && arg[1] == flag[1] && len(arg) > 2 {
				found = append(found, arg[2:])
			}
		}
	}
	return found
}

// hasFlag reports whether a one-letter flag is given, alone or in a bundle.
func hasFlag(args []string, letter byte) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		return isFlag(arg) && arg[1] != '-' && strings.IndexByte(arg, letter) > 0
	})
}

func isAssignment(arg string) bool {
	name, _, ok := strings.Cut(arg, "=")
	return ok && name != "" && !strings.ContainsAny(name, "/-. ")
}

func first(args []string) string {
	if len(args) == 0 {
		return ""
	}
	return args[0]
}

func last(args []string) string { return first(args[max(0, len(args)-1):]) }

func tail(args []string) []string { return args[min(1, len(args)):] }

// Quote returns s as one word of a shell command. Variables stay variables.
func Quote(s string) string {
	if s != "" && !strings.ContainsAny(s, " \t\n'\"\\|&;<>()#`") {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
