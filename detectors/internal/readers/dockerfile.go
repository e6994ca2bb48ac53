package readers

import (
	"errors"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/catalog"
	"github.com/taintgate/taintgate/detectors/internal/memo"
	"github.com/taintgate/taintgate/detectors/internal/script"
	"github.com/taintgate/taintgate/detectors/internal/text"
	"github.com/taintgate/taintgate/detectors/internal/trigger"
)

// dockerfile is the state of reading one Dockerfile.
type dockerfile struct {
	*file
	// used holds the variables that an instruction which runs or fetches mentions.
	used    map[string]bool
	stages  map[string]bool
	env     map[string]string
	workdir string
	// copies maps a path in the image to the path in the build context behind it.
	copies map[string]string
}

// readDockerfile reads what an image is built from, and what it runs.
func readDockerfile(f *file) {
	instructions, err := dockerInstructions(f.data)
	if mayBeSource(f.name) && !builds(instructions) {
		return
	}
	if !mayBeSource(f.name) || len(instructions) > 0 || errors.Is(err, errLongDockerfile) {
		f.fail(err)
	}
	d := &dockerfile{file: f, used: map[string]bool{}, stages: map[string]bool{"scratch": true}, workdir: "/", copies: map[string]string{}}
	d.env = map[string]string{}
	f.session = script.Session{Env: []map[string]string{d.env}}
	for _, in := range instructions {
		if in.name != "LABEL" && in.name != "EXPOSE" && in.name != "FROM" {
			os.Expand(in.text(), func(name string) string { d.used[name[:nameLength(name)]] = true; return "" })
		}
	}
	for _, in := range instructions {
		d.read(in)
	}
}

func (d *dockerfile) read(in instruction) {
	name, words := in.prefix+in.name, in.words
	t := trigger.Trigger{Key: name, Label: name + " instruction", Line: in.line, EndLine: in.end, Value: in.text()}
	t.Text = name + " " + t.Value
	switch in.name {
	case "#syntax":
		t.Text, t.Label = "# syntax="+words[0], "Dockerfile frontend"
		d.image(t, strings.TrimPrefix(words[0], "docker.io/"))
	case "FROM":
		if len(words) > 0 {
			d.image(t, words[0])
			d.stages[strings.ToLower(words[len(words)-1])] = len(words) > 1 || d.stages[strings.ToLower(words[0])]
		}
	case "ARG", "ENV":
		d.variables(t, in)
	case "RUN", "CMD", "ENTRYPOINT", "HEALTHCHECK":
		d.run(t, in)
	case "COPY", "ADD":
		d.copy(t, in)
	case "WORKDIR":
		d.workdir = d.absolute(t.Value)
	case "USER":
		if user, _, _ := strings.Cut(t.Value, ":"); user != "root" && user != "0" {
			t.Kind, t.Value = trigger.Guard, ""
		}
		d.add(t)
	case "SHELL":
		d.add(t)
	}
}

func (d *dockerfile) expand(s string) string {
	return os.Expand(s, func(reference string) string {
		name, fallback, _ := strings.Cut(reference, ":-")
		if value := d.env[name]; value != "" {
			return d.filled(value)
		} else if fallback != "" {
			return fallback
		}
		return "${" + name + "}"
	})
}

func (d *dockerfile) absolute(p string) string {
	if p = d.expand(p); !strings.HasPrefix(p, "/") && len(d.workdir) < maxTrail {
		return path.Join(d.workdir, p)
	}
	return path.Clean(p)
}

func (d *dockerfile) image(t trigger.Trigger, image string) {
	if image = d.expand(image); d.stages[strings.ToLower(image)] || strings.Trim(image, "0123456789") == "" {
		return
	}
	t.Kind, t.Key = trigger.Reference, ""
	if t.Value, t.Version = splitVersion(image); !strings.Contains(t.Value, "$") {
		t.Ecosystem = "docker"
	}
	// The official frontend is what builds the image anyway.
	if t.Value != "docker/dockerfile" {
		d.add(t)
	}
}

// assignments returns the names and values that an ARG or an ENV sets.
func (in instruction) assignments() (pairs [][2]string) {
	if in.name == "ENV" {
		// The parser gives each name, its value, and the sign between them.
		for words := range slices.Chunk(in.words, 3) {
			pairs = append(pairs, [2]string{words[0], words[1]})
		}
		return pairs
	}
	for _, word := range in.words {
		if name, value, ok := strings.Cut(word, "="); ok {
			pairs = append(pairs, [2]string{name, value})
		}
	}
	return pairs
}

