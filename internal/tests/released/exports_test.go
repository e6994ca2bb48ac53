package released

import (
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
)

const module = "github.com/taintgate/taintgate/"

func TestExportedNames(t *testing.T) {
	importable := []string{module + "detectors", module + "provenance", module + "rules"}
	const format = "{{if and .Module .Module.Main}}{{.ImportPath}}\t{{.Export}}\t{{.Dir}}{{end}}"
	list := exec.CommandContext(t.Context(), "go", append([]string{"list", "-export", "-deps", "-f", format}, importable...)...)
	list.Stderr = t.Output()
	out, err := list.Output()
	check(t, err)
	compiled := map[string]string{}
	for line := range strings.Lines(string(out)) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		compiled[fields[0]] = fields[1]
		// Listing the sources makes go test run this again when they change.
		_, err := os.ReadDir(fields[2])
		check(t, err)
	}
	open := func(path string) (io.ReadCloser, error) { return os.Open(compiled[path]) }
	packages := importer.ForCompiler(token.NewFileSet(), "gc", open)

	var names []string
	for _, path := range importable {
		pkg, err := packages.Import(path)
		check(t, err)
		for _, name := range pkg.Scope().Names() {
			if object := pkg.Scope().Lookup(name); object.Exported() {
				names = append(names, pkg.Name()+"."+name)
				for _, member := range members(object) {
					names = append(names, pkg.Name()+"."+name+"."+member)
				}
			}
		}
	}
	stillOffered(t, "exports", names)
}

// members returns the exported fields and methods of a type, or of the type that
// an alias stands for.
func members(object types.Object) (names []string) {
	if _, isType := object.(*types.TypeName); !isType {
		return nil
	}
	var all []types.Object
	for _, receiver := range []types.Type{object.Type(), types.NewPointer(object.Type())} {
		for method := range types.NewMethodSet(receiver).Methods() {
			all = append(all, method.Obj())
		}
	}
	for _, member := range append(all, fields(object.Type())...) {
		if member.Exported() {
			names = append(names, member.Name())
		}
	}
	return names
}

// fields returns the fields of a struct, with those of what it embeds.
func fields(t types.Type) (all []types.Object) {
	if s, ok := t.Underlying().(*types.Struct); ok {
		for field := range s.Fields() {
			all = append(all, field)
			if field.Embedded() {
				all = append(all, fields(field.Type())...)
			}
		}
	}
	return all
}
