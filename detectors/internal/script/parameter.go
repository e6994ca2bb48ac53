package script

import (
	"path"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/taintgate/taintgate/detectors/internal/trigger"
	"github.com/taintgate/taintgate/internal/wildcard"
)

func (sh *shell) parameter(p *syntax.ParamExp) string {
	if p.Param == nil {
		return trigger.Unknown
	}
	value, known := sh.variable(p.Param.Value)
	if !known {
		value = sh.builtinVariable(p.Param.Value)
	}
	if p.Excl && sh.vars[value] != "" {
		value = sh.vars[value]
	}
	if p.Repl != nil && !p.Repl.All {
		value = strings.Replace(value, sh.expand(p.Repl.Orig), sh.expand(p.Repl.With), 1)
	}
	if p.Exp != nil {
		word := sh.expand(p.Exp.Word)
		switch p.Exp.Op {
		case syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull:
			if _, isUnknown := unknownName(value); (isUnknown || value == "") && word != "" {
				value = word
			}
			if p.Exp.Op == syntax.AssignUnset || p.Exp.Op == syntax.AssignUnsetOrNull {
				sh.allow(binding{name: p.Param.Value, value: value})
			}
		case syntax.AlternateUnset, syntax.AlternateUnsetOrNull:
			// An unknown variable may be unset, so the word is not certain.
			if _, isUnknown := unknownName(value); !isUnknown && value != "" {
				value = word
			}
		case syntax.RemSmallSuffix, syntax.RemLargeSuffix, syntax.RemSmallPrefix, syntax.RemLargePrefix:
			value = trimmed(value, word, p.Exp.Op)
		}
	}
	return value
}

// trimmed returns a value without the end or the start that a pattern matches, as far as that can be known.
func trimmed(value, pattern string, op syntax.ParExpOperator) string {
	if op == syntax.RemSmallSuffix && pattern == "/*" {
		return path.Dir(anonymous(value))
	}
	if len(value) > maxLine || strings.ContainsAny(value, "{"+sourceMark) || strings.Contains(value, self) {
		return value
	}
	isSuffix, isLarge := op == syntax.RemSmallSuffix || op == syntax.RemLargeSuffix, op == syntax.RemLargeSuffix || op == syntax.RemLargePrefix
	for n := range len(value) + 1 {
		if isLarge {
			n = len(value) - n
		}
		cut, rest := value[:n], value[n:]
		if isSuffix {
			cut, rest = value[len(value)-n:], value[:len(value)-n]
		}
		if rest != "" && strings.Count(rest, nameMark) == strings.Count(rest, nameEnd) && wildcard.Match(pattern, cut) {
			return rest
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
	case "PSScriptRoot":
		return trigger.Here
	case "IFS":
		return separator
	case "*", "@":
		if args, known := sh.lists["@"]; known {
			return strings.Join(args, " ")
		}
		return trigger.Unknown
	}
	position, err := strconv.Atoi(name)
	switch args := sh.lists["@"]; {
	case err != nil && name != "_":
		return unknown(name)
	case position >= 1 && position <= len(args):
		return args[position-1]
	}
	return trigger.Unknown
}

func (sh *shell) workingDirectory() string {
	if trigger.Anchored(sh.dir) {
		return sh.dir
	}
	return trigger.Join(trigger.Unknown, sh.dir)
}
