package scorecard

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/taintgate/taintgate/detectors"
	"github.com/taintgate/taintgate/internal/scorecard/wire"
)

const (
	maxFileSize = 1 << 20
	// maxBinarySize is the largest file that is fetched just to see what it is.
	maxBinarySize = 32 << 20
	// maxRead bounds the files that are opened, and maxSent the bytes passed on.
	maxRead = 3000
	maxSent = 32 << 20
	// batchSize bounds how many files that turn out not to matter are held at once.
	batchSize = 100
	// sniffed is how much of a file Binary-Artifacts looks at.
	sniffed = 1024
)

func (a *Advisor) analyse(ctx context.Context, change Change) Analysis {
	result := Analysis{Worse: []Regression{}, Unchecked: []string{}}
	var named, others []detectors.Change
	for _, file := range change.Files {
		switch {
		case isRelevantName(file.Path):
			named = append(named, file)
			if isRegular(file.Head) {
				result.Relevant++
			}
		case !hasExtension(file.Path, "png jpg jpeg gif webp ico pdf woff woff2 ttf mp3 mp4"):
			others = append(others, file)
		}
	}
	switch {
	case a.mode == Off:
		result.Absent = "it is turned off"
	case a.companion == "":
		result.Absent = companionName + " is not installed beside taintgate"
	case change.holds(ctx, a.companion):
		result.Absent = companionName + " is a file of the scanned repository, so it was not run"
	default:
		if err := a.runChecks(ctx, change, append(named, others...), &result); err != nil {
			result.Absent = err.Error()
		}
	}
	return result
}

func (a *Advisor) runChecks(ctx context.Context, change Change, candidates []detectors.Change, result *Analysis) error {
	files, unread, err := readRelevant(ctx, change, candidates)
	if err != nil {
		return errors.New("the changed files could not be read")
	}
	result.Unchecked, result.Relevant = append(result.Unchecked, unread...), len(unread)
	for _, file := range files {
		if file.Head != nil {
			result.Relevant++
		}
	}
	if result.Relevant == len(unread) {
		return nil
	}
	reply, err := a.ask(ctx, files)
	if err != nil {
		return err
	}
	result.Unchecked = append(result.Unchecked, reply.Unchecked...)
	for _, w := range reply.Worse {
		if check, known := explain(w.Check); known {
			result.Worse = append(result.Worse, Regression{check, w.Path, w.Line, w.Message})
		}
	}
	slices.SortStableFunc(result.Worse, func(a, b Regression) int { return cmp.Or(riskier(a.Check, b.Check), cmp.Compare(a.Path, b.Path)) })
	return nil
}

// holds reports whether the change could have written the file at an absolute path.
func (c Change) holds(ctx context.Context, file string) bool {
	inside, err := filepath.Rel(c.Folder, file)
	if c.Folder == "" || err != nil || !filepath.IsLocal(inside) {
		return false
	}
	entry, err := c.Head.Lookup(ctx, filepath.ToSlash(inside))
	return err != nil || entry.Exists()
}

func isRegular(e detectors.Entry) bool {
	return e.Mode == detectors.ModeFile || e.Mode == detectors.ModeExecutable
}

func hasExtension(name, extensions string) bool {
	return slices.Contains(strings.Fields(extensions), strings.TrimPrefix(strings.ToLower(path.Ext(name)), "."))
}

// isRelevantName is true of workflows, Dockerfiles, shell scripts and the
// commonest kinds of compiled program.
func isRelevantName(name string) bool {
	dir, base := path.Split(strings.ToLower(name))
	return dir == ".github/workflows/" || strings.Contains(base, "dockerfile") ||
		hasExtension(base, "sh bash mksh exe dll so dylib a o jar class pyc wasm whl deb rpm")
}

func isBinary(data []byte) bool {
	return slices.ContainsFunc(data[:min(len(data), sniffed)], func(b byte) bool { return b < ' ' && b != '\n' && b != '\t' && b != '\r' })
}

// readRelevant returns the files that a check could object to, and the paths of
// those that it could not get.
func readRelevant(ctx context.Context, change Change, candidates []detectors.Change) (files []wire.File, unread []string, err error) {
	opened, sent := 0, 0
	for batch := range slices.Chunk(candidates, batchSize) {
		if opened += len(batch); opened > maxRead || sent > maxSent {
			for _, file := range batch {
				if isRegular(file.Head) {
					unread = append(unread, file.Path)
				}
			}
			continue
		}
		relevant, missed, err := readBatch(ctx, change, batch)
		if err != nil {
			return nil, nil, err
		}
		unread = append(unread, missed...)
		for _, file := range relevant {
			if sent += len(file.Base) + len(file.Head); sent <= maxSent {
				files = append(files, file)
			} else if file.Head != nil {
				unread = append(unread, file.Path)
			}
		}
	}
	return files, unread, nil
}

