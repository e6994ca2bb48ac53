package script

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/taintgate/taintgate/detectors/internal/trigger"
)

// An expanded word holds sourceMark, an index into Session.sources and sourceEnd
// where downloaded or decoded text would stand.
const (
	sourceMark = "\x04"
	sourceEnd  = "\x05"
)

const (
	// self is the value of $0.
	self = trigger.Here + "/self"
	// maxValue keeps a chain of assignments from doubling a value without end.
	maxValue = 4096
)

// stream is what flows down a pipe: its text if known, its origin if suspect,
// and the file that it copies.
type stream struct {
	text   string
	origin trigger.Danger
	file   string
}

// run follows a statement, and returns what it writes to standard output.
func (sh *shell) run(stmt *syntax.Stmt, in stream) stream {
	for _, r := range stmt.Redirs {
		switch r.Op {
		case syntax.RdrIn:
			name := sh.expand(r.Word)
			in = stream{origin: sh.originOfFile(name), file: name}
		case syntax.WordHdoc:
			in = sh.literal(sh.expand(r.Word))
		case syntax.Hdoc, syntax.DashHdoc:
			in = sh.literal(sh.expand(r.Hdoc))
		}
	}
	out := sh.compound(stmt.Cmd, in)
	for _, r := range stmt.Redirs {
		switch r.Op {
		case syntax.RdrOut, syntax.AppOut, syntax.RdrClob, syntax.RdrAll, syntax.AppAll:
			if reader, ok := r.Word.Parts[0].(*syntax.ProcSubst); ok {
				sh.runAll(reader.Stmts, out)
			} else if r.N == nil || r.N.Value == "1" {
				sh.write(sh.expand(r.Word), out.origin)
			}
		}
	}
	return out
}

func (sh *shell) runAll(stmts []*syntax.Stmt, in stream) stream {
	var out stream
	for _, stmt := range stmts {
		out = merge(out, sh.run(stmt, in))
	}
	return out
}

func merge(earlier, later stream) stream {
	if later.origin.Rule == "" {
		later.origin = earlier.origin
	}
	return later
}

func (sh *shell) compound(cmd syntax.Command, in stream) stream {
	switch cmd := cmd.(type) {
	case nil:
		return in
	case *syntax.CallExpr:
		sh.assign(cmd.Assigns)
		return sh.command(sh.fields(cmd.Args), in)
	case *syntax.DeclClause:
		sh.assign(cmd.Args)
		return stream{}
	case *syntax.BinaryCmd:
		out := sh.run(cmd.X, in)
		if cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll {
			return sh.run(cmd.Y, out)
		}
		return merge(out, sh.run(cmd.Y, in))
	case *syntax.Subshell:
		return sh.subshell(cmd.Stmts, in)
	}
	var out stream
	syntax.Walk(cmd, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.WordIter:
			sh.bind(node)
			return false
		case *syntax.Stmt:
			out = merge(out, sh.run(node, in))
			return false
		}
		return true
	})
	return out
}

func (sh *shell) subshell(stmts []*syntax.Stmt, in stream) stream {
	dir := sh.dir
	defer func() { sh.dir = dir }()
	return sh.runAll(stmts, in)
}

func (sh *shell) assign(assigns []*syntax.Assign) {
	for _, a := range assigns {
		value := sh.expand(a.Value)
		if a.Array != nil {
			var items []string
			for _, item := range a.Array.Elems {
				items = append(items, sh.expand(item.Value))
			}
			value = choice(items)
		}
		if a.Name != nil && !a.Naked {
			sh.set(a.Name.Value, value)
		}
	}
}

func (sh *shell) bind(loop *syntax.WordIter) {
	if items := sh.fields(loop.Items); loop.Name != nil {
		sh.set(loop.Name.Value, choice(items))
	}
}

// choice writes the values that a variable takes in turn as a brace group.
func choice(items []string) string {
	if len(items) == 1 {
		return items[0]
	}
	return "{" + strings.Join(items, ",") + "}"
}

func (sh *shell) set(name, value string) {
	if len(value) > maxValue {
		value = sh.mark(sh.originOfText(value))
	}
	sh.vars[name] = value
}

func (sh *shell) fields(words []*syntax.Word) []string {
	var args []string
	for _, word := range words {
		value := sh.expand(word)
		if _, unquoted := word.Parts[0].(*syntax.ParamExp); unquoted {
			args = append(args, strings.Fields(value)...)
		} else {
			args = append(args, value)
		}
	}
	return args
}

// expand returns as much of a word's value as can be known without running it.
func (sh *shell) expand(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	return sh.expandParts(word.Parts, false)
}

