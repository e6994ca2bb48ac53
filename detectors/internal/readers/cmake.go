package readers

import (
	"os"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/doc"
	"github.com/taintgate/taintgate/detectors/internal/memo"
	"github.com/taintgate/taintgate/detectors/internal/script"
	"github.com/taintgate/taintgate/detectors/internal/text"
	"github.com/taintgate/taintgate/detectors/internal/trigger"
)

const ruleCMakeConfigure = "cmake-configure-command"

// cmakeCommand is one call, with its name in lower case and its arguments unquoted.
type cmakeCommand struct {
	name      string
	args      []string
	line, end int
}

func cmakeCommands(data []byte) ([]cmakeCommand, error) {
	var all []cmakeCommand
	var current cmakeCommand
	lines, depth, src := text.Cursor{Data: data}, 0, string(data)
	for i, pieces := 0, 0; i < len(src); {
		if src[i] <= ' ' {
			i++
			continue
		}
		word, size := cmakeWord(src[i:])
		if pieces++; pieces > maxPieces {
			return nil, errTooManyPieces
		}
		switch c := src[i]; {
		case c == '(':
			depth++
		case c == ')' && depth > 0:
			if depth--; depth == 0 {
				current.end = lines.Line(i)
				all = append(all, current)
			}
		case c == '#':
		case depth == 0:
			current = cmakeCommand{name: strings.ToLower(word), line: lines.Line(i)}
		default:
			current.args = append(current.args, word)
		}
		i += size
	}
	if depth > 0 {
		return all, &doc.SyntaxError{Line: current.line, Reason: "a command has no closing parenthesis"}
	}
	return all, nil
}

// cmakeWord reads an argument, a comment or one byte of anything else.
func cmakeWord(s string) (word string, size int) {
	if bracket := strings.TrimPrefix(s, "#"); strings.HasPrefix(bracket, "[") {
		if body := strings.TrimLeft(bracket[1:], "="); strings.HasPrefix(body, "[") {
			word, rest, _ := strings.Cut(body[1:], "]"+bracket[1:len(bracket)-len(body)]+"]")
			return word, len(s) - len(rest)
		}
	}
	switch {
	case s[0] == '#':
		line, _, _ := strings.Cut(s, "\n")
		return "", len(line)
	case s[0] <= ' ' || s[0] == '(' || s[0] == ')':
		return "", 1
	}
	quoted := false
	for ; size < len(s) && (quoted || s[size] > ' ' && s[size] != '(' && s[size] != ')' && s[size] != '#'); size++ {
		switch s[size] {
		case '\\':
			size++
		case '"':
			if quoted = !quoted; !quoted && s[0] == '"' {
				return strings.ReplaceAll(s[1:size], `\"`, `"`), size + 1
			}
		}
	}
	size = min(size, len(s))
	return s[:size], size
}

// cmakeSetting matches the variables and properties that name a program.
var cmakeSetting = memo.Regexp(`^(?:\w*_LAUNCHER|RULE_LAUNCH_\w+|CMAKE_\w*(?:_COMPILER|_LINKER|TOOLCHAIN_FILE|MAKE_PROGRAM|_INCLUDE|_INCLUDE_BEFORE|` +
	`TOP_LEVEL_INCLUDES|MODULE_PATH|RULES_OVERRIDE|_EMULATOR|_CLANG_TIDY|_CPPCHECK|_CPPLINT|_COMPILE_OBJECT|_LINK_EXECUTABLE|TLS_VERIFY)|` +
	`FETCHCONTENT_SOURCE_DIR\w*|ENV\{(?:PATH|LD_\w+|BASH_ENV|CC|CXX)\})$|-fplugin=|^-wrapper`)

// rule returns the rule under which a command runs or fetches something, and
// reports whether it does. The empty rule is the reader's own.
func (c cmakeCommand) rule() (string, bool) {
	has := func(words ...string) bool {
		return slices.ContainsFunc(c.args, func(arg string) bool { return slices.Contains(words, arg) })
	}
	switch c.name {
	case "execute_process", "exec_program", "try_run", "load_command":
		return ruleCMakeConfigure, true
	case "cmake_language":
		return ruleCMakeConfigure, has("EVAL", "CALL", "SET_DEPENDENCY_PROVIDER")
	case "file":
		return ruleCMakeConfigure, has("DOWNLOAD", "UPLOAD")
	case "fetchcontent_declare", "fetchcontent_populate", "cpmaddpackage", "cpmfindpackage", "externalproject_add", "externalproject_add_step":
		return "", true
	case "add_custom_command", "add_custom_target":
		return "", has("COMMAND") || c.name == "add_custom_target" && len(c.args) > 1 && !has("DEPENDS", "SOURCES")
	case "include":
		// A bare name is one of CMake's own modules, or one that speaks for itself.
		return "", len(c.args) > 0 && strings.ContainsAny(c.args[0], "./$")
	case "install":
		return "", has("CODE", "SCRIPT")
	case "add_test":
		return "", has("sh", "bash", "curl", "wget", "pwsh", "powershell")
	case "set", "list", "string", "set_property", "set_target_properties", "add_compile_options", "target_compile_options":
		return "", slices.ContainsFunc(c.args, func(arg string) bool {
			// Each of the pattern's choices holds one of these, and most arguments hold none.
			return (strings.HasPrefix(arg, "CMAKE_") || text.ContainsOne(arg, "_LAUNCH", "FETCHCONTENT_", "ENV{", "-fplugin=", "-wrapper")) &&
				cmakeSetting().MatchString(arg)
		})
	}
	return "", false
}

