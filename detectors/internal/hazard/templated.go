package hazard

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/doc"
	"github.com/taintgate/taintgate/detectors/internal/memo"
)

// outsidersVariables are those that other CI systems fill with a contributor's text.
const outsidersVariables = "ci_commit_message ci_commit_title ci_commit_description ci_commit_author ci_commit_branch " +
	"ci_commit_ref_name ci_commit_tag_message ci_merge_request_title ci_merge_request_description " +
	"ci_merge_request_source_branch_name ci_external_pull_request_source_branch_name gitlab_user_name " +
	"build.sourceversionmessage build.sourcebranch build.sourcebranchname build.sourceversionauthor build.requestedfor " +
	"build.requestedforemail system.pullrequest.sourcebranch build_sourceversionmessage build_sourcebranch build_sourcebranchname " +
	"system_pullrequest_sourcebranch pipeline.git.branch pipeline.git.tag body.pull_request.title " +
	"body.pull_request.body body.pull_request.user.email body.comment.body source_branch trigger_comment"

// outsidersValues end the names that CircleCI gives such text, whichever host sent it.
const outsidersValues = "commit_title commit_message commit_author_name commit.subject commit.body " +
	"commit.author_name head_commit.message pull_request.title pull_request.head.ref github_app.branch gitlab.branch"

// scriptKeys hold code in some CI system.
const scriptKeys = "script before_script after_script pre_get_sources_script bash pwsh powershell inline inlinescript " +
	"command run arguments scriptarguments"

var (
	// substitution finds what a CI system fills in before a shell sees the script: Azure's
	// $(a), ${{ a }} and $[ a ], GitLab's $[[ a ]], CircleCI's << a >> and Tekton's {{ a }}.
	substitution = memo.Regexp(`\$\(([\w.]+)\)|\$\[\[(.*?)\]\]|\$?\{\{(.*?)\}\}|^\$\[(.*)\]$|` +
		`<<\s*((?:pipeline|parameters)\.[\w.-]+)\s*>>`)
	// azureTest is an expression that yields only true or false.
	azureTest = memo.Regexp(`(?i)^\s*(?:eq|ne|gt|ge|lt|le|and|or|not|xor|in|notIn|contains\w*|startsWith|endsWith|` +
		`length)\s*\(`)
	setVariable = memo.Regexp(`##vso\[task\.setvariable variable=([\w.]+)[^\]]*\](.*)`)
	dottedName  = memo.Regexp(`[\w.-]+`)
)

// pipeline is a file of a CI system other than GitHub Actions.
type pipeline struct {
	*survey
	dialect Dialect
	path    string
	// job is the outermost one that is being read.
	job string
	// written is where the job's scripts keep the variables that they set.
	written *scope
	// root is the document, in which CircleCI defines the jobs and commands that take parameters.
	root *doc.Node
}

func (s *survey) readTemplated(dialect Dialect, path string, root *doc.Node) {
	p := pipeline{survey: s, dialect: dialect, path: path, root: root}
	// GitLab declares its inputs in a document of their own.
	header := s.files(path)[0]
	p.walk(root, p.declare(header, new(scope).inner(), true), false)
}

// declare adds the parameters or inputs of a file that its caller has not passed.
func (p pipeline) declare(header *doc.Node, passed *scope, isOpen bool) *scope {
	in := passed.inner()
	kinds := map[string]*doc.Node{"parameters.": header.Get("parameters"), "inputs.": header.Get("spec", "inputs")}
	for prefix, declared := range kinds {
		for _, n := range declared.Items() {
			name := prefix + strings.ToLower(cmp.Or(n.Key, n.Get("name").Value()))
			isText := cmp.Or(n.Get("type").Value(), "string") == "string" &&
				cmp.Or(n.Get("values"), n.Get("options"), n.Get("regex")) == nil
			if _, ok := passed.get(name); ok && isText {
				continue
			}
			t := p.valueOf(cmp.Or(n.Get("default"), n), passed)
			if isText && isOpen {
				t = t.or(taint{author: caller, source: name})
			}
			in.set(name, t)
		}
	}
	return in
}

