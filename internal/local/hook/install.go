package hook

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/internal/local/atomicfile"
)

const (
	// legacySuffix is what pre-commit adds to a hook that it displaces and runs.
	legacySuffix = ".legacy"
	// maxScript is the largest hook that is read. A larger one is a program.
	maxScript = 1 << 20
)

// Step is what was done to one hook.
type Step struct {
	Path string
	// Did completes a sentence about the file.
	Did string
}

// slot is the place of one hook, and what it holds.
type slot struct {
	gitrepo.Places
	name, path string
	// info is nil if nothing is there.
	info fs.FileInfo
	// script is a regular file's text without our lines, and program what those
	// run, if it has them.
	script, program string
}

func readSlot(places gitrepo.Places, name, suffix string) (s slot, err error) {
	s = slot{Places: places, name: name, path: filepath.Join(places.Hooks, name+suffix)}
	if s.info, err = os.Lstat(s.path); errors.Is(err, fs.ErrNotExist) {
		return s, nil
	}
	if err != nil || !s.info.Mode().IsRegular() || s.info.Size() > maxScript {
		return s, err
	}
	data, err := os.ReadFile(s.path)
	if err != nil {
		return s, err
	}
	if s.script, s.program, err = withoutBlock(string(data), name); err != nil {
		err = fmt.Errorf("%s: %w", s.path, err)
	}
	return s, err
}

// eachSlot reads both hooks before it changes either.
func eachSlot(places gitrepo.Places, change func(slot) (did string, err error)) (steps []Step, err error) {
	var slots []slot
	for _, name := range []string{PrepareCommitMsg, PrePush} {
		s, err := readSlot(places, name, "")
		if err != nil {
			return nil, err
		}
		if legacy, _ := readSlot(places, name, legacySuffix); s.info != nil && s.program == "" && legacy.program != "" {
			s = legacy
		}
		slots = append(slots, s)
	}
	for _, s := range slots {
		did, err := change(s)
		if err != nil {
			return steps, fmt.Errorf("changing %s: %w", s.path, err)
		}
		steps = append(steps, Step{s.path, did})
	}
	return steps, nil
}

// Install makes both hooks run program, as well as whatever they run now.
func Install(places gitrepo.Places, program string) ([]Step, error) {
	if err := os.MkdirAll(places.Hooks, 0o755); err != nil {
		return nil, fmt.Errorf("there is no folder for hooks (%w); check core.hooksPath", err)
	}
	return eachSlot(places, func(s slot) (string, error) { return s.install(program) })
}

func (s slot) runs() bool { return s.info.Mode()&0o100 != 0 || runtime.GOOS == "windows" }

func (s slot) install(program string) (did string, err error) {
	write := func(script string, mode fs.FileMode) error {
		return atomicfile.Write(s.path, []byte(withBlock(script, s.name, program)), mode)
	}
	switch {
	case s.info == nil:
		return "created", errors.Join(write(created, 0o755), s.exclude(true))
	case s.program == program && s.runs():
		return "already installed", nil
	case s.program != "":
		return "updated", write(s.script, s.info.Mode().Perm()|0o100)
	case isShellScript(s.script) && s.runs():
		return "added to the hook that was there", write(s.script, s.info.Mode().Perm())
	}
	if _, err := os.Lstat(s.displaced()); err == nil {
		return "", fmt.Errorf("%s is in the way; move it elsewhere", s.displaced())
	}
	if err := os.MkdirAll(filepath.Dir(s.displaced()), 0o755); err != nil {
		return "", err
	}
	if err := move(s.path, s.displaced(), func(target string) string { return "../" + target }); err != nil {
		return "", err
	}
	if err := write(forwarder(s.name), 0o755); err != nil {
		return "", errors.Join(err, s.bringBack())
	}
	return "created; the hook that was there runs from " + gitrepo.DisplacedHooks + "/", nil
}

// Uninstall undoes [Install], and keeps what others have added since.
func Uninstall(places gitrepo.Places) ([]Step, error) { return eachSlot(places, slot.uninstall) }

func (s slot) uninstall() (did string, err error) {
	_, err = os.Lstat(s.displaced())
	switch displaced := err == nil; {
	case displaced && (s.info == nil || s.script == forwarder(s.name)):
		return "restored", s.bringBack()
	case s.program == "":
		return "not installed", nil
	case s.script == created || s.script == forwarder(s.name):
		return "removed", errors.Join(os.Remove(s.path), s.exclude(false))
	}
	return "restored", atomicfile.Write(s.path, []byte(s.script), s.info.Mode().Perm())
}

func (s slot) displaced() string { return filepath.Join(s.Hooks, gitrepo.DisplacedHooks, s.name) }

func (s slot) bringBack() error {
	err := move(s.displaced(), s.path, func(target string) string { return strings.TrimPrefix(target, "../") })
	_ = os.Remove(filepath.Dir(s.displaced())) // It stays while it holds the other hook.
	return err
}

// move replaces the file at to. A relative link is given a new target, so that
// it still leads to the same file.
func move(from, to string, retarget func(string) string) error {
	target, err := os.Readlink(from)
	if err != nil || filepath.IsAbs(target) {
		return os.Rename(from, to)
	}
	if err := os.Remove(to); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.Symlink(retarget(target), to); err != nil {
		return err
	}
	return os.Remove(from)
}

// InWorkingTree reports whether the hooks lie among the project's own files.
func InWorkingTree(places gitrepo.Places) bool {
	return within(places.Work, places.Hooks) && !within(places.Common, places.Hooks)
}

// Shared reports whether the hooks lie outside the repository, where others may
// use them too.
func Shared(places gitrepo.Places) bool {
	return !within(places.Work, places.Hooks) && !within(places.Common, places.Hooks)
}

func within(root, path string) bool {
	rest, err := filepath.Rel(root, path)
	return root != "" && err == nil && filepath.IsLocal(rest)
}

// exclude keeps a hook that we created in the working tree out of commits, since
// it names a program on this machine, or undoes that.
func (s slot) exclude(on bool) error {
	path, err := filepath.Rel(s.Work, filepath.Join(s.Hooks, s.name))
	if !InWorkingTree(s.Places) || err != nil || strings.Contains(path, "\n") {
		return nil //nolint:nilerr // No pattern could name the file.
	}
	lines := "\n# taintgate's hook\n/" + strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(filepath.ToSlash(path)) + "\n"
	file := filepath.Join(s.Common, "info", "exclude")
	data, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	text := strings.Replace(string(data), lines, "", 1)
	if on {
		text += lines
	}
	switch text {
	case string(data):
		return nil
	case "":
		return os.Remove(file)
	}
	return errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), atomicfile.Write(file, []byte(text), 0o644))
}
