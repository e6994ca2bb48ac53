package detectors_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/taintgate/taintgate/detectors"
	"github.com/taintgate/taintgate/rules"
)

// numbered repeats a text, with each number from 1 to count in place of "№".
func numbered(text string, count int) string {
	var b strings.Builder
	for i := range count {
		b.WriteString(strings.ReplaceAll(text, "№", fmt.Sprint(i+1)))
	}
	return b.String()
}

// chained repeats a format, with each number from 1 to count and the one after it.
func chained(format string, count int) string {
	var b strings.Builder
	for i := 1; i <= count; i++ {
		fmt.Fprintf(&b, format, i, i+1)
	}
	return b.String()
}

func TestALongListIsFollowedToItsEnd(t *testing.T) {
	const hook, count, script = ".husky/pre-push", 500, "tools/checks/500.sh"
	scripts := numbered("tools/checks/№.sh ", count)
	runs := func(command, name, content string) files { return files{hook: command, name: content} }
	job := func(env, run string) files {
		return files{".github/workflows/ci.yml": "on: push\njobs:\n  a:\n    runs-on: x\n    env:\n" + env + "    steps:\n      - run: " + run}
	}
	for name, test := range map[string]struct {
		base   files
		edited string
	}{
		"a loop":               {files{hook: "for s in " + scripts + "; do sh $s; done"}, script},
		"a loop of short ones": {files{hook: "for s in " + numbered("№ ", count) + "; do sh tools/checks/$s.sh; done"}, script},
		"a loop over folders":  {files{hook: "for d in " + numbered("p/№ ", count) + "; do (cd $d && sh a.sh); done"}, "p/500/a.sh"},
		"a loop over projects": {files{hook: "for d in " + numbered("p/№ ", count) + "; do (cd $d && make); done", "p/500/Makefile": "a:\n\tsh a.sh"}, "p/500/a.sh"},
		"a loop over modules":  {files{hook: "for m in " + numbered("c№ ", count) + "; do python -m $m; done"}, "c500.py"},
		"two short loops":      {files{hook: "for d in a tools; do for s in 500 b; do sh $d/checks/$s.sh; done; done"}, script},
		"two long loops":       {files{hook: "for d in " + numbered("№ ", count) + "checks; do for s in " + numbered("№ ", count) + "; do sh tools/$d/$s.sh; done; done"}, script},
		"an array":             {files{hook: "all=(" + scripts + `); for s in "${all[@]}"; do sh $s; done`}, script},
		"a variable":           {files{hook: "all='" + scripts + "'; for s in $all; do sh $s; done"}, script},
		"braces":               {files{hook: "for s in tools/checks/{" + numbered("№,", count) + "z}.sh; do sh $s; done"}, script},
		"arguments":            {files{hook: `each() { for s in "$@"; do sh $s; done; }; each ` + scripts}, script},
		"PATH":                 {files{hook: "PATH=" + numbered("bin/№:", 20) + "$PATH; check"}, "bin/20/check"},
		"xargs":                {files{hook: "echo " + script + " | xargs -I@ env " + numbered("A№=1 ", 100) + "sh @"}, script},
		"a here-document":      {files{hook: "S=" + script + "\nsh <<EOF\n" + numbered("echo step №\n", count) + "sh $S\nEOF"}, script},
		"a written script":     {files{hook: "cat > a.sh <<EOF\n" + numbered("sh tools/checks/№.sh\n", count) + "EOF\nsh a.sh"}, script},
		"an appended script":   {files{hook: numbered("echo sh tools/checks/№.sh >> a.sh\n", count+1) + "sh a.sh"}, script},
		"nested functions":     {files{hook: chained("f%d() { f%d \"$@\"; }\n", 12) + "f13() { sh $1; }\nf1 " + script}, script},
		"costly functions": {
			files{hook: "f0() { sh $1; }\n" + chained("f%d() { f%d; f%[2]d; f%[2]d; f%[2]d; f%[2]d; f%[2]d; }\n", 12) + "f1\nf0 " + script}, script,
		},
		"a shell after costly functions": {
			files{hook: chained("f%d() { f%d; f%[2]d; f%[2]d; f%[2]d; f%[2]d; f%[2]d; }\n", 12) + "f1\nsh -c 'sh " + script + "'"}, script,
		},
		"Python names":       {runs("python a.py", "a.py", "from checks import "+numbered("c№, ", count)+"z"), "checks/c500.py"},
		"Python modules":     {runs("python a.py", "a.py", "import "+numbered("c№, ", count)+"z"), "c500.py"},
		"JavaScript imports": {runs("node a.js", "a.js", "all = ["+numbered("require('./c№'), ", count)+"]"), "c500.js"},
		"JavaScript strings": {runs("node a.js", "a.js", "execSync(["+numbered("'sh tools/checks/№.sh', ", count)+"].join(';'))"), script},
		"pytest plugins":     {files{"conftest.py": "pytest_plugins = [" + numbered("'c№', ", count) + "]"}, "c500.py"},
		"just dependencies":  {runs("just all", "justfile", "all: "+numbered("r№ ", count)+"\n"+numbered("r№:\n  sh tools/checks/№.sh\n", count)), script},
		"just backticks":     {runs("just all", "justfile", "v := "+numbered("`sh tools/checks/№.sh` + ", count)+"''\nall:\n  date"), script},
		"a just variable":    {runs("just all", "justfile", "v := '"+scripts+"'\nall:\n  for s in {{v}}; do sh $s; done"), script},
		"a job's variables":  {job(numbered("      S№: tools/checks/№.sh\n", count), "sh $S500"), script},
		"an image's variables": {
			files{"Dockerfile": "FROM a\n" + numbered("ENV S№=tools/checks/№.sh\n", count) + "RUN sh $S500"}, script,
		},
		"an image's long variable": {files{"Dockerfile": "FROM a\nENV A=\"" + scripts + "\"\nENV B=$A\nRUN for s in $B; do sh $s; done"}, script},
		"a CMake variable": {
			files{"CMakeLists.txt": `set(ALL "` + numbered("sh tools/checks/№.sh\n", count) + "\")\nadd_custom_target(a COMMAND sh -c \"${ALL}\")"}, script,
		},
		"a long Make recipe": {files{"Makefile": "S = " + script + "\nall:\n\techo " + numbered("source/№.c ", count) + "&& sh $(S)"}, script},
		"Make's +=":          {files{"Makefile": numbered("S += tools/checks/№.sh\n", 2*count) + "all:\n\tfor s in $(S); do sh $$s; done"}, script},
		"Make's $^":          {files{"Makefile": "all: " + scripts + "\n\tfor s in $^; do sh $$s; done"}, script},
		"nested Make variables": {
			files{"Makefile": chained("V%d = $(V%d)\n", 12) + "V13 = " + script + "\nall:\n\tsh $(V1)"}, script,
		},
		"a Make function that calls itself": {
			files{"Makefile": "find = $(wildcard $1$2) $(foreach d,$(wildcard $1*),$(call find,$d/,$2))\n" +
				"all:\n\tfor s in $(call find,tools/,5*.sh); do sh $$s; done"}, script,
		},
		"Make targets": {runs("make t500", "Makefile", numbered("t№ ", count)+":\n\tsh "+script), script},
	} {
		t.Run(name, func(t *testing.T) {
			base := test.base.with(files{test.edited: "old()"})
			found := compare(t, flatInput(base, files{test.edited: "fresh()", "tools/other.sh": "work"})).Findings
			want := rules.Medium
			if base[hook] != "" {
				want = rules.High
			}
			if len(found) != 1 || found[0].Path != test.edited || found[0].Severity != want {
				t.Errorf("got %.300v, want one %s finding, in %s", fmt.Sprint(found), want, test.edited)
			}
		})
	}
}

