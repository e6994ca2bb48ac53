package trust

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/detectors"
	"github.com/taintgate/taintgate/internal/gitconfig"
	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/internal/local/hook"
	"github.com/taintgate/taintgate/internal/policy"
	"github.com/taintgate/taintgate/internal/scan"
)

// Untrusted returns local without what is trusted, and without our own unchanged
// lines in hooks.
func (s *Store) Untrusted(local *detectors.Local) *detectors.Local {
	left := &detectors.Local{HooksDir: local.HooksDir}
	for _, file := range local.Hooks {
		if script := foreign(file); (script != "" || !whole(file)) && !s.Has(s.fileItem(file)) {
			file.Content.Data = []byte(script)
			left.Hooks = append(left.Hooks, file)
		}
	}
	for _, file := range local.Configs {
		if !s.Has(s.fileItem(file)) {
			left.Configs = append(left.Configs, s.untrustedKeys(file))
		}
	}
	left.Attributes = slices.DeleteFunc(slices.Clone(local.Attributes), func(file detectors.LocalFile) bool { return s.Has(s.fileItem(file)) })
	return left
}

func whole(file detectors.LocalFile) bool {
	return !file.Content.Truncated && file.Content.Problem == ""
}

func foreign(file detectors.LocalFile) string {
	return hook.Foreign(path.Base(file.Path), string(file.Content.Data))
}

// fileItem is the same before and after `hook install`.
func (s *Store) fileItem(file detectors.LocalFile) Item {
	name := strings.Replace(file.Path, "/"+gitrepo.DisplacedHooks+"/", "/", 1)
	if !whole(file) {
		return NewItem(File, name, name, file.Content.Problem, s.sumOnDisk(file.Path))
	}
	return NewItem(File, name, name, foreign(file))
}

// sumOnDisk digests a file that a scan does not read whole: a large program, or
// the target of a link that leaves the repository.
func (s *Store) sumOnDisk(name string) string {
	if rest, ok := strings.CutPrefix(name, ".git/"); ok {
		name = filepath.Join(s.places.Common, rest)
	} else if !filepath.IsAbs(name) {
		name = filepath.Join(s.places.Work, name)
	}
	names := []string{name}
	if entries, err := os.ReadDir(name + "/."); err == nil { // A linked folder of hooks.
		for _, entry := range entries {
			names = append(names, filepath.Join(name, entry.Name()))
		}
	}
	sum := sha256.New()
	for _, name := range names {
		if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
			continue
		}
		if file, err := os.Open(name); err == nil {
			n, err := io.Copy(sum, file)
			fmt.Fprintln(sum, filepath.Base(name), n, err, file.Close())
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

func keyItem(file detectors.LocalFile, entry gitconfig.Entry) Item {
	// A subsection can be an address with a password in it.
	name := entry.Key()
	if strings.Contains(entry.Subsection, "@") {
		name = entry.Section + ".*." + entry.Name
	}
	return NewItem(Key, file.Path+" "+name, file.Path, entry.Key(), entry.Value)
}

// untrustedKeys leaves the trusted assignments out of a config file. Git rewrites
// the file for every new branch, so its keys are trusted one by one.
func (s *Store) untrustedKeys(file detectors.LocalFile) detectors.LocalFile {
	entries, err := gitconfig.Parse(file.Content.Data)
	left := slices.DeleteFunc(slices.Clone(entries), func(entry gitconfig.Entry) bool { return s.Has(keyItem(file, entry)) })
	if err != nil || !whole(file) || len(left) == len(entries) {
		return file
	}
	return withKeys(file, left...)
}

// withKeys returns a config file that holds just the entries, each on its line.
// If they would not read back the same, it returns the file as it is.
func withKeys(file detectors.LocalFile, entries ...gitconfig.Entry) detectors.LocalFile {
	var text []byte
	line := 1
	for _, entry := range entries {
		for ; line < entry.Line; line++ {
			text = append(text, '\n')
		}
		if entry.Subsection != "" {
			text = fmt.Appendf(text, `[%s "%s"] `, entry.Section, strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(entry.Subsection))
		} else {
			text = fmt.Appendf(text, "[%s] ", cmp.Or(entry.Section, ".")) // A lone dot names no section.
		}
		if text = append(text, entry.Name...); !entry.NoValue {
			text = fmt.Appendf(text, ` = "%s"`, strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(entry.Value))
		}
		text, line = append(text, '\n'), line+1
	}
	// Git cuts a key short at a NUL, which leaves names that no file can spell.
	again, err := gitconfig.Parse(text)
	if err != nil || !slices.EqualFunc(entries, again, func(a, b gitconfig.Entry) bool { return a.Key() == b.Key() && a.Value == b.Value }) {
		return file
	}
	file.Content = detectors.Content{Data: text, Size: int64(len(text))}
	return file
}

// ItemsFor returns what must be trusted for local to have no finding left. Of a
// config file that is only the keys that run something, if those suffice.
func (s *Store) ItemsFor(ctx context.Context, local *detectors.Local, p policy.Policy) ([]Item, error) {
	var items []Item
	for _, file := range s.Untrusted(local).Configs {
		entries, _ := gitconfig.Parse(file.Content.Data)
		for _, entry := range entries {
			found, err := scan.Local(ctx, &detectors.Local{Configs: []detectors.LocalFile{withKeys(file, entry)}}, s.Untrusted, p)
			if err != nil {
				return nil, err
			}
			if len(found) > 0 {
				items = append(items, keyItem(file, entry))
			}
		}
	}
	// Findings may be grouped under one path, so each file is asked alone.
	then := &Store{places: s.places, digests: maps.Clone(s.digests)}
	then.include(items)
	for _, alone := range eachFile(local) {
		found, err := scan.Local(ctx, alone, then.Untrusted, p)
		if err != nil {
			return nil, err
		}
		if len(found) > 0 {
			items = append(items, s.fileItem(slices.Concat(alone.Configs, alone.Hooks, alone.Attributes)[0]))
		}
	}
	return items, nil
}

func eachFile(local *detectors.Local) (singles []*detectors.Local) {
	for file := range slices.Chunk(local.Configs, 1) {
		singles = append(singles, &detectors.Local{Configs: file})
	}
	for file := range slices.Chunk(local.Hooks, 1) {
		singles = append(singles, &detectors.Local{Hooks: file})
	}
	for file := range slices.Chunk(local.Attributes, 1) {
		singles = append(singles, &detectors.Local{Attributes: file})
	}
	return singles
}