func (sh *shell) expandParts(parts []syntax.WordPart, quoted bool) string {
	var b strings.Builder
	for _, part := range parts {
		var value string
		switch part := part.(type) {
		case *syntax.Lit:
			value = unescape(part.Value, quoted)
		case *syntax.SglQuoted:
			value = part.Value
			if part.Dollar && hasByteEscapes(value) {
				value = sh.mark(trigger.Danger{Rule: trigger.DecodeAndRun, Source: value})
			}
		case *syntax.DblQuoted:
			value = sh.expandParts(part.Parts, true)
		case *syntax.ParamExp:
			if value = sh.parameter(part); b.Len() > maxValue {
				value = sh.mark(sh.originOfText(value))
			}
		case *syntax.CmdSubst:
			out := sh.subshell(part.Stmts, stream{})
			if value = out.text; value == "" || out.origin.Rule != "" {
				value = sh.mark(out.origin)
			}
		case *syntax.ProcSubst:
			value = sh.mark(sh.subshell(part.Stmts, stream{}).origin)
		default:
			value = trigger.Unknown
		}
		b.WriteString(value)
	}
	return b.String()
}

func (sh *shell) parameter(p *syntax.ParamExp) string {
	if p.Param == nil {
		return trigger.Unknown
	}
	value, known := sh.vars[p.Param.Value]
	if !known {
		value = sh.builtinVariable(p.Param.Value)
	}
	if p.Exp != nil {
		word := sh.expand(p.Exp.Word)
		switch p.Exp.Op {
		case syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull:
			if value == trigger.Unknown && word != "" {
				value = word
			}
		case syntax.RemSmallSuffix:
			if word == "/*" {
				value = path.Dir(value)
			}
		}
	}
	return value
}

func (sh *shell) builtinVariable(name string) string {
	switch name {
	case "0", "BASH_SOURCE":
		return self
	case "PWD", "CURDIR":
		return sh.workingDirectory()
	case "HOME", "TMPDIR", "RUNNER_TEMP":
		return "/" + name
	case "SHELL", "BASH":
		return "sh"
	case "MAKE", "PYTHON", "NODE", "PERL", "NPM", "CURL", "WGET":
		return strings.ToLower(name)
	}
	return trigger.Unknown
}

func (sh *shell) workingDirectory() string {
	if trigger.Anchored(sh.dir) {
		return sh.dir
	}
	return trigger.Join(trigger.Unknown, sh.dir)
}

// unescape removes the backslashes that the shell would. Those of a Windows
// path become slashes.
func unescape(s string, quoted bool) string {
	if !strings.Contains(s, `\`) {
		return s
	}
	if strings.HasPrefix(s, `.\`) || slices.Contains([]string{".ps1", ".bat", ".cmd"}, path.Ext(s)) {
		return strings.ReplaceAll(s, `\`, "/")
	}
	var b strings.Builder
	for i := 0; i < len(s); i++ {
		if s[i] == '\\' && i+1 < len(s) && (!quoted || strings.IndexByte("$`\"\\", s[i+1]) >= 0) {
			i++
		}
		b.WriteByte(s[i])
	}
	return b.String()
}

// hasByteEscapes reports whether s spells several printable characters as
// numbers, which the escape of a colour code does not.
func hasByteEscapes(s string) bool {
	count := 0
	for i := 0; i+2 < len(s); i++ {
		if s[i] == '\\' && (s[i+1] == '1' || s[i+1] == 'x' && s[i+2] >= '2' && s[i+2] <= '7') {
			count++
		}
	}
	return count >= 3
}

// mark returns the text that stands for a value of the given origin.
func (sh *shell) mark(origin trigger.Danger) string {
	if origin.Rule == "" {
		return trigger.Unknown
	}
	sh.sources = append(sh.sources, origin)
	return sourceMark + strconv.Itoa(len(sh.sources)-1) + sourceEnd
}

// originOfText returns the origin of the first suspect value within s.
func (sh *shell) originOfText(s string) trigger.Danger {
	_, rest, _ := strings.Cut(s, sourceMark)
	number, _, _ := strings.Cut(rest, sourceEnd)
	if i, err := strconv.Atoi(number); err == nil && i >= 0 && i < len(sh.sources) {
		return sh.sources[i]
	}
	return trigger.Danger{}
}

// originOfFile returns the origin of a file's content, by its last name alone:
// it may be run from another directory, or through PATH.
func (sh *shell) originOfFile(name string) trigger.Danger {
	if strings.HasPrefix(name, sourceMark) && strings.HasSuffix(name, sourceEnd) {
		return sh.originOfText(name)
	}
	return sh.files[path.Base(name)]
}

func (sh *shell) literal(text string) stream {
	return stream{text: text, origin: sh.originOfText(text)}
}

func (sh *shell) write(name string, origin trigger.Danger) {
	if insideGit(name) {
		sh.flag(trigger.Danger{Rule: trigger.WritesGit, Source: name})
	}
	if base := path.Base(name); origin.Rule != "" && base != trigger.Unknown && !strings.HasPrefix(name, "/dev/") {
		sh.files[base] = origin
	}
}

// flag keeps the gravest danger of the current command.
func (sh *shell) flag(danger trigger.Danger) {
	switch current := &sh.current.Danger; {
	case current.Rule == "", danger.Fetched() && !current.Fetched():
		*current = danger
	case danger.Fetched() && danger != *current:
		current.Source = digest(current.Source, danger.Source)
	}
}