func (d *dockerfile) variables(t trigger.Trigger, in instruction) {
	unquote := strings.NewReplacer(`"`, "", "'", "", `\`, "")
	for _, pair := range in.assignments() {
		v, name, value := t, d.expand(unquote.Replace(pair[0])), strings.Trim(pair[1], `"'`)
		v.Key, v.Value, v.Label, v.Text, v.Danger = name, value, "variable "+name, t.Key+" "+name+"="+value, dangerIn(value)
		d.env[name] = d.expand(value)
		if isVersion(value) {
			v.Kind, v.Value, v.Version = trigger.Reference, name, value
		}
		// Switches such as PIP_NO_CACHE_DIR=1 name no code.
		isSwitch := slices.Contains([]string{"0", "1", "true", "false", "on", "off", "copy"}, value)
		if catalog.LoadsCode(name) && !isSwitch && name != "ENV" || d.used[name] || v.Danger.Rule != "" || name == "ENV" && strings.Contains(value, "/") {
			d.add(v)
		}
	}
}

func (d *dockerfile) run(t trigger.Trigger, in instruction) {
	for _, flag := range in.flags {
		isCache := strings.HasPrefix(flag, "--mount=type=cache") && strings.Count(strings.ToLower(flag), "type=") == 1
		if in.name == "RUN" && !isCache {
			t.Context = governedBy(d.file, t.Context, trigger.Fact{Text: flag, Line: in.line})
		}
	}
	words := slices.Clone(in.words)
	if in.name == "HEALTHCHECK" && len(words) > 0 {
		words = words[1:]
	}
	var src string
	if in.isList {
		for i, word := range words {
			words[i] = script.Quote(word)
		}
		src = strings.Join(words, " ")
	} else {
		src, t.Line = in.script(strings.Join(words, " "))
	}
	if len(in.heredocs) > 0 && strings.HasPrefix(src, "#!") {
		// BuildKit starts such a here-document as a program, in whatever language.
		shebang, _, _ := strings.Cut(src, "\n")
		d.add(trigger.Trigger{Key: t.Key, Label: t.Label, Line: t.Line, Value: shebang, Text: shebang, Danger: dangerIn(shebang[2:])})
	}
	t.Place = []string{t.Key}
	steps := d.session.Shell(t, src, trigger.Unknown)
	if resolved := d.inContext(src); resolved != src {
		t.Kind = trigger.Link
		var apart script.Session
		for _, step := range apart.Shell(trigger.Trigger{}, resolved, trigger.Unknown) {
			t.Calls = append(t.Calls, step.Calls...)
		}
		d.fail(apart.Err())
		steps = append(steps, t)
	}
	for _, step := range steps {
		if in.name != "RUN" {
			step.Calls = slices.DeleteFunc(slices.Clone(step.Calls), startsApplication)
		}
		d.add(step)
	}
}

// startsApplication tells the program that an image exists for, which is
// ordinary source, from the scripts that start it.
func startsApplication(call trigger.Call) bool {
	isScript := text.ContainsOne(call.Path, "script", "tools/", "docker", "entrypoint", "health")
	return call.Language != "" && call.Language != ".sh" && !isScript
}

var dockerPath = memo.Regexp(`[\w./-]+`)

// inContext rewrites the paths in a command as those of the files copied there.
func (d *dockerfile) inContext(src string) string {
	return dockerPath().ReplaceAllStringFunc(src, func(word string) string {
		for _, dir := range []string{"/usr/local/bin/", "/usr/bin/", "/bin/"} {
			if source, ok := d.copies[dir+word]; ok {
				return "./" + source
			}
		}
		if !strings.ContainsAny(word, "./") || len(word) > maxTrail {
			return word
		}
		name := d.absolute(word)
		for dir := name; dir != "/" && dir != "."; dir = path.Dir(dir) {
			if source, ok := d.copies[dir]; ok {
				return "./" + path.Join(source, name[len(dir):])
			}
		}
		return word
	})
}

func (d *dockerfile) copy(t trigger.Trigger, in instruction) {
	flags, words := in.flags, in.words
	if len(in.heredocs) > 0 {
		d.opaque(t, t.Value, in.bodies(), trigger.Unknown)
		return
	}
	for _, flag := range flags {
		if from, ok := strings.CutPrefix(flag, "--from="); ok {
			d.image(t, from)
			return
		}
	}
	if len(words) < 2 {
		return
	}
	target := words[len(words)-1]
	for _, source := range words[:len(words)-1] {
		source, name := d.expand(source), d.absolute(target)
		if strings.HasSuffix(target, "/") || target == "." || len(words) > 2 {
			if path.Ext(source) != "" || strings.HasSuffix(name, "/bin") {
				name = path.Join(name, path.Base(source))
			}
		}
		if !strings.Contains(source, "://") && !strings.HasPrefix(source, "git@") {
			d.copies[name] = source
			continue
		}
		d.add(t)
		if !slices.ContainsFunc(flags, func(flag string) bool { return strings.HasPrefix(flag, "--checksum=") }) {
			// A later RUN of this file runs a download.
			for _, saved := range []string{name, path.Base(name)} {
				d.session.Shell(trigger.Trigger{}, "curl -o "+script.Quote(saved)+" "+script.Quote(source), trigger.Unknown)
			}
		}
	}
}
