package script

import (
	"errors"
	"runtime"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// A syntax tree takes some hundred times the memory of its source, and a stack
// frame or more for each level. A longer script is read line by line, and a deeper one is an error too.
const (
	maxScript = 256 << 10
	maxDepth  = 400
	maxFrames = 4000
)

var errTooDeep = errors.New("nested too deeply")

// Parsers and printers have buffers that are larger than most scripts.
var (
	parsers  = sync.Pool{New: func() any { return syntax.NewParser() }}
	printers = sync.Pool{New: func() any { return syntax.NewPrinter(syntax.Minify(true)) }}
)

func (s *Session) parse(src string) (*syntax.File, bool) {
	if len(src) > maxScript {
		return nil, false
	}
	parser := parsers.Get().(*syntax.Parser)
	file, err := parser.Parse(shallowReader{strings.NewReader(keepCarriageReturns(src))}, "")
	parsers.Put(parser)
	if err != nil {
		s.within(!errors.Is(err, errTooDeep))
		return nil, false
	}
	depth, ok := 0, true
	syntax.Walk(file, func(node syntax.Node) bool {
		if node == nil {
			depth--
			return true
		}
		if ok = ok && depth < maxDepth; ok {
			depth++
		}
		return ok
	})
	return file, s.within(ok)
}

// shallowReader fails once its caller's stack is deep. The parser recurses with
// no limit of its own, but asks for more input after every kilobyte.
type shallowReader struct{ src *strings.Reader }

func (r shallowReader) Read(p []byte) (int, error) {
	var frame [1]uintptr
	if r.src.Size() > int64(r.src.Len()) && r.src.Len() > 0 && runtime.Callers(maxFrames, frame[:]) > 0 {
		return 0, errTooDeep
	}
	return r.src.Read(p)
}

// hideExpressions turns each ${{ expression }}, which a CI system fills in
// before any shell sees it, into a variable of the same length.
func hideExpressions(src string) string {
	var b strings.Builder
	for {
		before, rest, _ := strings.Cut(src, "${{")
		expression, after, ok := strings.Cut(rest, "}}")
		if !ok {
			return hideAttributes(b.String() + src)
		}
		name := "_" + digest(expression)
		name += strings.Repeat("_", max(0, len(expression)+2-len(name)))
		b.WriteString(before + "${" + name[:len(expression)+2] + "}")
		src = after
	}
}
