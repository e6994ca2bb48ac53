package scorecard

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// registries says where one ecosystem is told of a registry other than its public
// one. Lists are separated by spaces, and expressions ignore letter case.
type registries struct {
	// files are patterns for the ends of paths, in a manifest's folder or above.
	files string
	// settings finds a registry in those files, and commands finds one in a
	// workflow, a script or a variable.
	settings, commands *regexp.Regexp
	// owner finds, as its first group, the project's own namespace.
	owner                *regexp.Regexp
	variables, homeFiles string
}

func registriesOf(ecosystem string) registries {
	expression := func(alternatives ...string) *regexp.Regexp {
		return regexp.MustCompile(`(?im)` + strings.Join(alternatives, "|"))
	}
	switch ecosystem {
	case "npm":
		return registries{
			files: "package.json package-lock.json npm-shrinkwrap.json yarn.lock .npmrc .yarnrc .yarnrc.yml bunfig.toml pnpm-workspace.yaml",
			settings: expression(`^[ \t"']*(--(\w+\.)?)?(@[\w.-]+:)?(npmRegistryServer|registry)["']?[ \t]*[=: ][ \t"'{]*(url|[a-z]+://|\$).*`,
				`^\[install\.(scopes|registry)\][^\[]*`, `^registries:(\s*\n[ \t].*)*`, `^//registry\.npmjs\.org/:_auth`, `npmAuthToken`),
			commands:  expression(`(registry-url:|--registry[= ]|@[\w.-]+:registry|config set (registry|npm\w*[.R])|\b(npm_config|yarn|yarn_npm|bun_config)_registry).*`, `--tool npm`),
			owner:     expression(`"name"\s*:\s*"@([\w.-]+)/`),
			variables: "npm_config_registry NPM_CONFIG_REGISTRY YARN_REGISTRY YARN_NPM_REGISTRY_SERVER BUN_CONFIG_REGISTRY",
			homeFiles: ".npmrc .yarnrc .yarnrc.yml .bunfig.toml",
		}
	case "pypi":
		return registries{
			files: "pyproject.toml pipfile setup.cfg setup.py pip.conf pip.ini uv.toml pdm.toml *requirements*.* *constraints*.* requirements/*",
			settings: expression(`(index[-_]url|find[-_]links|dependency_links).*(\n[ \t]+.*://.*)*`, `^[ \t]*-[if].*`, `^index\s*=\s*\[[^\]]*`,
				`^\[\[(tool\.\w+\.)?(index|sources?)\]\][^\[]*`),
			commands:  expression(`(index[-_]url|find[-_]links|uv_(default_)?index|pip3? install.* -i ).*`, `--tool pip`),
			variables: "PIP_INDEX_URL PIP_EXTRA_INDEX_URL PIP_FIND_LINKS UV_INDEX UV_DEFAULT_INDEX UV_INDEX_URL UV_EXTRA_INDEX_URL",
			homeFiles: ".config/pip/pip.conf .pip/pip.conf .config/uv/uv.toml",
		}
	case "go":
		private := expression(`\bGO(PRIVATE|NOPROXY|NOSUMDB)["']?[ \t]*[?:]?[=: ].*`, `\bGOPROXY["']?[ \t]*[?:]?[=:].*`)
		return registries{
			files: "go.mod", settings: private, commands: private,
			owner:     expression(`^module\s+"?(?:github\.com|gitlab\.com|bitbucket\.org|codeberg\.org)/([\w.-]+)`),
			variables: "GOPRIVATE GONOPROXY GONOSUMDB GOPROXY", homeFiles: ".config/go/env",
		}
	case "cargo":
		return registries{
			files: ".cargo/config .cargo/config.toml", homeFiles: ".cargo/config.toml",
			settings: expression(`^[^#\n]*replace-with\s*=`), commands: expression(`--tool cargo`),
		}
	case "maven":
		return registries{
			files: "pom.xml *.gradle *.gradle.kts settings.xml .mvn/*.xml", homeFiles: ".m2/settings.xml .gradle/init.gradle",
			settings: expression(`<(repositories|pluginRepositories|mirrors)>(?s:.*?)</(repositories|pluginRepositories|mirrors)>`,
				`\b(maven|ivy)\s*(\{[^}]*|\(.*)`, `\bmavenLocal\b`),
			commands: expression(`\b(mvnw?|gradlew?) .*(-s|--settings|--init-script)[ =]`, `maven-settings`),
			owner:    expression(`(?:<groupId>|\bgroup\s*=?\s*["'])(?:com|org|net|io|dev|[a-z]{2})\.(?:github\.|co\.)?([\w-]+)`),
		}
	case "nuget":
		return registries{
			files: "nuget.config *.props *.targets *.??proj", homeFiles: ".nuget/NuGet/NuGet.Config",
			settings: expression(`<packageSources>(?s:.*?)</packageSources>`, `<Restore\w*Sources\b[^<]*`),
			commands: expression(`(nuget (add source|sources add)|restore .*--source|source-url:).*`),
		}
	}
	return registries{
		files: "gemfile gems.rb *.gemfile", settings: expression(`^[ \t]*source[ (].*`),
		commands: expression(`gem sources .*`),
	}
}

// isAutomation reports whether a file may hold the commands that set up a build.
func isAutomation(name string) bool {
	dir, base := path.Split(name)
	return strings.HasPrefix(dir, ".github/workflows/") || strings.HasPrefix(dir, ".github/actions/") || strings.Contains(base, "dockerfile") ||
		slices.Contains([]string{"makefile", "justfile", "taskfile.yml", ".envrc", ".env", "mise.toml", ".mise.toml", ".gitlab-ci.yml"}, base)
}

// governs reports whether a file has a say in where a manifest's packages come from.
func (r registries) governs(file, manifest string) bool {
	if file == manifest {
		return true
	}
	file, manifest = "/"+strings.ToLower(file), "/"+strings.ToLower(manifest)
	above := func(dir string) bool { return dir == "/" || strings.HasPrefix(manifest, dir+"/") }
	dir := path.Dir(file)
	if !above(dir) && !above(path.Dir(dir)) && !strings.HasPrefix(file, "/.github/") {
		return false
	}
	for pattern := range strings.FieldsSeq(r.files) {
		root := dir
		if strings.Contains(pattern, "/") {
			root = path.Dir(dir)
		}
		if matched, _ := path.Match(pattern, strings.TrimPrefix(file[len(root):], "/")); matched && above(root) {
			return true
		}
	}
	return isAutomation(file[1:]) && (above(dir) || strings.HasPrefix(file, "/.github/"))
}
