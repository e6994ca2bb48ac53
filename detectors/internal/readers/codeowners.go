package readers

import (
	"errors"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/text"
	"github.com/taintgate/taintgate/detectors/internal/trigger"
)

// maxCodeowners is the size above which GitHub ignores the file.
const maxCodeowners = 3_000_000

// readCodeowners reads the patterns in order, because the last that matches wins.
func readCodeowners(f *file) {
	if len(f.raw) > maxCodeowners {
		f.fail(errors.New("above 3 MB, GitHub ignores it and no owner is asked for a review"))
	}
	// Even an empty file hides one in a location that is searched later.
	f.add(trigger.Trigger{Kind: trigger.Policy, Key: "file", Label: "list of code owners", Line: 1})
	for number, line := range text.Lines(string(f.data)) {
		line, _, _ = strings.Cut(" "+strings.ReplaceAll(line, "\t", " "), " #")
		words := strings.Fields(line)
		if len(words) == 0 {
			continue
		}
		owners := strings.Fields(strings.ToLower(strings.Join(words[1:], " ")))
		slices.Sort(owners)
		t := trigger.Trigger{
			Kind: trigger.Policy, Key: words[0], Value: words[0] + " " + strings.Join(owners, " ") + "\n",
			Label: "list of code owners", Text: strings.Join(words, " "), Line: number,
		}
		f.add(t)
		t.Kind = trigger.Code
		f.add(t)
	}
}
