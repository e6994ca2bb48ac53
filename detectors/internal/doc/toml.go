package doc

import (
	"errors"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/taintgate/taintgate/detectors/internal/text"
)

// tomlBuilder assembles tables from the library's stream of expressions.
type tomlBuilder struct {
	cursor text.Cursor
	*stream
	// index holds the latest value of each key of each large table.
	index map[*Node]map[string]*Node
	// run is the top-level array whose last item took every node since mark.
	run  *Node
	mark int
}

func parseTOML(data []byte, s *stream) (*Node, error) {
	b := tomlBuilder{cursor: text.Cursor{Data: data}, stream: s, index: map[*Node]map[string]*Node{}}
	root := &Node{Kind: Map, Line: 1, EndLine: 1, TextLine: 1}
	open := append(make([]*Node, 0, smallMap), root)
	var parser unstable.Parser
	for parser.Reset(data); parser.NextExpression(); {
		var err error
		if expr := parser.Expression(); expr.Kind == unstable.KeyValue {
			err = b.assign(open, expr)
		} else {
			open, err = b.header(open[:1], expr)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := parser.Error(); err != nil {
		offset := len(data)
		if cause, ok := errors.AsType[*unstable.ParserError](err); ok {
			offset = cap(data) - cap(cause.Highlight)
		}
		return nil, &SyntaxError{b.cursor.Line(offset), err.Error()}
	}
	return root, nil
}

func (b *tomlBuilder) add(table, value *Node) {
	if first := b.find(table, value.Key); first != nil {
		b.keys.inspect([]*Node{first, value})
	}
	table.Children = append(table.Children, value)
	if size := len(table.Children); size == smallMap+1 {
		b.index[table] = map[string]*Node{}
		for _, child := range table.Children {
			b.index[table][child.Key] = child
		}
	} else if size > smallMap {
		b.index[table][value.Key] = value
	}
}

func (b *tomlBuilder) find(table *Node, key string) *Node {
	if len(table.Children) > smallMap {
		return b.index[table][key]
	}
	return table.Get(key)
}

// keep copies a key or a value, unless it is only streamed.
func (b *tomlBuilder) keep(data []byte) string {
	if b.visit != nil {
		return text.View(data)
	}
	return string(data)
}

// flush streams the items of a top-level array when another is about to open,
// since no later header can reach them.
func (b *tomlBuilder) flush(list *Node) {
	for _, item := range list.Children {
		b.visit(list.Key, item)
	}
	list.Children = list.Children[:0]
	if b.run == list {
		b.used = b.mark
	}
	b.run, b.mark = list, b.used
}

// descend follows all but the last part of a dotted key from the last table of
// path. It returns the longer path, and an empty table named for the last part.
func (b *tomlBuilder) descend(path []*Node, parts unstable.Iterator) ([]*Node, *Node, error) {
	for parts.Next() {
		line := b.cursor.Line(int(parts.Node().Raw.Offset))
		fresh := b.node(line)
		fresh.Kind, fresh.Key = Map, b.keep(parts.Node().Data)
		if err := b.checkBounds(path, line); err != nil {
			return nil, nil, err
		}
		if parts.IsLast() {
			return path, fresh, nil
		}
		table := path[len(path)-1]
		switch next := b.find(table, fresh.Key); {
		case next != nil && next.Kind == Map:
			path = append(path, next)
		case next != nil && len(next.Children) > 0 && next.Children[len(next.Children)-1].Kind == Map:
			path = append(path, next, next.Children[len(next.Children)-1])
		default:
			b.add(table, fresh)
			path = append(path, fresh)
		}
	}
	return nil, nil, &SyntaxError{b.cursor.Line(0), "empty key"}
}

// header opens a [table] or an [[item]], and returns the path to it.
func (b *tomlBuilder) header(root []*Node, expr *unstable.Node) ([]*Node, error) {
	path, table, err := b.descend(root, expr.Key())
	if err != nil {
		return nil, err
	}
	parent := path[len(path)-1]
	existing := b.find(parent, table.Key)
	switch {
	case expr.Kind == unstable.ArrayTable:
		if existing == nil || existing.Kind != List {
			existing = &Node{Kind: List, Key: table.Key, Line: table.Line, TextLine: table.Line}
			b.add(parent, existing)
		}
		if b.visit != nil && len(path) == 1 {
			line := table.Line
			b.flush(existing)
			table = b.node(line)
		}
		table.Kind, table.Key = Map, ""
		existing.Children = append(existing.Children, table)
		path = append(path, existing, table)
	case existing != nil && existing.Kind == Map:
		path = append(path, existing)
	default:
		b.add(parent, table)
		path = append(path, table)
	}
	if path[1] != b.run {
		b.run = nil
	}
	extend(path, table.Line)
	return path, nil
}

func (b *tomlBuilder) checkBounds(path []*Node, line int) error {
	if len(path) > maxDepth {
		return tooDeep(line)
	}
	return b.checkSize(line)
}

func extend(path []*Node, line int) {
	for _, n := range path {
		n.EndLine = max(n.EndLine, line)
	}
}

func (b *tomlBuilder) assign(path []*Node, expr *unstable.Node) error {
	path, n, err := b.descend(path, expr.Key())
	if err != nil {
		return err
	}
	if err := b.value(path, n, expr.Value()); err != nil {
		return err
	}
	n.EndLine = b.cursor.Line(int(expr.Raw.Offset + expr.Raw.Length))
	b.add(path[len(path)-1], n)
	extend(path, n.EndLine)
	return nil
}

// value fills n, whose Line is the best known so far: an array has no position.
func (b *tomlBuilder) value(path []*Node, n *Node, source *unstable.Node) error {
	if err := b.checkBounds(path, n.Line); err != nil {
		return err
	}
	if source.Kind != unstable.Array && source.Raw.Length > 0 {
		n.Line = b.cursor.Line(int(source.Raw.Offset))
	}
	n.TextLine, n.EndLine = n.Line, n.Line
	switch source.Kind {
	case unstable.Array:
		return b.array(append(path, n), source)
	case unstable.InlineTable:
		n.Kind = Map
		for pairs := source.Children(); pairs.Next(); {
			if err := b.assign(append(path, n), pairs.Node()); err != nil {
				return err
			}
		}
		return nil
	case unstable.Bool:
		n.Kind = Bool
	case unstable.Integer, unstable.Float:
		n.Kind = Number
	default:
		n.Kind = String
	}
	n.Text = b.keep(source.Data)
	if n.Kind == String {
		n.EndLine = b.cursor.Line(int(source.Raw.Offset + source.Raw.Length))
	}
	if n.EndLine > n.Line && b.cursor.Data[int(source.Raw.Offset)+len(`"""`)] == '\n' {
		n.TextLine++
	}
	return nil
}

func (b *tomlBuilder) array(path []*Node, source *unstable.Node) error {
	list := path[len(path)-1]
	list.Kind = List
	for items := source.Children(); items.Next(); {
		item := b.node(list.EndLine)
		if err := b.value(path, item, items.Node()); err != nil {
			return err
		}
		if item.Kind == List && len(item.Children) > 0 {
			item.Line = item.Children[0].Line
		}
		list.Children = append(list.Children, item)
		list.EndLine = item.EndLine
	}
	return nil
}
