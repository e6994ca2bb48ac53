package detectors

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/taintgate/taintgate/detectors/internal/doc"
	"github.com/taintgate/taintgate/detectors/internal/text"
)

// inWorkspace reports whether a command that runs in every package of the
// workspace at dir reaches a manifest. Where dir lists no packages, any may be one.
func (w *walker) inWorkspace(ctx context.Context, dir, manifest string) (bool, error) {
	members, known := w.workspaces[dir]
	if !known {
		var err error
		if members, err = w.readWorkspace(ctx, dir); err != nil {
			return false, err
		}
		w.workspaces[dir] = members
	}
	w.steps += len(members) / 16
	return len(members) == 0 || path.Dir(manifest) == dir || slices.ContainsFunc(members, func(pattern string) bool {
		// Alternatives can take long to match, so they are taken to match.
		return strings.Contains(pattern, "{") || strings.Count(pattern, "**") > 2 || doublestar.MatchUnvalidated(path.Join(dir, pattern), path.Dir(manifest))
	}), nil
}

func (w *walker) readWorkspace(ctx context.Context, dir string) ([]string, error) {
	var members []string
	for _, list := range []struct {
		name   string
		format doc.Format
	}{{"package.json", doc.JSON}, {"lerna.json", doc.JSON}, {"pnpm-workspace.yaml", doc.YAML}} {
		file, err := w.head.resolve(ctx, path.Join(dir, list.name))
		if err == nil && isFile(file) {
			err = w.head.load(ctx, []Entry{file})
		}
		if err != nil {
			return nil, err
		}
		// A file that cannot be read lists nothing here, and is reported elsewhere.
		data, _ := text.Decode(w.head.contents[file.Path].Data)
		documents, _ := doc.Parse(list.format, data)
		for _, root := range documents {
			members = slices.Concat(members, root.Get("workspaces").Strings(), root.Get("workspaces", "packages").Strings(), root.Get("packages").Strings())
		}
	}
	return members, nil
}