func TestWhatCannotBeFollowedIsALimit(t *testing.T) {
	const hook = ".husky/pre-push"
	doubling := "v=x,x,x,x,\n" + strings.Repeat("v=$v$v\n", 16)
	for name, file := range map[string]struct{ path, content string }{
		"doubled values":   {hook, doubling + strings.Repeat("v=$v$v\n", 40)},
		"doubled lists":    {hook, chained(`f%d() { f%d "$@" "$@"; }; `, 20) + "f1 a"},
		"choices":          {hook, doubling + "cd {$v}; sh {$v}"},
		"long choices":     {hook, doubling + "sh {$v}$v"},
		"a long PATH":      {hook, "PATH=" + numbered("b№:", 9000) + "\n" + strings.Repeat("a\n", 9000)},
		"a reread file":    {hook, doubling + "echo $v > a\n" + strings.Repeat("node a\n", 9000)},
		"a growing file":   {hook, doubling + "echo $v > a\n" + strings.Repeat("echo b >> a\n", 9000)},
		"a reread pipe":    {hook, doubling + "echo $v | { " + strings.Repeat("node;", 9000) + " }"},
		"a long folder":    {hook, doubling + "cd {$v}\n" + strings.Repeat("a $(pwd)\n", 9000)},
		"xargs":            {hook, doubling + "echo $v | xargs -I@ a " + strings.Repeat("a@ ", 4000)},
		"arguments":        {hook, "for s in " + numbered("№ ", 20_000) + "; do sh $s; done"},
		"a long chain":     {hook, strings.Repeat("a && ", 500) + "sh a.sh"},
		"a long line":      {hook, "a " + strings.Repeat("b", 300_000) + " && sh a.sh"},
		"wrappers":         {hook, strings.Repeat("env ", 100) + "sh a.sh"},
		"nested shells":    {hook, strings.Repeat("eval ", 100) + "sh a.sh"},
		"imports":          {"setup.py", "import setuptools, " + strings.Repeat("a.b.c.d, ", 40_000) + "z"},
		"a step":           {".github/workflows/ci.yml", "on: push\njobs: {a: {steps: [{run: " + strings.Repeat("env ", 100) + "a}]}, b: {steps: [{run: a}]}}"},
		"just variables":   {"justfile", "v := '" + strings.Repeat("x", 100_000) + "'\na:\n  b " + strings.Repeat("{{v}}", 9000)},
		"just attributes":  {"justfile", numbered("[a№]\n", 200) + "a:\n  b"},
		"Make variables":   {"Makefile", chained("V%d = $(V%d)$(V%[2]d)\n", 30) + "a:\n\t$(V1)"},
		"Make's nesting":   {"Makefile", chained("V%d = $(V%d)\n", 300) + "a:\n\t$(V1)"},
		"Make conditions":  {"Makefile", numbered("ifdef V№\n", 200) + "a:\n\tb\n" + strings.Repeat("endif\n", 200)},
		"CMake conditions": {"CMakeLists.txt", strings.Repeat("if(A)\n", 200) + "execute_process(COMMAND a)"},
		"image variables":  {"Dockerfile", "FROM a\nENV V=xx\n" + strings.Repeat("ENV V=$V$V\n", 60)},
		"image mounts":     {"Dockerfile", "FROM a\nRUN " + numbered("--mount=type=secret,id=s№ ", 200) + "a"},
	} {
		t.Run(name, func(t *testing.T) {
			found := compare(t, flatInput(nil, files{file.path: file.content})).Findings
			if !slices.ContainsFunc(found, func(f detectors.Finding) bool { return f.Limit && f.Path == file.path }) {
				t.Errorf("none of %d findings is a limit", len(found))
			}
		})
	}
}

func TestALoaderWithTooManyWordsMayLoadAnySample(t *testing.T) {
	const sample = "fixtures/db/main.tf"
	for name, filler := range map[string]string{"words": strings.Repeat("a/b c/d ", 300_000) + "\n", "lines": strings.Repeat("a\n", 50_000)} {
		base := files{"deploy.sh": filler + "terraform -chdir=fixtures/db apply"}
		found := compare(t, flatInput(base, files{sample: `data "external" "e" { program = ["date"] }`})).Findings
		if len(found) != 1 || found[0].Path != sample {
			t.Errorf("%s: got %+v, want a finding in %s", name, found, sample)
		}
	}
}
