package readers

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/catalog"
	"github.com/taintgate/taintgate/detectors/internal/doc"
	"github.com/taintgate/taintgate/detectors/internal/hazard"
	"github.com/taintgate/taintgate/detectors/internal/script"
	"github.com/taintgate/taintgate/detectors/internal/trigger"
)

// A Part is a trigger, with the script that it is a part of.
type Part struct {
	trigger.Trigger
	Run *trigger.Run
}

// Runs returns those triggers of [Read] that belong to a script which can be named apart from its file. A file that
// cannot be read in full gives those that could be.
func Runs(name string, data []byte) (parts []Part) {
	f := &file{name: name, raw: data, parts: &parts}
	triggers, _ := f.readAll(catalog.For(name))
	return append(parts, f.stepParts(triggers)...)
}

// stepParts returns the triggers that belong to the steps of a workflow or an action.
func (f *file) stepParts(triggers []trigger.Trigger) (parts []Part) {
	byLine := map[int][]trigger.Trigger{}
	for _, t := range triggers {
		if t.Key == "run" {
			byLine[t.Line] = append(byLine[t.Line], t)
		}
	}
	for _, root := range f.parsed["yaml"] {
		for _, job := range append(slices.Clip(root.Get("jobs").Items()), root.Get("runs")) {
			for _, step := range hazard.Steps(job.Get("steps")) {
				if step.Get("run") != nil && len(parts) < trigger.Max {
					parts = append(parts, partsOfStep(step.Get("run"), stepRun(step, job, root), byLine)...)
				}
			}
		}
	}
	return parts
}

func partsOfStep(source *doc.Node, run *trigger.Run, byLine map[int][]trigger.Trigger) (parts []Part) {
	for line := source.Line; line <= source.EndLine; line++ {
		for _, t := range byLine[line] {
			// One line may hold several steps.
			if source.Line < source.EndLine || strings.Contains(source.Text, t.Text) {
				parts = append(parts, Part{t, run})
			}
		}
	}
	return parts
}

const (
	forWindows    = "it is meant for Windows"
	needsTemplate = "it has a {{template}} that only its own tool can fill in"
)

// runOf returns the run to which the command at m, a leaf of holder, is added. The items of one list run in turn.
func (f *file) runOf(holder *doc.Node, m catalog.Match, names []string, dir string) *trigger.Run {
	if f.parts == nil || f.run != nil && holder.Kind == doc.List {
		return f.run
	}
	run := &trigger.Run{Line: m.Node.Line, Dir: dir, Env: variables(cmp.Or(near(m, "env"), near(m, "environment")))}
	if cwd := near(m, "cwd").Value(); cwd != "" && dir == f.dir() {
		run.Dir = trigger.Join(dir, anchor(cwd))
	}
	if len(m.Keys) > 0 {
		key := strings.ToLower(m.Keys[len(m.Keys)-1])
		if strings.HasSuffix(key, "windows") || key == "powershell" {
			run.Obstacle = forWindows
		}
	}
	if len(names) == 0 {
		return run
	}
	switch name := strings.ToLower(path.Base(f.name)); {
	case strings.HasPrefix(name, "taskfile"):
		run.Tool, run.Dir = []string{"task", "--taskfile", trigger.Root + f.name, names[0]}, cmp.Or(dir, trigger.Here)
	case name == "composer.json":
		run.Tool = []string{"composer", "run-script", names[0]}
	}
	return run
}

// runnable returns a clause's value as a command. The prefix "./" marks a script that is named from the root, and any
// other is a mark to take off.
func runnable(c *catalog.Clause, value string) string {
	if value = strings.TrimPrefix(value, c.Prefix); c.Prefix == "./" {
		return "./" + value
	}
	return value
}

// addSource adds a command to a run. It is free of what only the run's tool understands, or else an obstacle.
func addSource(run *trigger.Run, command string) {
	if run.Tool != nil {
		command = strings.TrimLeft(command, "@")
		if strings.Contains(command, "{{") {
			run.Obstacle = needsTemplate
		}
	}
	run.Source = append(run.Source, command)
}

// environment returns the variables that a workflow, a job or a step sets to a known value. Many steps share them.
func (f *file) environment(holder *doc.Node) map[string]string {
	n := holder.Get("env")
	env, known := f.environments[n]
	if !known {
		env = map[string]string{}
		for _, variable := range n.Items() {
			if !strings.Contains(variable.Text, "${{") {
				env[variable.Key] = variable.Text
			}
		}
		if f.environments == nil {
			f.environments = map[*doc.Node]map[string]string{}
		}
		f.environments[n] = env
	}
	return env
}