func (p pipeline) variable(name string, in *scope) taint {
	lower := strings.TrimPrefix(strings.ToLower(name), "variables.")
	if among(outsidersVariables, lower) || strings.HasPrefix(lower, "pipeline.") && endsIn(lower, outsidersValues) {
		return taint{author: outsider, source: name}
	}
	t, ok := in.get(lower)
	if _, output, _ := strings.Cut(lower, "."); !ok {
		t, _ = in.get("output." + output) // Azure puts the step's name in front.
	}
	return t
}

// substituted returns the taint of what the CI system pastes into text.
func (p pipeline) substituted(text string, in *scope) (t taint) {
	if !mentions(text, "$( $[ {{ <<") {
		return t
	}
	for _, groups := range substitution().FindAllStringSubmatch(text, maxText) {
		inside := submatch(groups)
		isGitLab := groups[2] != ""
		if isGitLab != (p.dialect == GitLab) || azureTest().MatchString(inside) {
			continue
		}
		for _, name := range dottedName().FindAllString(strings.NewReplacer("['", ".", "']", "").Replace(inside), maxText) {
			value := p.variable(name, in)
			// Without expand_vars, GitLab pastes a variable's name and not its value.
			if isGitLab && value.author == outsider && !strings.Contains(inside, "expand_vars") {
				value = taint{author: caller, source: name}
			}
			t = t.or(value)
		}
	}
	return t
}

// expanded returns the taint of the environment variables in text.
func (p pipeline) expanded(text string, in *scope) (t taint) {
	for _, use := range variableUse().FindAllStringSubmatch(text, maxText) {
		t = t.or(p.variable(use[1], in))
	}
	return t
}

func (p pipeline) valueOf(n *doc.Node, in *scope) taint {
	if n = cmp.Or(n.Get("value"), n); n.Text == "" {
		return taint{}
	}
	t := p.substituted(n.Text, in)
	if p.dialect == GitLab {
		t = t.or(p.expanded(n.Text, in))
	}
	return t.at(siteOf(p.path, n))
}

// define adds variables, which may be a map, a list of names and values, or either under a directive.
func (p pipeline) define(into, from *scope, prefix string, variables *doc.Node) {
	for _, n := range variables.Items() {
		name := cmp.Or(n.Key, n.Get("name").Value())
		switch {
		case !p.spend(1):
			return
		case n.Get("template") != nil:
			p.include(n, from, func(inner pipeline, root *doc.Node, in *scope) { inner.define(into, in, prefix, root.Get("variables")) })
		case name == "" || strings.HasPrefix(name, "${{"):
			p.define(into, from, prefix, n)
		default:
			name = strings.ToLower(prefix + name)
			into.set(name, into.values[name].or(p.valueOf(n, from)))
		}
	}
}

func (p pipeline) walk(n *doc.Node, in *scope, isScript bool) {
	if !p.spend(1) {
		return
	}
	if isScript && n.Text != "" {
		p.readScript(n, in)
	}
	for _, key := range []string{"variables", "env"} {
		if variables := n.Get(key); variables != nil {
			in = in.inner()
			p.define(in, in, "", variables)
			p.define(in, in, "", variables) // A variable may name a later one.
		}
	}
	for _, rule := range cmp.Or(n.Get("rules"), n.Get("workflow", "rules")).Items() {
		if variables := rule.Get("variables"); variables != nil && p.spend(len(in.values)) {
			// The rule may not match, so the variable may keep its value.
			in = &scope{outer: in.outer, values: maps.Clone(in.values)}
			p.define(in, in, "", variables)
		}
	}
	name := cmp.Or(n.Get("job").Value(), n.Get("deployment").Value())
	if p.dialect == GitLab {
		name = n.Key
	}
	if p.job == "" && name != "" || p.written == nil {
		// What the default script sets is there in every job.
		if p.job = name; p.written == nil || !among("default before_script", name) {
			in = in.inner()
			p.written = in
		}
		p.jobs = append(p.jobs, &job{name: name, node: n})
	}
	p.include(n, in, func(inner pipeline, root *doc.Node, in *scope) { inner.walk(root, in, false) })
	for _, child := range n.Items() {
		key := strings.ToLower(child.Key)
		if n.Key == "" && len(child.Children) > 0 {
			p.invoke(child, in)
		}
		if !among("variables env", key) {
			p.walk(child, in, among(scriptKeys, key) || isScript && key == "")
		}
	}
}

