package action

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"strings"

	"github.com/sethvargo/go-githubactions"

	"github.com/taintgate/taintgate/internal/evaluate"
	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/github"
	"github.com/taintgate/taintgate/internal/inert"
	"github.com/taintgate/taintgate/internal/report"
)

// maxSummary stays under the size at which the runner drops a summary whole.
const maxSummary = 900 << 10

// logHandler writes one inert line for each record, so that no text from a pull
// request can form a workflow command.
type logHandler struct {
	runner *githubactions.Action
	attrs  []slog.Attr
}

func (h *logHandler) Enabled(_ context.Context, level slog.Level) bool {
	return level >= slog.LevelInfo
}
func (h *logHandler) WithGroup(string) slog.Handler { return h }

func (h *logHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return &logHandler{h.runner, slices.Concat(h.attrs, attrs)}
}

func (h *logHandler) Handle(_ context.Context, record slog.Record) error {
	record.AddAttrs(h.attrs...)
	var details []string
	record.Attrs(func(attr slog.Attr) bool {
		details = append(details, attr.Key+": "+attr.Value.String())
		return true
	})
	line := record.Message
	if len(details) > 0 {
		line += " (" + strings.Join(details, ", ") + ")"
	}
	switch line = inert.Line(line); {
	case record.Level >= slog.LevelError:
		h.runner.Errorf("%s", line)
	case record.Level >= slog.LevelWarn:
		h.runner.Warningf("%s", line)
	default:
		h.runner.Infof("%s", line)
	}
	return nil
}

// writeResults writes the step's summary and outputs, where the runner has named
// files for them.
func writeResults(runner *githubactions.Action, results []evaluate.Result, recorded string) (err error) {
	// The library panics on a file that it cannot write.
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("%v", fault)
		}
	}()
	if runner.Getenv("GITHUB_STEP_SUMMARY") != "" {
		if recorded != "" {
			runner.AddStepSummary(recorded + "\n")
		}
		if recorded == "" || len(results) > 0 {
			runner.AddStepSummary(summary(results))
		}
	}
	if runner.Getenv("GITHUB_OUTPUT") != "" {
		for _, output := range outputs(results) {
			runner.SetOutput(output[0], output[1])
		}
	}
	return nil
}

func summary(results []evaluate.Result) string {
	if len(results) == 0 {
		return "taintgate found no open pull request that needs a look."
	}
	var b strings.Builder
	for i, result := range results {
		if b.Len() > maxSummary {
			fmt.Fprintf(&b, "… and %d more commits; the log has them all.\n", len(results)-i)
			break
		}
		if result.Err != nil {
			fmt.Fprintf(&b, "## No verdict on %s\n\n%s\n\n", inert.Code(gate.Short(result.Commit)), inert.Markdown(inert.Clip(result.Err.Error(), 1000)))
		}
		for _, pull := range result.Pulls {
			b.WriteString(report.Summary(pull) + "\n")
		}
	}
	return b.String()
}

// outputs describes the worst result, which is usually the only one.
func outputs(results []evaluate.Result) [][2]string {
	var worst evaluate.Result
	order := []github.State{"", github.Success, github.Failure, github.Error}
	for _, result := range results {
		if slices.Index(order, result.Status.State) > slices.Index(order, worst.Status.State) {
			worst = result
		}
	}
	var number, tainted, findings, severity string
	if len(worst.Pulls) > 0 {
		pull := worst.Pulls[0]
		number, tainted = strconv.Itoa(pull.Number), strconv.FormatBool(pull.Verdict.Tainted())
		if findings = strconv.Itoa(len(pull.Scan.Findings)); pull.Facts.Worst() != 0 {
			severity = pull.Facts.Worst().String()
		}
	}
	return [][2]string{
		{"state", string(worst.Status.State)}, {"sha", worst.Commit}, {"pull-request", number},
		{"tainted", tainted}, {"findings", findings}, {"severity", severity},
	}
}
