package doc

import (
	"errors"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/taintgate/taintgate/detectors/internal/text"
)

// tomlBuilder assembles tables from the library's stream of expressions.
type tomlBuilder struct {
	cursor text.Cursor
	keys   *keyCheck
	// index holds the latest value of each key of each table.
	index map[tomlKey]*Node
}

type tomlKey struct {
	table *Node
	name  string
}

func parseTOML(data []byte, keys *keyCheck) (*Node, error) {
	b := tomlBuilder{cursor: text.Cursor{Data: data}, keys: keys, index: map[tomlKey]*Node{}}
	root := &Node{Kind: Map, Line: 1, EndLine: 1, TextLine: 1}
	open := []*Node{root}
	var parser unstable.Parser
	for parser.Reset(data); parser.NextExpression(); {
		var err error
		if expr := parser.Expression(); expr.Kind == unstable.KeyValue {
			err = b.assign(open, expr)
		} else {
			open, err = b.header(root, expr)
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
	key := tomlKey{table, value.Key}
	if first := b.index[key]; first != nil {
		b.keys.inspect([]*Node{first, value})
	}
	b.index[key] = value
	table.Children = append(table.Children, value)
}

// descend follows all but the last part of a dotted key from the last table of
// path. It returns the longer path, and an empty table named for the last part.
func (b *tomlBuilder) descend(path []*Node, parts unstable.Iterator) ([]*Node, *Node, error) {
	for parts.Next() {
		line := b.cursor.Line(int(parts.Node().Raw.Offset))
		fresh := &Node{Kind: Map, Key: string(parts.Node().Data), Line: line, EndLine: line, TextLine: line}
		if len(path) > maxDepth {
			return nil, nil, tooDeep(line)
		}
		if parts.IsLast() {
			return path, fresh, nil
		}
		table := path[len(path)-1]
		switch next := b.index[tomlKey{table, fresh.Key}]; {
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
func (b *tomlBuilder) header(root *Node, expr *unstable.Node) ([]*Node, error) {
	path, table, err := b.descend([]*Node{root}, expr.Key())
	if err != nil {
		return nil, err
	}
	parent := path[len(path)-1]
	existing := b.index[tomlKey{parent, table.Key}]
	switch {
	case expr.Kind == unstable.ArrayTable:
		if existing == nil || existing.Kind != List {
			existing = &Node{Kind: List, Key: table.Key, Line: table.Line, TextLine: table.Line}
			b.add(parent, existing)
		}
		table.Key = ""
		existing.Children = append(existing.Children, table)
		path = append(path, existing, table)
	case existing != nil && existing.Kind == Map:
		path = append(path, existing)
	default:
		b.add(parent, table)
		path = append(path, table)
	}
	extend(path, table.Line)
	return path, nil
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
	if len(path) > maxDepth {
		return tooDeep(n.Line)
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
	n.Text = string(source.Data)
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
		item := &Node{Line: list.EndLine}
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
