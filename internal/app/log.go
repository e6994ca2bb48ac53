package app

import (
	"io"
	"log/slog"

	"github.com/taintgate/taintgate/internal/inert"
)

// newLog writes JSON lines. JSON leaves some characters as they are that steer a
// terminal, so every text is made inert as well.
func newLog(out io.Writer, level slog.Level) *slog.Logger {
	return slog.New(slog.NewJSONHandler(out, &slog.HandlerOptions{Level: level, ReplaceAttr: func(_ []string, attr slog.Attr) slog.Attr {
		if _, isError := attr.Value.Any().(error); isError || attr.Value.Kind() == slog.KindString {
			attr.Value = slog.StringValue(inert.Line(attr.Value.String()))
		}
		return attr
	}}))
}
