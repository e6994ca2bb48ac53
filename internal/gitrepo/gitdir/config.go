package gitdir

import (
	"cmp"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/internal/gitconfig"
	"github.com/taintgate/taintgate/internal/tree"
)

const (
	maxIncludeDepth = 10 // as in git
	maxConfigFiles  = 200
	maxConfigBytes  = 8 << 20
)

// Config is the configuration that applies to a repository.
type Config struct {
	settings []setting
	// files are the repository's own, not the user's or the system's.
	files []tree.LocalFile
}

type setting struct {
	gitconfig.Entry
	origin
	file string
}

// origin says how a file came to be read.
type origin struct {
	own         bool // by the repository's config
	conditional bool // through an includeIf
	via         []tree.Step
}

type configLoader struct {
	dir      *Dir
	config   Config
	seen     map[string]bool
	bytes    int64
	settings int
}

// loadConfig never fails: a file of the repository that cannot be read or
// parsed is kept for the detectors to report.
func (d *Dir) loadConfig() *Config {
	l := d.newLoader()
	for _, path := range userConfigs() {
		l.load(path, origin{})
	}
	clear(l.seen)
	l.loadOwn(d.Common, d.Git)
	return &l.config
}

func (d *Dir) newLoader() *configLoader { return &configLoader{dir: d, seen: map[string]bool{}} }

func (l *configLoader) loadOwn(common, git string) {
	l.load(filepath.Join(common, "config"), origin{own: true})
	l.load(filepath.Join(git, "config.worktree"), origin{own: true})
}

func userConfigs() []string {
	var paths []string
	if skip, _ := (gitconfig.Entry{Value: os.Getenv("GIT_CONFIG_NOSYSTEM")}).Bool(); !skip {
		paths = append(paths, cmp.Or(os.Getenv("GIT_CONFIG_SYSTEM"), systemConfig()))
	}
	if global := os.Getenv("GIT_CONFIG_GLOBAL"); global != "" {
		return append(paths, global)
	}
	return append(paths, UserFile("config"), expand("", "~/.gitconfig"))
}

func systemConfig() string {
	if programs := os.Getenv("ProgramFiles"); programs != "" {
		return filepath.Join(programs, "Git", "etc", "gitconfig")
	}
	return "/etc/gitconfig"
}

// UserFile returns the path of a file in the user's git configuration directory.
func UserFile(name string) string {
	return filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), expand("", "~/.config")), "git", name)
}

// expand resolves a configured path, which may start with ~ or ~user.
func expand(from, path string) string {
	if rest, ok := strings.CutPrefix(path, "~"); ok {
		name, rest, _ := strings.Cut(rest, "/")
		if name == "" {
			home, _ := os.UserHomeDir() // Without a home, nothing is found there.
			return filepath.Join(cmp.Or(os.Getenv("HOME"), home, os.DevNull), rest)
		}
		if account, err := user.Lookup(name); err == nil {
			return filepath.Join(account.HomeDir, rest)
		}
	}
	if filepath.IsAbs(path) {
		return path
	}
	// Not cleaned: "link/.." must mean what it means to the system.
	return from + string(filepath.Separator) + path
}

func (l *configLoader) load(path string, from origin) {
	if l.seen[path] || len(l.seen) > maxConfigFiles {
		return
	}
	file, found := l.dir.readLocal(path, maxConfigBytes-l.bytes)
	if !found {
		return
	}
	if l.seen[path] = true; slices.ContainsFunc(from.via, func(s tree.Step) bool { return s.Path == file.Path }) {
		return
	}
	if len(from.via) > maxIncludeDepth || len(l.seen) > maxConfigFiles {
		file.Content = tree.Content{Problem: "is reached through too many includes"}
	}
	if l.settings > gitconfig.MaxEntries {
		file.Content = tree.Content{Problem: "comes after too many settings"}
	}
	l.bytes += int64(len(file.Content.Data))
	if file.Via = from.via; from.own {
		l.config.files = append(l.config.files, file)
	}
	entries, _ := gitconfig.Parse(file.Content.Data) // What precedes a fault still counts.
	l.settings += len(entries)
	for _, entry := range entries {
		s := setting{Entry: entry, origin: from, file: file.Path}
		l.config.settings = append(l.config.settings, s)
		conditional := entry.Section == "includeif"
		if entry.Name == "path" && entry.Value != "" && (conditional || entry.Key() == "include.path") {
			dir, _ := filepath.Split(path)
			l.load(expand(dir, entry.Value), origin{from.own, from.conditional || conditional, s.steps()})
		}
	}
}

// steps returns the chain of lines that ends at s.
func (s setting) steps() []tree.Step {
	return append(slices.Clip(s.via), tree.Step{Path: s.file, Line: s.Line})
}

// last skips conditional includes, whose conditions are not evaluated.
func (c *Config) last(key string) (gitconfig.Entry, bool) {
	for _, s := range slices.Backward(c.settings) {
		if !s.conditional && strings.HasSuffix(key, s.Name) && s.Key() == key {
			return s.Entry, true
		}
	}
	return gitconfig.Entry{}, false
}

// Value returns the setting of a key such as "core.autocrlf", or "".
func (c *Config) Value(key string) string {
	entry, _ := c.last(key)
	return entry.Value
}

// Bool returns fallback for a key that is unset or not a boolean.
func (c *Config) Bool(key string, fallback bool) bool {
	entry, set := c.last(key)
	if value, ok := entry.Bool(); set && ok {
		return value
	}
	return fallback
}

// Remotes returns the names of the remotes, with origin first even if it is
// not configured.
func (c *Config) Remotes() []string {
	names := []string{"origin"}
	for _, s := range c.settings {
		if s.Section == "remote" && s.Name == "url" && len(names) < 100 && !slices.Contains(names, s.Subsection) {
			names = append(names, s.Subsection)
		}
	}
	return names
}

// Partial reports whether the clone left objects on its remote.
func (c *Config) Partial() bool {
	return slices.ContainsFunc(c.settings, func(s setting) bool { return s.Name == "promisor" || s.Name == "partialclone" })
}

// format returns a repository extension, which git takes from no included file.
func (c *Config) format(name string) string {
	for _, s := range slices.Backward(c.settings) {
		if s.own && len(s.via) == 0 && s.Section == "extensions" && s.Name == name {
			return strings.ToLower(s.Value)
		}
	}
	return ""
}

// ConfiguredFile returns the path that key names, or else the user's file of
// that name, as for core.excludesFile and "ignore".
func (d *Dir) ConfiguredFile(key, name string) string {
	if entry, set := d.Config.last(key); set {
		return expand(d.Work, entry.Value)
	}
	return UserFile(name)
}
