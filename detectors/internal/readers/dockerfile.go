package readers

import (
	"bytes"
	"encoding/json"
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
	workdir string
	// copies maps a path in the image to the path in the build context behind it.
	copies map[string]string
}

// instruction is one instruction, with its continuations and here-documents.
type instruction struct {
	name, rest string
	line, end  int
}

var (
	dockerDirective = memo.Regexp(`(?i)^\s*#\s*(syntax|escape|check)\s*=\s*(\S+)`)
	dockerHeredoc   = memo.Regexp(`(?:^|\s)\d?<<-?["']?(\w+)`)
)

func dockerInstructions(src string) []instruction {
	var all []instruction
	var parts, awaited []string
	var start int
	escape, preamble := `\`, true
	flush := func(end int) {
		whole := strings.TrimSpace(strings.Join(parts, ""))
		cut := strings.IndexAny(whole+" ", " \t\n")
		all, parts = append(all, instruction{strings.ToUpper(whole[:cut]), strings.TrimSpace(whole[cut:]), start, end}), nil
	}
	last := 0
	for number, raw := range text.Lines(src) {
		line := strings.TrimSpace(raw)
		if last = number; preamble {
			directive := dockerDirective().FindStringSubmatch(line)
			if preamble = directive != nil; preamble && strings.EqualFold(directive[1], "escape") {
				escape = directive[2]
			} else if preamble {
				all = append(all, instruction{"#" + strings.ToLower(directive[1]), directive[2], number, number})
			}
		}
		if len(parts) == 0 {
			start = number
		}
		switch {
		case len(awaited) > 0:
			if parts = append(parts, "\n"+raw); line == awaited[0] {
				awaited = awaited[1:]
			}
		case line == "" || line[0] == '#':
			continue
		case strings.HasSuffix(line, escape):
			parts = append(parts, strings.TrimSuffix(strings.TrimRight(raw, " \t"), escape), "\\\n")
			continue
		default:
			parts = append(parts, raw)
			awaited = heredocsIn(strings.Join(parts, ""))
		}
		if len(awaited) == 0 {
			flush(number)
		}
	}
	if len(parts) > 0 {
		flush(last)
	}
	return all
}

func heredocsIn(line string) (names []string) {
	for _, m := range dockerHeredoc().FindAllStringSubmatchIndex(line, 8) {
		if before := line[:m[0]]; strings.Count(before, `"`)%2 == 0 && strings.Count(before, "'")%2 == 0 && !strings.Contains(before, "((") {
			names = append(names, line[m[2]:m[3]])
		}
	}
	return names
}

// readDockerfile reads what an image is built from, and what it runs.
func readDockerfile(f *file) {
	if bytes.Count(f.data, []byte("\n"))+bytes.Count(f.data, []byte("=")) > trigger.Max {
		f.fail(errTooMany)
		return
	}
	d := &dockerfile{file: f, used: map[string]bool{}, stages: map[string]bool{"scratch": true}, workdir: "/", copies: map[string]string{}}
	f.session = script.Session{Env: map[string]string{}}
	instructions := dockerInstructions(string(f.data))
	for _, in := range instructions {
		if in.name != "LABEL" && in.name != "EXPOSE" && in.name != "FROM" {
			os.Expand(in.rest, func(name string) string { d.used[name[:nameLength(name)]] = true; return "" })
		}
	}
	for _, in := range instructions {
		d.read(in, "")
	}
}

func (d *dockerfile) read(in instruction, prefix string) {
	flat := strings.ReplaceAll(in.rest, "\\\n", "")
	t := trigger.Trigger{
		Key: prefix + in.name, Label: prefix + in.name + " instruction", Line: in.line, EndLine: in.end,
		Value: strings.Join(strings.Fields(flat), " "),
	}
	t.Text = prefix + in.name + " " + t.Value
	flags, words := dockerWords(flat)
	switch in.name {
	case "#syntax":
		t.Text, t.Label = "# syntax="+in.rest, "Dockerfile frontend"
		d.image(t, strings.TrimPrefix(in.rest, "docker.io/"))
	case "FROM":
		if len(words) > 0 {
			d.image(t, words[0])
			d.stages[strings.ToLower(words[len(words)-1])] = len(words) > 1 || d.stages[strings.ToLower(words[0])]
		}
	case "ARG", "ENV":
		d.variables(t, flat)
	case "RUN", "CMD", "ENTRYPOINT", "HEALTHCHECK":
		d.run(t, in, flags)
	case "COPY", "ADD":
		d.copy(t, in, flags, words)
	case "WORKDIR":
		d.workdir = d.absolute(t.Value)
	case "ONBUILD":
		if in.name, in.rest = cutWord(in.rest); prefix == "" {
			in.name = strings.ToUpper(in.name)
			d.read(in, "ONBUILD ")
		}
	case "USER":
		if user, _, _ := strings.Cut(t.Value, ":"); user != "root" && user != "0" {
			t.Kind, t.Value = trigger.Guard, ""
		}
		d.add(t)
	case "SHELL":
		d.add(t)
	}
}

