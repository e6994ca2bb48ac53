package released

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	commandLine = regexp.MustCompile(`(?m)^  ([a-z][a-z-]*) `)
	flagLine    = regexp.MustCompile(`(?m)^  (?:(-\w), |    )(--\S+)`)
)

func TestCommandsAndFlags(t *testing.T) {
	var commands, flags []string
	for queue := [][]string{{"taintgate"}}; len(queue) > 0; queue = queue[1:] {
		words, command := queue[0], strings.Join(queue[0], " ")
		commands = append(commands, command)
		help := run(t, nil, slices.Concat(words[1:], []string{"--help"})...)
		_, list, _ := strings.Cut(help, "\nAvailable Commands:\n")
		list, _, _ = strings.Cut(list, "\n\n")
		for _, match := range commandLine.FindAllStringSubmatch(list, -1) {
			queue = append(queue, slices.Concat(words, match[1:]))
		}
		_, list, _ = strings.Cut(help, "\nFlags:\n")
		for _, match := range flagLine.FindAllStringSubmatch(list, -1) {
			short, long := match[1], match[2]
			flags = append(flags, command+" "+long)
			if short != "" {
				flags = append(flags, command+" "+long+" "+short)
			}
			for _, value := range choices(t, words[1:], long) {
				flags = append(flags, command+" "+long+"="+value)
			}
		}
	}
	stillOffered(t, "commands", commands)
	stillOffered(t, "flags", flags)
}

// choices returns the values that a shell's completion offers for a flag.
func choices(t *testing.T, command []string, flag string) []string {
	if flag == "--help" || flag == "--version" {
		return nil
	}
	lines := strings.Fields(run(t, nil, slices.Concat([]string{"__completeNoDesc"}, command, []string{flag + "="})...))
	return lines[:len(lines)-1] // The last line is a directive for the shell.
}

func TestRules(t *testing.T) {
	var ids []string
	for _, rule := range decode[[]struct{ ID string }](t, run(t, nil, "rules", "--format", "json")) {
		ids = append(ids, rule.ID)
	}
	stillOffered(t, "rules", ids)
}

// schema is the part of a JSON Schema that leads to keys and to their choices.
type schema struct {
	Ref         string `json:"$ref"`
	Properties  map[string]*schema
	Definitions map[string]*schema
	Items       *schema
	AnyOf       []*schema
	Enum        []any
}

func (s *schema) keys(root *schema, path string) (keys []string) {
	if s == nil {
		return nil
	}
	for _, other := range append(s.AnyOf, s.Items, root.Definitions[strings.TrimPrefix(s.Ref, "#/definitions/")]) {
		keys = append(keys, other.keys(root, path)...)
	}
	for name, property := range s.Properties {
		key := strings.TrimPrefix(path+"."+name, ".")
		keys = append(append(keys, key), property.keys(root, key)...)
	}
	for _, value := range s.Enum {
		if word, ok := value.(string); ok {
			keys = append(keys, path+"="+word)
		}
	}
	return keys
}

func TestPolicyKeys(t *testing.T) {
	root := decode[*schema](t, run(t, nil, "schema"))
	stillOffered(t, "policy-keys", root.keys(root, ""))

	// The schema is only for editors, so the parser must take each key as well.
	s := newSite(t)
	for _, key := range frozen(t, "policy-keys", nil) {
		path, value, _ := strings.Cut(key, "=")
		text := path + ": " + value
		if list, field, nested := strings.Cut(path, "."); nested {
			text = list + ": [{" + field + ": " + value + "}]"
		}
		s.git.Write("trial.yml", text)
		_, stderr, _ := try(t, s.env, "scan", "-C", s.git.Dir, "--policy", s.git.Path("trial.yml"))
		if strings.Contains(stderr, "unknown key") || value != "" && stderr != "" {
			t.Errorf("policy-keys: %q was released, and is refused: %s", key, stderr)
		}
	}
}
