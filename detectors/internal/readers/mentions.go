package readers

import (
	"path"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/catalog"
	"github.com/taintgate/taintgate/detectors/internal/doc"
	"github.com/taintgate/taintgate/detectors/internal/script"
	"github.com/taintgate/taintgate/detectors/internal/text"
	"github.com/taintgate/taintgate/detectors/internal/trigger"
	"github.com/taintgate/taintgate/rules"
)

const maxFoldersAbove = 12

// Mentions returns the paths, from the root, that a manifest or a build file names
// as something to use. Only those of a workspace's members may hold "*". A file
// with too many words or lines may name anything, which is "**".
func Mentions(name string, data []byte) []string {
	data, _ = Decode(name, data, "")
	var words []string
	switch format := formatOf(name, "", nil); {
	case format != "yaml" || strings.HasSuffix(name, "ml"):
		if docs, _ := parse(format, data); len(docs) > 0 {
			for _, root := range docs {
				words = appendNodeWords(words, root, "")
			}
			break
		}
		fallthrough
	default:
		lines := script.Lines(string(data), script.Language(name, "", ".sh"))
		if len(lines) >= trigger.Max {
			return []string{"**"}
		}
		for _, line := range lines {
			if strings.Contains(name, "settings.gradle") {
				line.Code = strings.ReplaceAll(line.Code, ":", "/")
			}
			if !leavesOut(line.Code) {
				words = appendWords(words, line.Code)
			}
		}
	}
	if len(words) > maxPieces {
		return []string{"**"}
	}
	slices.Sort(words)
	words = slices.Compact(words)
	dirs := slices.Compact([]string{path.Clean(ProjectDir(name)), path.Dir(name)})
	if dirs[0] != "." && IsScriptOrPipeline(name) {
		dirs = append(dirs, ".") // Most are run from the top.
	}
	// Terragrunt's paths may start in any folder above, and those of a Terraform test start at its module.
	for dir := path.Dir(name); path.Ext(name) == ".hcl" && dir != path.Dir(dir) && len(dirs) < maxFoldersAbove; {
		dir = path.Dir(dir)
		dirs = append(dirs, dir)
	}
	paths := make([]string, 0, len(dirs)*len(words))
	for _, dir := range dirs {
		for _, word := range words {
			paths = append(paths, path.Clean(dir+"/"+word))
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// IsScriptOrPipeline reports whether a file's name shows it to be a shell script, or what a CI system runs.
func IsScriptOrPipeline(name string) bool {
	switch path.Ext(name) {
	case ".sh", ".bash", ".ps1":
		return true
	case ".yml", ".yaml", "":
		return slices.ContainsFunc(catalog.For(name), func(r *catalog.Rule) bool { return r.Runs == rules.OnCI })
	}
	return false
}

var leavesOut = text.Sieve("exclude", "ignore", "omit", "skip")

// appendNodeWords adds the words of a node, which is the value of key or an item in that.
func appendNodeWords(words []string, n *doc.Node, key string) []string {
	if leavesOut(key) || n.Kind != doc.Map && slices.Contains([]string{"name", "description", "paths", "files", "testpaths"}, key) {
		return words
	}
	isMember := slices.Contains([]string{"members", "workspaces", "packages"}, key)
	if n.Text != "" && len(n.Text) < maxTrail && (isMember || !strings.Contains(n.Text, "*")) {
		words = append(words, strings.ReplaceAll(n.Text, `\`, "/"))
	}
	words = appendWords(words, n.Text)
	for _, child := range n.Children {
		if n.Kind == doc.Map {
			key = child.Key
		}
		words = appendNodeWords(words, child, key)
	}
	return words
}

func appendWords(words []string, s string) []string {
	if !strings.ContainsAny(s, `/"' =`) || len(words) > maxPieces {
		return words
	}
	s = withoutVariables(s)
	for start, end := range pathWords(s) {
		// What a glob picks from a folder is data for some tool, and is not loaded.
		if !strings.HasPrefix(s[end:], "*") && len(words) <= maxPieces {
			words = append(words, s[start:end])
		}
	}
	return words
}
