// Package doc parses configuration formats into one tree that remembers its
// lines, so that a rule reads JSON, YAML, TOML, XML and INI alike.
package doc

// Kind is the type of a [Node].
type Kind uint8

// The kinds of node.
const (
	Null Kind = iota
	String
	Number
	Bool
	List
	Map
)

// Node is one parsed value. Aliases and merge keys are already expanded.
type Node struct {
	Kind Kind
	// Key is the name under which a map holds this node.
	Key string
	// Text is a scalar's value, unquoted and unescaped.
	Text string
	// Tag is a YAML tag other than the standard ones, such as "!reference".
	Tag string
	// Line and EndLine span the node, with its key, counting from 1.
	Line, EndLine int
	// TextLine is the line on which Text begins.
	TextLine int
	// Children are a list's items or a map's values, in the file's order.
	Children []*Node
}

// Get follows keys through nested maps. It returns nil where one is missing,
// and accepts a nil receiver.
func (n *Node) Get(keys ...string) *Node {
	for _, key := range keys {
		if n == nil || n.Kind != Map {
			return nil
		}
		var next *Node
		for _, child := range n.Children {
			if child.Key == key {
				next = child
			}
		}
		n = next
	}
	return n
}
