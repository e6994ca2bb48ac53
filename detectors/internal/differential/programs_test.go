package differential

import "testing"

func TestMake(t *testing.T) {
	samples := grammar{head: "first: all\n", tail: "\nall:: ; @: $(USED)\n", pieces: []string{
		"all::\n", "\ttouch MARK\n", "\tA=1 touch MARK\n", "all:: ; touch MARK\n", "\n", "# note\n", "# note \\\n", "# note \\\\\n",
		"A = 1 \\\\\\\n", "A = 1\n", "# a\rdefine A\n", "all:: define\ndefine: ; touch MARK\n", "define = 1\n", "A= define\n",
		"define A\nb\nendef # done\n", "define A\n\tendef\nendef\n", "define A\ndefine B\nendef\nendef\n", "define A\nb \\\nendef\nendef\n",
		"override export define A\n# \nendef\n", "define A !=\ntouch MARK\nendef\n", "define USED\n# $(shell touch MARK)\nendef\n",
		"A != touch MARK\n", "A := $(shell touch MARK)\n", "A := ${shell\ttouch MARK}\n", "A := $(call shell,touch MARK)\n",
		"A := $(shell\\\n touch MARK)\n", "A := \\# $(shell touch MARK)\n", "A := $(if #,$(shell touch MARK))\n",
		"all::\n\t# note \\\n\ttouch MARK\n", "all:: ; # note \\\n\ttouch MARK\n", ".PHONY other: ; touch MARK\nall:: other\n",
		".RECIPEPREFIX = >\n", ".RECIPEPREFIX =\n", "all::\n>A=1 touch MARK\n", "ifeq (a,b)\n.RECIPEPREFIX = >\nendif\n",
		"ifeq (a,b)\nA = 1\nendif\n", "ifeq (a,a)\n", "endif\n", "R = all::\n$(R)\n\tA=1 touch MARK\n",
		"B_C = touch MARK\nN = C\nall:: ; $(B_$(N))\n", "D = touch MARK\nN = D\nall:: ; $($(N))\n", "E = touch MARK\nall:: ; $(value E)\n",
		"override export F = touch MARK\nall:: ; sh -c 'eval $$F'\n", "ifdef = touch MARK\nall:: ; $(ifdef)\n", "G = touch MARK\nall:: ; $(call  G)\n",
		"all:: ; echo '#' ; touch MARK\n", "all::\r\n\ttouch MARK \r\n", "all::\n\t: a\r#; touch MARK\n", "# \xFF\n",
	}}.samples(120)
	check(t, "Makefile", samples, each(t, "Makefile", samples, "make", "-k"))
}

func TestShell(t *testing.T) {
	samples := grammar{pieces: []string{
		"touch MARK\n", "# note\n", "# note \\\n", "#; touch MARK\n", ": a", ": a\\\n", ": \\\r\n", ": a\r", ": $#", ": ${#}", ": $(:)", ": `:`",
		": `: #`; touch MARK\n", ": \"\n#$(touch MARK)\"\n", ": '\n# '; touch MARK\n", ": <<E\n#$(touch MARK)\nE\n", ": <<'E'\n", "E\n", "E\r\n",
		": <<-E\n\tE\n", ": $'\\'' #'; touch MARK\n", ": $'\\' ; touch MARK #'\n", "\uFEFF", "\xFF\xFE\n", "\x00", "#\xFF\n", ": a\f", ": a\u00A0",
		"exit\n)\n", "((1 #)); touch MARK\n", ": ${a:- #}; touch MARK\n", "case a in a) touch MARK;; esac\n", ": \\ ", "[[ a ]]",
		": \"$(: #\n)\"; touch MARK\n", "a=", "a=()", "a=()#; touch MARK\n", ": {a,b}", ": >&2",
	}}.samples(150)
	for _, shell := range []string{"bash", "dash"} {
		t.Run(shell, func(t *testing.T) { check(t, "run.sh", samples, each(t, "run.sh", samples, shell, "run.sh")) })
	}
}