func readBatch(ctx context.Context, change Change, batch []detectors.Change) (files []wire.File, unread []string, err error) {
	heads, err := readSide(ctx, change.Head, batch, func(c detectors.Change) detectors.Entry { return c.Head })
	if err != nil {
		return nil, nil, err
	}
	var kept []detectors.Change
	for i, file := range batch {
		head := heads[i]
		script := isRelevantName(file.Path) || bytes.HasPrefix(head.Data, []byte("#!"))
		switch {
		case !isRegular(file.Head): // It may have been renamed.
		case isBinary(head.Data):
		case head.Problem != "" || head.Truncated && (script || len(head.Data) == 0 && !isGenerated(file.Path)):
			unread = append(unread, file.Path)
			continue
		case !script:
			continue
		}
		kept, files = append(kept, file), append(files, wire.File{Path: file.Path, Head: head.Data})
	}
	bases, err := readSide(ctx, change.Base, kept, func(c detectors.Change) detectors.Entry { return c.Base })
	for i, base := range bases {
		files[i].Base = base.Data
	}
	return slices.DeleteFunc(files, func(f wire.File) bool {
		return f.Head == nil && !isRelevantName(f.Path) && !isBinary(f.Base) && !bytes.HasPrefix(f.Base, []byte("#!"))
	}), unread, err
}

// readSide gives nil data for what is not a regular file, and only for that. A
// binary is cut to the part that is sniffed, followed by its ID, so that two
// differ exactly if the whole files do.
func readSide(ctx context.Context, tree detectors.Tree, files []detectors.Change, side func(detectors.Change) detectors.Entry) ([]detectors.Content, error) {
	var entries []detectors.Entry
	for _, file := range files {
		if isRegular(side(file)) {
			entries = append(entries, side(file))
		}
	}
	read, err := tree.Read(ctx, entries, maxFileSize)
	if err != nil {
		return nil, err
	}
	contents := make([]detectors.Content, len(files))
	for i, file := range files {
		if !isRegular(side(file)) {
			continue
		}
		content := read[0]
		if content.Truncated && len(content.Data) == 0 && !isGenerated(file.Path) {
			content.Data = readStart(ctx, tree, side(file))
		}
		if isBinary(content.Data) && len(content.Data) > sniffed {
			content.Data = append(slices.Clone(content.Data[:sniffed]), side(file).ID...)
		} else if content.Data == nil {
			content.Data = []byte{}
		}
		contents[i], read = content, read[1:]
	}
	return contents, nil
}

// isGenerated is true of the text files that are commonly large.
func isGenerated(name string) bool { return hasExtension(name, "json yaml lock sum") }

// readStart gets the first bytes of a large file from a tree that gives all of it
// or nothing, as a server does. It returns nil if that fails.
func readStart(ctx context.Context, tree detectors.Tree, file detectors.Entry) []byte {
	read, err := tree.Read(ctx, []detectors.Entry{file}, maxBinarySize)
	if err != nil {
		return nil
	}
	return slices.Clone(read[0].Data[:min(len(read[0].Data), 2*sniffed)])
}

// ask runs the companion with an empty environment, away from any checkout.
func (a *Advisor) ask(ctx context.Context, files []wire.File) (reply wire.Reply, err error) {
	request, err := json.Marshal(wire.Request{Version: wire.Version, Files: files})
	if err != nil {
		return reply, err
	}
	command := exec.CommandContext(ctx, a.companion, "compare")
	command.Env, command.Dir = []string{}, filepath.Dir(a.companion)
	command.Stdin, command.WaitDelay = bytes.NewReader(request), time.Second
	out := &boundedBuffer{}
	command.Stdout = out
	if err := command.Start(); err != nil && ctx.Err() == nil {
		return reply, errors.New(companionName + " could not be started")
	}
	switch err := command.Wait(); {
	case ctx.Err() != nil:
		return reply, errors.New(companionName + " ran out of time")
	case err != nil:
		return reply, errors.New(companionName + " failed (" + err.Error() + ")")
	case json.Unmarshal(out.data, &reply) != nil || reply.Version != wire.Version:
		return reply, errors.New(companionName + " is from another release than taintgate")
	}
	return reply, nil
}

type boundedBuffer struct{ data []byte }

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if len(b.data)+len(p) > maxReply {
		return 0, io.ErrShortBuffer
	}
	b.data = append(b.data, p...)
	return len(p), nil
}
