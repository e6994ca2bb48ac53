package policy

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/taintgate/taintgate/internal/inert"
	"github.com/taintgate/taintgate/internal/suggest"
)

const (
	nullTag = "!!null"
	// maxItems bounds each list, and with it what aliases can multiply.
	maxItems = 1000
)

// field checks the value of key and stores it.
type field func(value *yaml.Node, key string) error

type fields map[string]field

func fault(node *yaml.Node, format string, args ...any) error {
	return &Error{Line: max(node.Line, 1), Message: fmt.Sprintf(format, args...)}
}

func quote(s string) string { return strconv.Quote(inert.Clip(s, 60)) }

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.ShortTag() == nullTag }

// mapping reads each key of node with its field. A key with no value keeps its
// default.
func mapping(node *yaml.Node, what string, known fields) error {
	if isNull(node) {
		return nil
	}
	if node.Kind != yaml.MappingNode {
		return fault(node, "%s must be a mapping with the keys %s", what, strings.Join(slices.Sorted(maps.Keys(known)), ", "))
	}
	lines := map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := resolve(pair[0]).Value, resolve(pair[1])
		read, ok := known[key]
		if !ok {
			nearest := suggest.Nearest(key, slices.Sorted(maps.Keys(known)))
			return fault(pair[0], "unknown key %s; did you mean %q?", quote(key), nearest)
		}
		if first, repeated := lines[key]; repeated {
			return fault(pair[0], "%s is already set on line %d; keep one", key, first)
		}
		lines[key] = pair[0].Line
		if isNull(value) {
			continue
		}
		if err := read(value, key); err != nil {
			return err
		}
	}
	return nil
}

// list reads a sequence. A single item may stand without the brackets.
func list[T any](into *[]T, read func(*yaml.Node, string) (T, error)) field {
	return func(node *yaml.Node, key string) error {
		items := node.Content
		if node.Kind != yaml.SequenceNode {
			items = []*yaml.Node{node}
		}
		if len(items) > maxItems {
			return fault(node, "%s has more than %d entries; shorten it", key, maxItems)
		}
		for _, item := range items {
			value, err := read(resolve(item), key)
			if err != nil {
				return err
			}
			*into = append(*into, value)
		}
		return nil
	}
}

func text(node *yaml.Node, key string) (string, error) {
	value := strings.TrimSpace(node.Value)
	if node.Kind != yaml.ScalarNode || isNull(node) || value == "" {
		return "", fault(node, "%s needs a piece of text here", key)
	}
	return value, nil
}

func scalar(into *string) field {
	return func(node *yaml.Node, key string) (err error) {
		*into, err = text(node, key)
		return err
	}
}

func choice[T ~string](into *T, options ...T) field {
	return func(node *yaml.Node, key string) error {
		if *into = T(node.Value); slices.Contains(options, *into) {
			return nil
		}
		names := make([]string, len(options))
		for i, option := range options {
			names[i] = string(option)
		}
		return fault(node, "%s cannot be %s; use %s", key, describe(node), strings.Join(names, " or "))
	}
}

func count(into *int) field {
	return func(node *yaml.Node, key string) (err error) {
		if *into, err = strconv.Atoi(node.Value); err != nil || *into < 1 {
			return fault(node, "%s cannot be %s; use a whole number, 1 or more", key, describe(node))
		}
		return nil
	}
}

func boolean(into *bool) field {
	return func(node *yaml.Node, key string) error {
		if node.Kind != yaml.ScalarNode || node.Decode(into) != nil {
			return fault(node, "%s cannot be %s; use true or false", key, describe(node))
		}
		return nil
	}
}

func describe(node *yaml.Node) string {
	switch node.Kind {
	case yaml.SequenceNode:
		return "a list"
	case yaml.MappingNode:
		return "a mapping"
	default:
		return quote(node.Value)
	}
}
