package scorecard

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// clues are the signs that some names are private.
type clues struct {
	// all is set if any package may come from another registry.
	all              bool
	patterns, owners []string
}

func (c *clues) addFile(r registries, name, text string) {
	// Without its zero bytes and its mark, UTF-16 reads as plain text.
	text = strings.NewReplacer("\r", "", "\x00", "", "\uFEFF", "", "\xff\xfe", "", "\xfe\xff", "").Replace(text)
	switch name = strings.ToLower(name); path.Base(name) {
	case "package-lock.json", "npm-shrinkwrap.json", "yarn.lock":
		c.addTarballs(text)
		return
	case "package.json": // Its registry is where it publishes.
	default:
		if isAutomation(name) {
			c.addSettings(r.commands, text)
			return
		}
		c.addSettings(r.settings, text)
	}
	if r.owner != nil {
		if found := r.owner.FindStringSubmatch(ownPart(text)); found != nil {
			c.owners = append(c.owners, found[1])
		}
	}
}

// addTarballs learns from the packages that npm or yarn has fetched before,
// which shows a registry that only the developers' machines are told of.
func (c *clues) addTarballs(lockfile string) {
	for word := range strings.FieldsFuncSeq(lockfile, func(r rune) bool { return r == '"' || r == '\n' }) {
		if !strings.HasPrefix(word, "http") || !strings.Contains(word, "/-/") && !strings.Contains(word, "/download/") || namesOnlyPublicHosts(word) {
			continue
		}
		_, scoped, found := strings.Cut(strings.ToLower(word), "/@")
		if scope := "@" + scoped[:strings.IndexAny(scoped+"/", "/%")]; found && !slices.Contains(c.patterns, scope) {
			c.patterns = append(c.patterns, scope)
		}
		c.all = c.all || !found
	}
}

// ownPart leaves out a POM's parent, whose group comes before the project's own,
// unless the project takes its group from there.
func ownPart(text string) string {
	if _, rest, ok := strings.Cut(text, "</parent>"); ok {
		if own, _, _ := strings.Cut(rest, "<dependenc"); strings.Contains(own, "<groupId>") {
			return rest
		}
	}
	return text
}

func (c *clues) addSettings(expression *regexp.Regexp, text string) {
	for _, at := range expression.FindAllStringIndex(text, -1) {
		before := strings.TrimSpace(text[strings.LastIndexByte(text[:at[0]], '\n')+1 : at[0]])
		setting := strings.ToLower(strings.TrimLeft(text[at[0]:at[1]], " \t\"'"))
		switch key, value := cutKey(setting); {
		case strings.HasPrefix(before, "#") || namesOnlyPublicHosts(setting):
		case key == "goprivate" || key == "gonoproxy" || key == "gonosumdb":
			c.patterns = append(c.patterns, words(strings.NewReplacer(`"`, " ", "'", " ").Replace(value))...)
			c.all = c.all || strings.Contains(value, "$")
		case key == "goproxy" && slices.Contains([]string{"off", "direct"}, strings.Trim(value, `"' `)):
		case strings.HasPrefix(key, "@"):
			c.patterns = append(c.patterns, key)
		case strings.Contains(setting, "auth") && !strings.Contains(setting, "://"):
			c.patterns = append(c.patterns, "@*") // An account may hold private packages, which all have a scope.
		default:
			c.all = true
		}
	}
}

func cutKey(setting string) (key, value string) {
	const separators = "\"' \t?:="
	end := strings.IndexAny(setting+" ", separators)
	return setting[:end], strings.TrimLeft(setting[end:], separators)
}

// publicHosts serve packages whose names are no secret.
const publicHosts = `registry.npmjs.org registry.yarnpkg.com npm.jsr.io pypi.org pypi.python.org test.pypi.org download.pytorch.org
	proxy.golang.org goproxy.io goproxy.cn index.crates.io repo.maven.apache.org repo1.maven.org plugins.gradle.org maven.google.com
	oss.sonatype.org central.sonatype.com repository.apache.org api.nuget.org rubygems.org`

// namesOnlyPublicHosts is false of a setting with no address or with a variable.
func namesOnlyPublicHosts(setting string) bool {
	addresses := strings.Split(setting, "://")[1:]
	return len(addresses) > 0 && !strings.Contains(setting, "$") && !slices.ContainsFunc(addresses, func(address string) bool {
		return !slices.Contains(strings.Fields(publicHosts), address[:strings.IndexAny(address+"/", "/\"'<,) \n")])
	})
}