func TestGitConfig(t *testing.T) {
	samples := grammar{pieces: []string{
		"[core]\n", "[CORE] ", "[core]\r\n", "[user]\n", "[user \"a]\"] ", "[user \"a\\\"\"]\n", "fsmonitor = MARK\n", "FSMonitor=MARK\n",
		"[core]\n\tfsmonitor = \"a#\" MARK\n", "[core] fsmonitor = a\\\nMARK\n", "name = a \\\n", "name = a \\\\\n", "name = a # \\\n", "; a \\\n",
		"name = \"\\\n\"\n", "# a\r[user]\n", "name = a\r[user]\n", "\uFEFF", "name\n", "# \xFF\n", "name = a\x00\\\n", "[user][core]",
	}}.samples(120)
	answers := each(t, "config", samples, "git", "config", "--file", "config", "--get-all", "core.fsmonitor")
	check(t, ".gitconfig", samples, answers)
}

func TestCMake(t *testing.T) {
	const run = "execute_process(COMMAND touch MARK)\n"
	samples := grammar{pieces: []string{
		run, "# note\n", "# note \\\n", "#[[ note ]]", "#[=[ ]] ]=] ", "#[=[ ]] \n", "#[ note\n", "set(a \"\n# \")\n", "set(a [[ \" ]])\n", "set(a \\\")\n", "set(a \\#)\n",
		"set(a b\"c #\")\n", "set(a b[[)\n", "set(a ]])\n", "set(a (b))\n", "set(a \"\\\\\")\n", "set(a \"b\"#)\n)\n", "\uFEFF", "# a\r", "set(a b\"c)\n\")\n",
		"EXECUTE_PROCESS (COMMAND touch MARK)\n", "set(a touch MARK)\nexecute_process(COMMAND ${a})\n", "list(APPEND b MARK)\nexecute_process(COMMAND touch ${b})\n",
		"macro(m)\nexecute_process(COMMAND ${ARGN})\nendmacro()\nm(touch MARK)\n", "cmake_language(CALL execute_process COMMAND touch MARK)\n",
		"set(d MARK)\nset(e ${d})\nexecute_process(COMMAND touch ${e})\n", "string(APPEND f MARK)\nexecute_process(COMMAND touch ${f})\n",
		"function(g name)\nexecute_process(COMMAND touch ${name})\nendfunction()\nfunction(h)\nG(${ARGV0})\nendfunction()\nh(MARK)\n",
		"foreach(c MARK)\nexecute_process(COMMAND touch ${c})\nendforeach()\n",
	}}.samples(80)
	check(t, "CMakeLists.txt", samples, each(t, "CMakeLists.txt", samples, "cmake", "-P", "CMakeLists.txt"))
}

func TestJust(t *testing.T) {
	samples := grammar{head: "set allow-duplicate-recipes\nall:\n", pieces: []string{
		"  touch MARK\n", "  # note\n", "  # note \\\n", "# note \\\n", "\n", "  : a\\\n", "  # {{`touch MARK`}}\n", "  #!/bin/sh\n", "  @-touch MARK\n", "  : '\\\n  # '; touch MARK\n",
		"a := `touch MARK`\n", "b := '\n# ' + `touch MARK`\n", "c := \"#\" + `touch MARK`\n", "d := '\\' + ' # ' + `touch MARK`\n", "e := (\n# note\n`touch MARK`\n)\n",
		"f := ```\n# note\ntouch MARK\n```\n", "g := '''\n# ''' + `touch MARK`\n", "h := shell('touch MARK')\n", "i := `: '\n# '; touch MARK`\n", "# a\rj := `touch MARK`\n",
		"k := if 'a' == 'a' {\n`touch MARK`\n} else { '' }\n", "  : {{' #'}}; touch MARK\n", "  : {{'\n'}}touch MARK\n", "  : {{'\n# ' + `touch MARK`}}\n", "  : '{{{{'\n", "  : ${#}; touch MARK\n", "\uFEFF",
		"l a='\n# ' b=`touch MARK`:\n  :\nall: l\n", "  : don't\n", "# don't\n", "m := 'a' +\\\n  `touch MARK`\n",
	}}.samples(120)
	check(t, "justfile", samples, each(t, "justfile", samples, "just"))
}
