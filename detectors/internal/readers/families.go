package readers

import (
	"fmt"
	"path"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/doc"
	"github.com/taintgate/taintgate/detectors/internal/trigger"
)

// maxPieces bounds the tokens, arguments or nodes that a reader makes of one file.
// A file with more counts as unreadable.
const maxPieces = 200_000

var errTooManyPieces = fmt.Errorf("more than %d words or values", maxPieces)

// familyReader is readerNamed for the formats of build tools, containers,
// agents and databases.
func familyReader(name string) func(*file) {
	switch name {
	case "dockerfile":
		return readDockerfile
	case "justfile":
		return readJustfile
	case "automake":
		return readAutomake
	case "cmake":
		return readCMake
	case "xcode-project":
		return readXcodeProject
	case "sql-migration":
		return readMigration
	case "conftest":
		return readConftest
	case "python-script-header":
		return readScriptHeader
	case "code-migration":
		return readCodeMigration
	case "codeowners":
		return readCodeowners
	case "agent-instructions":
		return readInstructions
	case "agent-prompt":
		return readPrompt
	}
	panic("no reader is named " + name)
}

// parseDialect is parse for the formats that one kind of tool has made its own.
func parseDialect(format string, data []byte) ([]*doc.Node, error) {
	switch format {
	case "hcl":
		return parseHCL(string(data))
	case "template":
		return parseTemplate(data)
	case "gitlab":
		return parseGitLab(data)
	case "dotenv":
		docs, err := doc.Parse(doc.FlatINI, data)
		for _, root := range docs {
			for _, variable := range root.Children {
				variable.Key = strings.TrimSpace(strings.TrimPrefix(variable.Key, "export "))
			}
		}
		return docs, err
	}
	return doc.Parse(doc.Format(format), data)
}

// opaque adds a command under the value that it has as written, with the calls
// and the danger that it has as resolved. So a variable that changes is reported
// where it is set, and not at each use.
func (f *file) opaque(t trigger.Trigger, written, resolved, dir string) {
	t.Kind, t.Value = trigger.Command, strings.Join(strings.Fields(written), " ")
	t.Calls = t.Calls[:len(t.Calls):len(t.Calls)]
	for _, step := range f.session.Shell(trigger.Trigger{}, resolved, dir) {
		t.Calls = append(t.Calls, step.Calls...)
		if step.Danger.Rule != "" && (t.Danger.Rule == "" || step.Danger.Fetched()) {
			t.Danger = step.Danger
		}
	}
	f.add(t)
}

// formatByName returns the format of a file whose extension does not tell.
func formatByName(name string) string {
	switch name {
	case "pipfile":
		return "toml"
	case "nuget.config":
		return "xml"
	case "pip.conf", "pylintrc", ".pylintrc", ".flake8", ".coveragerc", ".sqlfluff":
		return "ini"
	}
	switch path.Ext(name) {
	case ".csproj", ".fsproj", ".vbproj", ".vcxproj", ".proj", ".props", ".targets", ".xcscheme", ".launch":
		return "xml"
	case ".sublime-project", ".hook":
		return "json"
	}
	return ""
}