// cmakeFile is the state of reading one file of CMake.
type cmakeFile struct {
	*file
	variables map[string]string
	// downloads holds the address of each file that is fetched with no hash.
	downloads map[string]string
}

// readCMake reads the commands that run or fetch something, and whatever gives
// them a value. Other lists of sources and options mean nothing to it.
func readCMake(f *file) {
	commands, err := cmakeCommands(f.data)
	f.fail(err)
	m, feeds := &cmakeFile{file: f, variables: map[string]string{}, downloads: map[string]string{}}, feeders(commands)
	var conditions []bool
	for i, c := range commands {
		switch rule, runs := c.rule(); {
		case c.name == "if":
			conditions = governedBy(f, conditions, len(c.args) == 1 && slices.Contains([]string{"FALSE", "OFF", "0"}, c.args[0]))
		case c.name == "endif":
			conditions = conditions[:max(0, len(conditions)-1)]
		case runs:
			m.command(c, rule, slices.Contains(conditions, true))
		case feeds[i] != nil:
			m.value(c, *feeds[i])
		}
	}
}

// cmakeLists are the keywords that only files and notes follow.
var cmakeLists = []string{"DEPENDS", "SOURCES", "BYPRODUCTS", "COMMENT", "MAIN_DEPENDENCY", "OUTPUT"}

func isCMakeKeyword(arg string) bool {
	return len(arg) > 2 && strings.Trim(arg, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == ""
}

// executed returns the arguments, without the lists of files.
func (c cmakeCommand) executed() []string {
	listing := false
	return slices.DeleteFunc(slices.Clone(c.args), func(arg string) bool {
		if isCMakeKeyword(arg) {
			listing = slices.Contains(cmakeLists, arg) && strings.HasPrefix(c.name, buildStep)
		}
		return listing
	})
}

func (m *cmakeFile) template(c cmakeCommand) trigger.Trigger {
	return trigger.Trigger{Key: c.name, Label: c.name, Line: c.line, EndLine: c.end, Text: c.name + "(" + strings.Join(c.args, " ") + ")"}
}

// expand fills in variables, and names the interpreter that one stands for.
func (m *cmakeFile) expand(arg string) string {
	return os.Expand(arg, func(name string) string {
		program, isProgram := strings.CutSuffix(strings.ToLower(name), "_executable")
		switch value, known := m.variables[name]; {
		case known:
			return m.filled(value)
		case name == "CMAKE_COMMAND":
			return "cmake"
		case isProgram:
			return program
		}
		return "${" + name + "}"
	})
}

func (m *cmakeFile) command(c cmakeCommand, rule string, disabled bool) {
	t, args := m.template(c), c.executed()
	if t.Rule = rule; disabled {
		t.Context = []trigger.Fact{{Text: "if(FALSE)", Line: c.line}}
	}
	if i := slices.Index(args, "GIT_TAG") + 1; i > 1 && i < len(args) {
		tag := t
		tag.Kind, tag.Value, tag.Version, args[i] = trigger.Reference, args[0], args[i], ""
		m.add(tag)
	}
	var shell []string
	switch {
	case c.name == "include" && len(args) > 0:
		name := anchor(m.expand(args[0]))
		t.Calls = []trigger.Call{{Runner: trigger.Include, Path: name, Dir: trigger.Here}}
		if address, ok := m.downloads[args[0]]; ok {
			t.Danger = trigger.Danger{Rule: trigger.DownloadAndRun, Source: address}
		}
	case c.name == "file" && len(args) > 2 && !slices.Contains(args, "EXPECTED_HASH"):
		m.downloads[args[2]] = args[1]
		shell = []string{"curl", script.Quote(args[1]), "-o", script.Quote(m.expand(args[2]))}
	default:
		shell = m.commandLines(c.name, args)
	}
	m.opaque(t, c.name+" "+strings.Join(args, " "), strings.Join(shell, " "), trigger.Unknown)
}

// commandLines returns the words of each COMMAND as shell.
func (m *cmakeFile) commandLines(name string, args []string) (words []string) {
	separator, running := ";", false
	if name == "execute_process" {
		separator = "|"
	}
	for _, arg := range args {
		switch {
		case isCMakeKeyword(arg) && arg != "ARGS":
			if running = strings.HasSuffix(arg, "COMMAND"); running && len(words) > 0 {
				words = append(words, separator)
			}
		case running && slices.Contains([]string{"|", "&&", ">"}, arg):
			words = append(words, arg)
		case running:
			words = append(words, script.Quote(m.expand(arg)))
		}
	}
	return words
}
