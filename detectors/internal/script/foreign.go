package script

import (
	"slices"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/text"
	"github.com/taintgate/taintgate/detectors/internal/trigger"
)

// Code in a language other than shell is judged by its words, in lower case: it
// is a danger when a sink is handed something that came from a source.
var (
	downloadWords = []string{
		"fetch(", "urlopen(", "requests.get(", "requests.post(", "httpx.get(", "http.get(", "https.get(", "axios.get(", "axios(",
		"net::http", "uri.open(", "open-uri", "lwp::", "file_get_contents('http", `file_get_contents("http`, "new url(",
		"downloadstring", "invoke-restmethod", "invoke-webrequest", "irm ", "iwr ", "'https').get(", `"https").get(`, "'http').get(", `"http").get(`,
	}
	decodeWords = []string{
		"b64decode", "b32decode", "b85decode", "a85decode", "decodebytes(", "atob(", "'base64'", `"base64"`, "'hex')", `"hex")`,
		"base64_decode", "decode_base64", "decode64", "frombase64string", "fromhex(", "unhexlify(", "zlib.decompress(",
		"marshal.loads(", "codecs.decode(", "fromcharcode", "gzinflate(", "decodebase64",
	}
	sinkWords = []string{
		"eval(", "eval ", "exec(", "execsync(", "function(", "runinthiscontext(", "runinnewcontext(", "system(", "popen(",
		"subprocess.run(", "subprocess.call(", "check_call(", "check_output(", "spawn(", "spawnsync(", "evaluate(",
		"iex ", "iex(", "invoke-expression", "scriptblock]::create(",
	}
)

// maxTainted bounds the variables that are remembered as suspect.
const maxTainted = 256

// taint remembers which variables of a program hold something suspect.
type taint map[string]trigger.Danger

// follow reads one more statement, and returns the danger in it, if any.
func (t *taint) follow(code string) trigger.Danger {
	lower := strings.ToLower(code)
	origin := sourceIn(code, lower)
	if origin.Rule == "" && len(*t) == 0 {
		return origin
	}
	if arguments, ok := sinkArguments(lower); ok {
		// A callback or a pipe hands over what came earlier in the statement.
		handed := strings.Contains(lower, "=>") || strings.Contains(lower, ".then(") || strings.Contains(lower, "|")
		if handed && origin.Rule != "" || sourceIn(arguments, arguments).Rule != "" {
			return origin
		}
		if held := t.held(arguments); held.Rule != "" {
			return held
		}
	}
	target, value, ok := strings.Cut(lower, "=")
	if before, after, isWith := strings.Cut(lower, " as "); isWith && !ok {
		target, value = after, before
	}
	if origin.Rule == "" {
		origin = t.held(value)
	}
	if name := last(identifiers(target)); origin.Rule != "" && value != "" && len(*t) < maxTainted {
		if *t == nil {
			*t = taint{}
		}
		(*t)[name] = origin
	}
	return trigger.Danger{}
}

func (t taint) held(code string) trigger.Danger {
	for _, name := range identifiers(code) {
		if origin, ok := t[name]; ok {
			return origin
		}
	}
	return trigger.Danger{}
}

func identifiers(code string) []string {
	return strings.FieldsFunc(code, func(r rune) bool { return r > 0x7f || !isWordByte(byte(r)) })
}

func isWordByte(c byte) bool {
	return c == '_' || c >= '0' && c <= '9' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z'
}

func sourceIn(code, lower string) trigger.Danger {
	has := func(word string) bool { return indexWord(lower, word) >= 0 }
	switch {
	case slices.ContainsFunc(downloadWords, has):
		return trigger.Danger{Rule: trigger.DownloadAndRun, Source: digest(code)}
	case slices.ContainsFunc(decodeWords, func(word string) bool { return strings.Contains(lower, word) }) &&
		!strings.Contains(lower, "digest(") && !strings.Contains(lower, "randombytes("):
		return trigger.Danger{Rule: trigger.DecodeAndRun, Source: digest(code)}
	}
	return trigger.Danger{}
}

// sinkArguments returns what follows the first call that evaluates or executes.
func sinkArguments(lower string) (string, bool) {
	if end := strings.TrimRight(lower, ` "');`); strings.HasSuffix(end, "iex") && strings.Contains(end, "|") || strings.HasSuffix(end, ".then(eval") {
		return lower, true
	}
	for _, word := range sinkWords {
		i := indexWord(lower, word)
		before := lower[:max(i, 0)]
		switch {
		case i < 0:
		case word == "function(" && !strings.HasSuffix(before, "new "):
		case word == "exec(" && strings.HasSuffix(before, ".") && !strings.Contains(before, "child_process") && !strings.HasSuffix(before, "cp."):
			// A method of this name is far more often a regular expression's.
		default:
			return lower[i+len(word):], true
		}
	}
	return "", false
}

// indexWord finds word where it does not continue a longer name.
func indexWord(s, word string) int {
	for from := 0; ; from++ {
		i := strings.Index(s[from:], word)
		if i < 0 {
			return -1
		}
		if from += i; from == 0 || !isWordByte(s[from-1]) || !isWordByte(word[0]) {
			return from
		}
	}
}

// isPowerShell reports whether a command that parsed as shell may be meant for
// PowerShell, whose assignments and calls look like unknown commands.
func isPowerShell(name, source string) bool {
	return strings.EqualFold(name, "iex") || strings.EqualFold(name, "invoke-expression") || name == "" && strings.HasPrefix(source, "$")
}

// inline follows a piece of code in some other language.
func (sh *shell) inline(code string) {
	for _, line := range text.Lines(code) {
		sh.flag(sh.foreign.follow(line))
		for statement := range strings.SplitSeq(line, ";") {
			if len(statement) < len(line) && sh.current.Danger.Rule == "" {
				sh.flag(sh.foreign.follow(statement))
			}
		}
		if _, ok := sinkArguments(strings.ToLower(line)); ok {
			sh.quotedCommands(line)
		}
	}
}

// quotedCommands looks for dangers in the strings that a line hands to a shell.
// What they call is not followed: reach stops at a program in another language.
func (sh *shell) quotedCommands(line string) {
	calls := sh.current.Calls
	for _, literal := range stringLiterals(line) {
		if strings.Contains(literal, " ") {
			sh.nested(literal, stream{})
		}
	}
	sh.current.Calls = calls
}

func stringLiterals(line string) []string {
	var found []string
	for {
		open := strings.IndexAny(line, "'\"`")
		if open < 0 {
			return found
		}
		literal, rest, _ := strings.Cut(line[open+1:], line[open:open+1])
		found, line = append(found, literal), rest
	}
}