// dockerWords splits an instruction into its leading flags and its arguments.
func dockerWords(rest string) (flags, words []string) {
	words = strings.Fields(rest)
	for len(words) > 0 && strings.HasPrefix(words[0], "--") {
		_, rest, _ = strings.Cut(rest, words[0])
		flags, words = append(flags, words[0]), words[1:]
	}
	var list []string
	if json.Unmarshal([]byte(rest), &list) == nil {
		words = list
	}
	return flags, words
}

func (d *dockerfile) expand(s string) string {
	return os.Expand(s[:min(len(s), maxExpansion)], func(reference string) string {
		name, fallback, _ := strings.Cut(reference, ":-")
		if value := d.session.Env[name]; value != "" && len(value) < maxTrail {
			return value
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

var dockerAssignment = memo.Regexp(`([^\s=]+)=((?:"(?:\\.|[^"])*"|'[^']*'|\\.|\S)*)`)

func (d *dockerfile) variables(t trigger.Trigger, rest string) {
	pairs := dockerAssignment().FindAllStringSubmatch(rest, -1)
	if name, value := cutWord(t.Value); !strings.Contains(name, "=") && value != "" && strings.HasSuffix(t.Key, "ENV") {
		pairs = [][]string{{"", name, value}}
	}
	for _, pair := range pairs {
		v, name, value := t, strings.Trim(pair[1], `"'`), strings.Trim(pair[2], `"'`)
		v.Key, v.Value, v.Label, v.Text, v.Danger = name, value, "variable "+name, t.Key+" "+name+"="+value, dangerIn(value)
		d.session.Env[name] = d.expand(value)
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

func (d *dockerfile) run(t trigger.Trigger, in instruction, flags []string) {
	src := in.rest
	for _, flag := range flags {
		_, src, _ = strings.Cut(src, flag)
		if in.name == "RUN" && !strings.HasPrefix(flag, "--mount=type=cache") {
			t.Context = append(t.Context[:min(len(t.Context), maxPrivileges)], trigger.Fact{Text: flag, Line: in.line})
		}
	}
	if in.name == "HEALTHCHECK" {
		_, src = cutWord(strings.TrimLeft(src, " \t\\\n"))
	}
	src = strings.TrimLeft(src, " \t\\\n")
	var words []string
	if json.Unmarshal([]byte(strings.ReplaceAll(src, "\\\n", "")), &words) == nil {
		for i, word := range words {
			words[i] = script.Quote(word)
		}
		src = strings.Join(words, " ")
	}
	t.Line += strings.Count(in.rest, "\n") - min(strings.Count(src, "\n"), strings.Count(in.rest, "\n"))
	if header, body, ok := strings.Cut(src, "\n"); ok && strings.HasPrefix(header, "<<") && !strings.Contains(header, " ") {
		src, t.Line = body[:max(0, strings.LastIndexByte(body, '\n'))], t.Line+1
	}
	t.Place = []string{t.Key}
	steps := d.session.Shell(t, src, trigger.Unknown)
	if resolved := d.inContext(src); resolved != src {
		t.Kind = trigger.Link
		for _, step := range new(script.Session).Shell(trigger.Trigger{}, resolved, trigger.Unknown) {
			t.Calls = append(t.Calls, step.Calls...)
		}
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

func (d *dockerfile) copy(t trigger.Trigger, in instruction, flags, words []string) {
	for _, flag := range flags {
		if from, ok := strings.CutPrefix(flag, "--from="); ok {
			d.image(t, from)
			return
		}
	}
	if len(words) < 2 {
		return
	}
	if _, body, _ := strings.Cut(in.rest, "\n"); strings.HasPrefix(words[0], "<<") {
		d.opaque(t, in.rest, body, trigger.Unknown)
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
