package detectors

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/taintgate/taintgate/detectors/internal/conceal"
	"github.com/taintgate/taintgate/detectors/internal/text"
	"github.com/taintgate/taintgate/rules"
)

const (
	ruleInvisible = "invisible-text"
	rulePadding   = "code-after-padding"
	ruleDisguised = "disguised-script"
	ruleOversized = "oversized-file"
)

// Extensions of files that a reviewer takes for media, and for prose or data.
const (
	mediaExtensions = " .png .jpg .jpeg .gif .bmp .ico .webp .avif .woff .woff2 .ttf .otf .eot .pdf .mp3 .mp4 .mov .webm .wav .ogg .zip .gz .xz "
	proseExtensions = " .md .markdown .rst .adoc .txt .csv .tsv .log .svg .snap .golden .out .po .map .dat "
)

func hasExtension(name, list string) bool {
	return strings.Contains(list, " "+strings.ToLower(path.Ext(name))+" ")
}

// use is how a changed file comes to run, if it does.
type use struct {
	runs rules.When
	via  []Step
	// asScript is set when a command hands the file to an interpreter.
	asScript bool
}

type hidden struct{ invisible, padded []conceal.Hit }

// findConcealment searches every changed file for what a diff would not show. It
// reads a file's base only if its head hides something.
func (c *comparison) findConcealment(ctx context.Context) error {
	uses := c.uses()
	found := map[string]hidden{}
	var unread, bases []Entry
	inspect := func(file Entry, content Content) {
		h := c.inspectContent(file, content, uses[file.Path])
		if len(h.invisible)+len(h.padded) == 0 {
			return
		}
		if base := c.changed[file.Path].Base; isFile(base) {
			found[file.Path], bases = h, append(bases, base)
		} else {
			c.reportHidden(file.Path, h, uses[file.Path])
		}
	}
	for _, change := range c.Changes {
		if !isFile(change.Head) || change.Head.ID != "" && change.Head.ID == change.Base.ID {
			continue
		}
		if content, ok := c.head.contents[change.Path]; ok && content.Data != nil {
			inspect(change.Head, content)
		} else {
			unread = append(unread, change.Head)
		}
	}
	if err := stream(ctx, c.Head, unread, maxSearched, inspect); err != nil {
		return err
	}
	return stream(ctx, c.Base, bases, maxSearched, func(file Entry, content Content) {
		h := found[file.Path]
		if data, err := text.Decode(content.Data); err == nil {
			h = hidden{conceal.Added(conceal.Invisible(data), h.invisible), conceal.Added(conceal.Padded(data), h.padded)}
		}
		c.reportHidden(file.Path, h, uses[file.Path])
	})
}

func (c *comparison) uses() map[string]use {
	uses := map[string]use{}
	for _, v := range c.views() {
		s, u := c.subjects[v], uses[v.path]
		if r := s.routes[nil]; r != nil && v.as == "" {
			u = use{r.cause.Runs, r.steps(), true}
		} else if watching := v.rules(); u.runs == "" && len(watching) > 0 && len(c.head.readings[v].triggers) > 0 {
			u = use{runs: watching[0].Runs, via: s.via}
		}
		uses[v.path] = u
	}
	return uses
}

func (c *comparison) inspectContent(file Entry, content Content, u use) hidden {
	isMedia, isProse := hasExtension(file.Path, mediaExtensions), hasExtension(file.Path, proseExtensions)
	data, err := text.Decode(content.Data)
	first, _, _ := bytes.Cut(data, []byte("\n"))
	switch {
	case u.asScript && (isMedia || isProse):
		c.report(Finding{
			Rule: ruleDisguised, Path: file.Path, Line: 1, Runs: u.runs, Via: u.via, After: string(first),
			Message: fmt.Sprintf("named like a %s file, but runs as a script %s", path.Ext(file.Path), u.runs.Phrase()),
		})
	case bytes.HasPrefix(data, []byte("#!/")) && (isMedia || isProse && file.Mode == ModeExecutable):
		c.report(Finding{
			Rule: ruleDisguised, Severity: rules.High, Path: file.Path, Line: 1, After: string(first),
			Message: fmt.Sprintf("named like a %s file, but holds a script", path.Ext(file.Path)),
		})
	}
	if content.Problem != "" && u.runs == "" {
		c.report(Finding{Rule: ruleOversized, Path: file.Path, Message: "cannot be searched for hidden text: " + content.Problem})
	}
	if content.Truncated && err == nil {
		c.report(Finding{Rule: ruleOversized, Path: file.Path, Message: fmt.Sprintf("its %d bytes are too many to search for hidden text", content.Size)})
	}
	if err != nil {
		// A stray NUL makes git call a file binary, but stops few interpreters.
		if data = content.Data; isMedia || !looksLikeText(data) {
			return hidden{}
		}
	}
	h := hidden{invisible: conceal.Invisible(data)}
	if !isProse && !isMedia || u.runs != "" {
		h.padded = conceal.Padded(data)
	}
	return h
}

func looksLikeText(data []byte) bool {
	const strays = 4
	return bytes.Count(data, []byte{0}) <= strays && utf8.Valid(data)
}

func (c *comparison) reportHidden(file string, h hidden, u use) {
	report := func(rule, message string, severity rules.Severity, hits []conceal.Hit) {
		if len(hits) == 0 {
			return
		}
		var lines lineSet
		for _, hit := range hits {
			lines.add(hit.Text)
		}
		c.report(Finding{
			Rule: rule, Severity: severity, Path: file, Line: hits[0].Line, EndLine: hits[len(hits)-1].Line,
			Runs: u.runs, Via: u.via, Message: message, After: lines.String(),
		})
	}
	severity := rules.Critical
	if u.runs == "" && hasExtension(file, proseExtensions) && conceal.Stray(h.invisible) {
		severity = rules.Medium
	}
	report(ruleInvisible, "invisible characters make the text differ from what a reader sees", severity, h.invisible)
	report(rulePadding, "code stands behind padding that pushes it out of sight", rules.Critical, h.padded)
}