// invoke reads the CircleCI job or command that an item of a list names, if it is passed a contributor's text.
func (p pipeline) invoke(call *doc.Node, in *scope) {
	called := cmp.Or(p.root.Get("commands", call.Key), p.root.Get("jobs", call.Key))
	if called.Get("parameters") == nil {
		return
	}
	passed := new(scope).inner()
	p.define(passed, in, "parameters.", call)
	maps.DeleteFunc(passed.values, func(_ string, t taint) bool { return t.author != outsider })
	if name := p.path + "#" + call.Key; len(passed.values) > 0 && !slices.Contains(p.calling, name) {
		p.calling = append(p.calling, name)
		p.walk(called, passed, false)
		p.calling = p.calling[:len(p.calling)-1]
	}
}

// include reads a local template with the values that n passes to it.
func (p pipeline) include(n *doc.Node, in *scope, read func(pipeline, *doc.Node, *scope)) {
	file, key, dir := n.Get("template"), "parameters", path.Dir(p.path)
	if p.dialect == GitLab {
		file, key, dir = n.Get("local"), "inputs", ""
		if p.job == "include" && among("include -", cmp.Or(n.Key, "-")) && n.Text != "" {
			file = n
		}
	}
	name := strings.TrimSuffix(file.Value(), "@self")
	if name == "" || strings.Contains(name, "@") {
		return
	}
	if strings.HasPrefix(name, "/") {
		dir = ""
	}
	passed := in.inner()
	p.define(passed, in, key+".", n.Get(key))
	from := len(p.hazards)
	p.enter(func(path string, root *doc.Node) {
		inner := p
		inner.path = path
		read(inner, root, inner.declare(p.files(path)[0], passed, false))
	}, strings.TrimPrefix(path.Join(dir, name), "/"))
	for i := from; i < len(p.hazards); i++ {
		p.hazards[i].Sites = slices.Concat([]Site{siteOf(p.path, file)}, p.hazards[i].Sites)
	}
}

func (p pipeline) readScript(n *doc.Node, in *scope) {
	offset, number := 0, 0
	for line := range strings.Lines(n.Text) {
		t, how := p.substituted(line, in), "a script"
		if p.expanded(line, in).author > t.author {
			evaluated := p.expanded(unescaped(evaluation().FindString(strings.TrimSpace(line))), in)
			if evaluated.author > t.author {
				t, how = evaluated, "a command that is evaluated"
			}
		}
		if p.spend(1) && (t.author == outsider || t.author == caller && len(p.calling) == 1) {
			p.hazards = append(p.hazards, Hazard{
				Rule: ruleCIInjection, Severity: highIf(t.author == outsider), Job: p.job, key: strings.ToLower(t.source),
				Sites: t.at(siteIn(p.path, n, offset, number)).sites, What: "is open to injection: it pastes " +
					t.phrase() + " into " + how,
			})
		}
		// GitLab runs a job's lines in one shell. Azure's steps hand a variable on through the log.
		sets := setVariable
		if p.dialect == GitLab {
			sets = assignment
		}
		if groups := sets().FindStringSubmatch(strings.TrimSpace(line)); groups != nil {
			if t := p.expanded(groups[2], in); t.author == outsider && !cleaning().MatchString(groups[2]) {
				t = t.at(siteIn(p.path, n, offset, number))
				if p.written.set(groups[1], t); strings.Contains(strings.ToLower(line), "isoutput=true") {
					p.written.set("output."+groups[1], t)
				}
			}
		}
		offset, number = offset+len(line), number+1
	}
}
