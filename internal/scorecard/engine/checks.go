package engine

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"strings"

	"github.com/ossf/scorecard/v5/checker"
	"github.com/ossf/scorecard/v5/checks/raw"
	"github.com/ossf/scorecard/v5/clients"

	"github.com/taintgate/taintgate/internal/scorecard/wire"
)

// oneFile is a repository of one file. The checks that we run use no other
// method of the interface.
type oneFile struct {
	clients.RepoClient
	path string
	data []byte
}

func (f oneFile) ListFiles(keep func(string) (bool, error)) ([]string, error) {
	if kept, err := keep(f.path); !kept || err != nil {
		return nil, err
	}
	return []string{f.path}, nil
}

func (f oneFile) GetFileReader(string) (io.ReadCloser, error) {
	return io.NopCloser(bytes.NewReader(f.data)), nil
}

func (oneFile) GetDefaultBranchName() (string, error) { return "", clients.ErrUnsupportedFeature }

func warn(check string, line uint, subject, message string) warning {
	return warning{Warning: wire.Warning{Check: check, Line: int(line), Message: message}, subject: check + " " + subject}
}

func dangerousWorkflow(request *checker.CheckRequest) (warnings []warning, err error) {
	data, err := raw.DangerousWorkflow(request)
	for _, found := range data.Workflows {
		text := strings.TrimSpace(found.File.Snippet)
		message := "a script takes in text that outsiders write: " + text
		if found.Type == checker.DangerousWorkflowUntrustedCheckout {
			message = "a privileged workflow checks out untrusted code: " + text
		}
		warnings = append(warnings, warn("Dangerous-Workflow", found.File.Offset, message, message))
	}
	return warnings, err
}

// tokenPermissions keeps what Scorecard warns of: a sensitive write permission,
// and a workflow that declares none.
func tokenPermissions(request *checker.CheckRequest) (warnings []warning, err error) {
	const name = "Token-Permissions"
	data, err := raw.TokenPermissions(request)
	for _, found := range data.TokenPermissions {
		if found.LocationType == nil {
			continue
		}
		top := *found.LocationType == checker.PermissionLocationTop
		switch {
		case found.Type == checker.PermissionLevelUndeclared && top:
			const message = "the workflow declares no top-level permissions"
			w := warn(name, 0, message, message)
			w.outweighs = func(other warning) bool { return other.Check == name && !strings.HasSuffix(other.Message, writeAll) }
			warnings = append(warnings, w)
		case found.Type == checker.PermissionLevelWrite:
			warnings = append(warnings, writePermission(name, found, top))
		}
	}
	return warnings, err
}

const writeAll = "write-all"

func writePermission(check string, found checker.TokenPermission, top bool) warning {
	holder, grant := "a job", writeAll
	if top {
		holder = "every job"
	}
	if found.Name != nil {
		grant = *found.Name + ": write"
	}
	message := holder + " gets " + grant
	w := warn(check, found.File.Offset, message, message)
	w.outweighs = func(other warning) bool {
		narrower := other.Check == check && (grant == writeAll || strings.HasSuffix(other.Message, " "+grant))
		return narrower && (top || strings.HasPrefix(other.Message, holder))
	}
	return w
}

func pinnedDependencies(request *checker.CheckRequest) (warnings []warning, err error) {
	data, err := raw.PinningDependencies(request)
	for _, found := range data.Dependencies {
		if found.Pinned == nil || *found.Pinned || found.Location == nil {
			continue
		}
		subject, message := string(found.Type), ""
		switch found.Type {
		case checker.DependencyUseTypeGHAction:
			subject, message = strings.ToLower(*found.Name), "the action "+found.Location.Snippet+" is not pinned by hash"
		case checker.DependencyUseTypeDockerfileContainerImage:
			subject, message = *found.Name, "the image "+*found.Name+" is not pinned by digest"
		case checker.DependencyUseTypeDownloadThenRun:
			message = "a download is run without a check of its hash"
		case checker.DependencyUseTypeNugetCommand:
			continue // Scorecard decides by project files, which the change need not hold.
		default:
			message = strings.TrimSuffix(subject, "Command") + " installs a package that is not pinned by hash"
		}
		warnings = append(warnings, warn("Pinned-Dependencies", found.Location.Offset, subject, message))
	}
	if len(data.ProcessingErrors) > 0 {
		err = cmp.Or[error](err, &data.ProcessingErrors[0])
	}
	return warnings, err
}

// binaryArtifacts knows a binary by its content, so that a replaced one is new.
func binaryArtifacts(request *checker.CheckRequest) (warnings []warning, err error) {
	data, err := raw.BinaryArtifacts(request)
	if len(data.Files) > 0 {
		digest := fmt.Sprintf("%x", sha256.Sum256(request.RepoClient.(oneFile).data))
		warnings = append(warnings, warn("Binary-Artifacts", 0, digest, "a compiled program, which nobody can review"))
	}
	return warnings, err
}
