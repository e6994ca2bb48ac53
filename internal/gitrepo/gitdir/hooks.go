package gitdir

import (
	"cmp"
	"path/filepath"
)

// DisplacedHooks is the folder, beside the hooks, of those that ours go on to run.
const DisplacedHooks = "before-taintgate"

// HooksDir returns the directory in which git looks for hooks.
func (d *Dir) HooksDir() string {
	if path := d.Config.Value("core.hookspath"); path != "" {
		return expand(cmp.Or(d.Work, d.Git), path)
	}
	return filepath.Join(d.Common, "hooks")
}
