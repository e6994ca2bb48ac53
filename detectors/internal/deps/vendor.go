package deps

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/deps/inventory"
	"github.com/taintgate/taintgate/detectors/internal/text"
)

// vendorFindings reports vendored Go code that changed while its module did not.
// There is one finding for each module.
func (c *comparison) vendorFindings(changed []string) (findings []Finding) {
	byRoot := map[string][]string{}
	for _, name := range changed {
		at := strings.Index("/"+name, "/vendor/")
		if at >= 0 && slices.Contains([]string{".go", ".s", ".c", ".h", ".cc", ".cpp", ".m", ".syso"}, path.Ext(name)) {
			root := name[:at+len("vendor/")]
			byRoot[root] = append(byRoot[root], name)
		}
	}
	for _, root := range slices.Sorted(maps.Keys(byRoot)) {
		base, head := c.vendored(Base, root), c.vendored(Head, root)
		moduleOf := func(name string) string { return head[path.Dir(name[len(root):])] }
		suspects := slices.DeleteFunc(byRoot[root], func(name string) bool {
			return moduleOf(name) == "" || moduleOf(name) != base[path.Dir(name[len(root):])]
		})
		told := map[string]bool{}
		for i, content := range c.read(Head, suspects, 0) {
			if module := moduleOf(suspects[i]); content.Exists && !told[module] {
				told[module] = true
				findings = append(findings, Finding{Rule: Patched, Path: suspects[i], Message: fmt.Sprintf("the vendored copy of %s is edited, though its version is the same", module)})
			}
		}
	}
	return findings
}

// vendored returns the module and version of each package in modules.txt. It
// leaves out copies of local folders, which change with no new version.
func (c *comparison) vendored(side Side, root string) map[string]string {
	modules := map[string]string{}
	var module string
	list, _ := text.Decode(c.read(side, []string{root + "modules.txt"}, inventory.MaxTreeSize)[0].Data) // With a binary list, nothing builds.
	for line := range strings.Lines(string(list)) {
		line = strings.TrimSpace(line)
		if header, ok := strings.CutPrefix(line, "# "); ok {
			module = header
		} else if !strings.Contains(module, "=> .") && !strings.Contains(module, "=> /") {
			modules[line] = module
		}
	}
	return modules
}
