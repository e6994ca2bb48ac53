package report

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/taintgate/taintgate/detectors"
	"github.com/taintgate/taintgate/internal/evidence"
	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/internal/inert"
)

// Diff writes differences in the unified format, riskiest file first. Control and
// invisible characters are spelt out, so it is for reading and not for git apply.
func Diff(w io.Writer, p Pull, differences []evidence.Difference, style Style) error {
	t := newTerminal(w, style)
	slices.SortStableFunc(differences, func(a, b evidence.Difference) int { return cmp.Compare(p.risk(b.Path), p.risk(a.Path)) })
	for _, d := range differences {
		if d.Before.Entry == d.After.Entry && !d.Before.Conflict {
			continue
		}
		t.line(0, span{bold, fmt.Sprintf("diff --git a/%s b/%[1]s", d.Path)})
		if d.Before.Conflict {
			t.line(0, span{yellow, conflictRemark(d)})
		}
		from, to := "a/"+d.Path, "b/"+d.Path
		switch {
		case d.Before.Entry == d.After.Entry:
		case !d.Before.Exists():
			from = "/dev/null"
			t.line(0, span{bold, fmt.Sprintf("new file mode %06o", d.After.Mode)})
		case !d.After.Exists():
			to = "/dev/null"
			t.line(0, span{bold, fmt.Sprintf("deleted file mode %06o", d.Before.Mode)})
		case d.Before.Mode != d.After.Mode:
			t.line(0, span{bold, fmt.Sprintf("old mode %06o", d.Before.Mode)})
			t.line(0, span{bold, fmt.Sprintf("new mode %06o", d.After.Mode)})
		}
		before, beforeIsText := textOf(d.Before)
		after, afterIsText := textOf(d.After)
		switch {
		case d.Before.ID == d.After.ID:
		case !beforeIsText || !afterIsText:
			t.line(0, span{plain, fmt.Sprintf("Binary or very large files %s and %s differ", from, to)})
		default:
			t.line(0, span{bold, "--- " + from})
			t.line(0, span{bold, "+++ " + to})
			t.hunks(before, after)
		}
	}
	return t.flush()
}

func conflictRemark(d evidence.Difference) string {
	if d.Before.Entry == d.After.Entry {
		return "What was read conflicts with the base, and was dropped: the file is as the base has it."
	}
	return "What was read conflicts with the base, so this is the file's whole change."
}

func textOf(v gitrepo.Version) (text []byte, isText bool) {
	if v.Mode == detectors.ModeSubmodule {
		return []byte("Subproject commit " + v.ID + "\n"), true
	}
	return v.Data, !v.Truncated && !bytes.Contains(v.Data, []byte{0})
}

func (t terminal) hunks(before, after []byte) {
	// The library starts with three lines of names.
	lines := strings.Split(strings.TrimSuffix(string(diff.Diff("", before, "", after)), "\n"), "\n")
	for _, line := range lines[min(len(lines), 3):] {
		// Indentation is kept as it is.
		parts := strings.Split(line, "\t")
		for i, part := range parts {
			parts[i] = inert.Line(part)
		}
		text := strings.Join(parts, "\t")
		if colour := map[byte]tone{'+': good, '-': alarm, '@': purple}[line[0]]; t.Color && colour != plain {
			text = "\x1b[" + string(colour) + "m" + text + "\x1b[0m"
		}
		_, _ = t.out.WriteString(text + "\n")
	}
}