func variables(n *doc.Node) map[string]string {
	if n == nil || n.Kind != doc.Map {
		return nil
	}
	env := map[string]string{}
	for _, variable := range n.Children[:min(len(n.Children), maxPrivileges)] {
		env[variable.Key] = variable.Text
	}
	return env
}

// layeredVariables merges the variables under keys of each layer. Earlier layers override later ones.
func layeredVariables(layers []*doc.Node, keys ...string) map[string]string {
	var env map[string]string
	for _, layer := range slices.Backward(layers) {
		own := variables(layer.Get(keys...))
		for name, value := range env {
			if _, overridden := own[name]; !overridden && own != nil {
				own[name] = value
			}
		}
		if own != nil {
			env = own
		}
	}
	return env
}

// stepRun returns the run of a workflow's step.
func stepRun(step, job, root *doc.Node) *trigger.Run {
	layers := []*doc.Node{step, job.Get("defaults", "run"), root.Get("defaults", "run")}
	source, shell, dir := step.Get("run"), firstOf(layers, "shell"), firstOf(layers, "working-directory")
	run := &trigger.Run{
		Line: source.Line, Source: []string{source.Text}, Dir: trigger.Join(trigger.Root, anchor(dir.Value())),
		Language: script.Language("", "#!"+shell.Value(), ".sh"),
		Env:      layeredVariables([]*doc.Node{step, job, root}, "env"),
	}
	onWindows := strings.Contains(strings.ToLower(job.Get("runs-on").Value()), "windows")
	switch {
	case shell.Value() == "cmd", shell == nil && onWindows:
		run.Obstacle = forWindows
	case strings.Contains(strings.ReplaceAll(dir.Value(), "${{ github.workspace }}", ""), "${{"):
		run.Obstacle = "its working-directory is an expression, which only GitHub can fill in"
	}
	return run
}

// editorRun returns the run of an editor's task.
func editorRun(t trigger.Trigger, layers []*doc.Node, line, dir string) *trigger.Run {
	run := &trigger.Run{Line: t.Line, Source: []string{line}, Dir: dir, Env: layeredVariables(layers, "options", "env")}
	switch {
	case t.Key == "windows":
		run.Obstacle = forWindows
	case firstOf(layers, "command") == nil && firstOf(layers, "script") == nil:
		run.Obstacle = "an extension of the editor runs it"
	}
	return run
}

// makeRun returns the run of Make with the given arguments. Make runs beside a Makefile, and at the root for a file
// that others include.
func (m *makefile) makeRun(line int, args ...string) *trigger.Run {
	run := &trigger.Run{Line: line, Dir: trigger.Here, Tool: []string{"make"}}
	if !slices.Contains([]string{"Makefile", "makefile", "GNUmakefile"}, path.Base(m.name)) {
		run.Dir, run.Tool = trigger.Root, []string{"make", "-f", m.name}
	}
	if slices.ContainsFunc(args, func(arg string) bool { return strings.ContainsAny(arg, "*$"+trigger.Unknown) }) {
		return &trigger.Run{Line: line, Obstacle: "its target is a pattern or is computed, so there is no name to ask Make for"}
	}
	run.Tool = append(run.Tool, args...)
	return run
}

// recipeRun returns the run of a justfile's recipe.
func (j *justfile) recipeRun(item justItem, name, parameters string) *trigger.Run {
	run := &trigger.Run{Line: item.line, Dir: trigger.Here, Tool: []string{"just", "--justfile", trigger.Root + j.name, name}}
	for _, line := range item.body {
		addSource(run, strings.TrimLeft(line, " \t"))
	}
	if len(run.Source) > 0 && strings.HasPrefix(run.Source[0], "#!") {
		// Its lines are a program, in which indentation may matter.
		indent := strings.TrimSuffix(item.body[0], run.Source[0])
		run.Language, run.Source = script.Language("", run.Source[0], ".sh"), nil
		for _, line := range item.body {
			run.Source = append(run.Source, strings.TrimPrefix(line, indent))
		}
	}
	first, _, _ := strings.Cut(strings.TrimSpace(parameters), " ")
	if first != "" && first[0] != '*' && !strings.Contains(first, "=") {
		run.Tool, run.Obstacle = nil, "the recipe needs an argument"
	}
	return run
}

// ProgramOf returns the language that rules take a watched program to have, if any, and where it runs.
func ProgramOf(name string) (language, dir string) {
	for _, rule := range catalog.For(name) {
		f := file{name: name, rule: rule}
		for _, c := range f.clauses() {
			if c.Kind == "code" {
				return c.Language, f.dir()
			}
		}
	}
	return "", trigger.Root
}
