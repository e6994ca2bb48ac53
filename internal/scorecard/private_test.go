package scorecard

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/taintgate/taintgate/internal/testkit/scorecardtest"
)

var public = strings.Fields(publicHosts)[0]

func TestPrivateNamesAreNeverSent(t *testing.T) {
	const corp = "https://packages.example.invalid"
	// Each manifest adds names with "secret" or "open" in them.
	npm := files{"web/package.json": `{"name": "@own/web", "publishConfig": {"registry": "` + corp + `"}, "dependencies": {"@corp/secret": "1", "open": "1"}}`}
	pip := files{"requirements.txt": "secret\n"}
	golang := files{"go.mod": "module github.com/own/app\nrequire github.com/corp/secret v1.0.0\nrequire github.com/else/open v1.0.0\n"}
	pom := func(more string) files {
		return files{"app/pom.xml": "<project>" + more + "<dependencies><dependency><groupId>com.corp</groupId><artifactId>secret</artifactId><version>9</version></dependency></dependencies></project>"}
	}
	with := func(f files, name, text string) files {
		f = maps.Clone(f)
		f[name] = text
		return f
	}
	locked := func(name string) string {
		return `{"packages": {"node_modules/` + name + `": {"version": "1.0.0", "resolved": "` + corp + "/" + name + "/-/" + filepath.Base(name) + `-1.0.0.tgz"}}}`
	}
	ci := func(text string) files { return files{".github/workflows/ci.yml": text} }
	home := t.TempDir()
	if err := os.WriteFile(filepath.Join(home, ".npmrc"), []byte("@corp:registry="+corp), 0o600); err != nil {
		t.Fatal(err)
	}

	const none, open, all = "", "open", "all"
	for name, c := range map[string]struct {
		base, edits files
		env         env
		sent        string
	}{
		"npm, no sign":             {nil, npm, nil, all},
		"npm, public registry":     {files{".npmrc": "registry=https://" + public + "/\n# registry=" + corp + "\nsave-exact=true\n"}, npm, nil, all},
		"npm, another folder":      {files{"test/.npmrc": "registry=" + corp}, npm, nil, all},
		"npm, pushing an image":    {ci("with:\n  registry: ghcr.io\n  registry-url: https://" + public + "\n"), npm, nil, all},
		"npm, scope":               {files{".npmrc": "@corp:registry=" + corp}, npm, nil, open},
		"npm, scope in UTF-16":     {files{".npmrc": "\xff\xfe" + strings.Join(strings.Split("@corp:registry="+corp+"\r\n", ""), "\x00") + "\x00"}, npm, nil, open},
		"npm, deleted config":      {files{".npmrc": "@corp:registry=" + corp}, with(npm, ".npmrc", ""), nil, open},
		"npm, registry":            {files{"web/.npmrc": "registry = " + corp}, npm, nil, none},
		"npm, variable":            {files{".npmrc": "registry=${REGISTRY}"}, npm, nil, none},
		"npm, lookalike host":      {files{".npmrc": "registry=https://" + public + ".example.invalid"}, npm, nil, none},
		"npm, account":             {files{".npmrc": "//" + public + "/:_authToken=${TOKEN}"}, npm, nil, open},
		"npm, lockfile":            {nil, with(npm, "package-lock.json", locked("@corp/secret")), nil, open},
		"npm, the scope's history": {files{"package-lock.json": locked("@corp/older")}, npm, nil, open},
		"npm, setup-node":          {ci("with:\n  registry-url: " + corp), npm, nil, none},
		"npm, home":                {nil, npm, env{"HOME": home}, open},
		"npm, pattern":             {nil, npm, env{PrivateVariable: "other, @Corp/*"}, open},
		"npm, own names and git":   {nil, files{"package.json": `{"name": "@own/x", "dependencies": {"@own/secret": "1", "acme-secret": "1", "secret": "corp/secret", "open": "1"}}`}, nil, open},
		"yarn classic":             {files{".yarnrc": `"@corp:registry" "` + corp + `"`}, npm, nil, open},
		"yarn berry":               {files{".yarnrc.yml": "npmScopes:\n  corp:\n    npmRegistryServer: \"" + corp + "\"\n"}, npm, nil, none},
		"bun":                      {files{"bunfig.toml": "[install.scopes]\ncorp = \"" + corp + "\"\n"}, npm, nil, none},
		"pnpm":                     {files{"pnpm-workspace.yaml": "registries:\n  '@corp': " + corp + "\n"}, npm, nil, none},

		"pip, no sign":     {files{"pyproject.toml": "[project.urls]\nHome = \"" + corp + "\"\n"}, pip, nil, all},
		"pip, extra index": {nil, files{"requirements.txt": "--extra-index-url " + corp + "\nsecret\n"}, nil, none},
		"pip, sibling":     {files{"requirements/base.txt": "-i " + corp}, files{"requirements/dev.txt": "-r base.txt\nsecret\n"}, nil, none},
		"pip, conf":        {files{"pip.conf": "[global]\nextra-index-url = https://pypi.org/simple\n  " + corp}, pip, nil, none},
		"pip, variable":    {nil, pip, env{"PIP_INDEX_URL": corp}, none},
		"pip, Dockerfile":  {files{"Dockerfile": "ENV UV_INDEX=" + corp}, pip, nil, none},
		"uv":               {nil, files{"pyproject.toml": "[project]\ndependencies = [\"secret\"]\n[[tool.uv.index]]\nname = \"c\"\nurl = \"" + corp + "\"\n"}, nil, none},
		"pipenv, public":   {nil, files{"Pipfile": "[[source]]\nurl = \"https://pypi.org/simple\"\n[packages]\nsecret = \"*\"\n"}, nil, all},

		"go, no sign":       {ci("env:\n  GOPROXY: https://" + public + ",direct\n"), golang, nil, all},
		"go, variable":      {nil, golang, env{"GOPRIVATE": "*.corp,github.com/corp"}, open},
		"go, workflow":      {ci("env:\n  GOPRIVATE: \"github.com/corp/*\"\n"), golang, nil, open},
		"go, Makefile":      {files{"Makefile": "export GOPRIVATE := $(ORG)\n"}, golang, nil, none},
		"go, proxy":         {nil, golang, env{"GOPROXY": corp}, none},
		"go, host and self": {nil, files{"go.mod": "module github.com/own/app\nrequire (\ngit.example.invalid/secret v1.0.0\ngithub.com/own/secret v1.0.0\ngolang.org/x/open v1.0.0\n)\n"}, nil, open},

		"cargo, registry": {nil, files{"Cargo.toml": "[dependencies]\nsecret = {version = \"1\", registry = \"corp\"}\nopen = \"1\"\n"}, nil, open},
		"cargo, replaced": {files{".cargo/config.toml": "[source.crates-io]\nreplace-with = \"corp\"\n[registries.corp]\nindex = \"sparse+" + corp + "\"\n"}, files{"Cargo.toml": "[dependencies]\nsecret = \"1\"\n"}, nil, none},
		"maven, no sign":  {nil, pom("<parent><groupId>org.frame</groupId></parent><groupId>com.own</groupId>"), nil, all},
		"maven, group":    {nil, pom("<parent><groupId>org.frame</groupId></parent><groupId>com.corp.app</groupId>"), nil, none},
		"maven, parent":   {files{"pom.xml": "<project><repositories><repository><url>" + corp + "</url></repository></repositories></project>"}, pom("<groupId>com.own</groupId>"), nil, none},
		"gradle":          {files{"settings.gradle.kts": "repositories { maven { url = uri(corpUrl) } }"}, files{"app/build.gradle": "implementation 'com.corp:secret:1.0'"}, nil, none},
		"nuget": {
			files{"NuGet.Config": `<configuration><packageSources><add key="c" value="` + corp + `"/></packageSources></configuration>`},
			files{"a/a.csproj": `<Project><PackageReference Include="secret" Version="1.0"/></Project>`}, nil, none,
		},
		"bundler, public": {nil, files{"Gemfile": "source \"https://rubygems.org\"\ngem \"secret\"\n"}, nil, all},
		"bundler":         {nil, files{"Gemfile": "source \"" + corp + "\"\ngem \"secret\"\n"}, nil, none},
		"actions":         {nil, ci("on: push\njobs:\n  a:\n    steps:\n      - uses: Acme/secret@v1\n      - uses: else/open@v1\n"), nil, open},
	} {
		t.Run(name, func(t *testing.T) {
			service := scorecardtest.New(t)
			variables := env{URLVariable: service.URL}
			maps.Copy(variables, c.env)
			scores := advisorFor(t, variables).Advise(t.Context(), changeOf(t, c.base, c.edits)).Scores
			requests, sent := strings.Join(service.Requests(), " "), none
			if strings.Contains(requests, "secret") {
				sent = all
			} else if requests != "" {
				sent = open
			}
			if sent != c.sent || len(scores) == 0 {
				t.Errorf("sent %q for %+v, want %q", requests, scores, c.sent)
			}
		})
	}
}
