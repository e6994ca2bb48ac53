package report

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/taintgate/taintgate/internal/evidence"
	"github.com/taintgate/taintgate/internal/install/fleet"
	"github.com/taintgate/taintgate/internal/install/setup"
)

// roundEnd writes what every round ends with: the repositories without a result,
// and a count of each kind. done describes the others.
func roundEnd[T any](t terminal, r fleet.Round[T], done ...string) {
	list := func(title span, outcome fleet.Outcome) {
		if names := r.With(outcome); len(names) > 0 {
			t.wrapped(0, title)
			t.wrapped(2, span{plain, strings.Join(names, ", ")})
			t.blank()
		}
	}
	list(span{warn, "No gate is installed (`taintgate init` installs one)"}, fleet.NoGate)
	if len(r.With(fleet.Failed)) > 0 {
		t.line(0, span{alarm, "Failed"})
		for _, visit := range r.Visits {
			if visit.Outcome == fleet.Failed {
				t.line(2, span{bold, visit.Repository})
				t.wrapped(4, span{plain, visit.Err.Error()})
			}
		}
		t.blank()
	}
	if r.Stop != nil {
		list(span{alarm, "Left, because " + stopReason(*r.Stop)}, fleet.Left)
	}
	counts := append(done,
		ifAny(len(r.With(fleet.NoGate)), "without a gate"), ifAny(len(r.With(fleet.Failed)), "failed"),
		ifAny(len(r.With(fleet.Left)), "left"), ifAny(len(r.With(fleet.Archived)), "archived and skipped"))
	var shown []string
	for _, count := range counts {
		if count != "" {
			shown = append(shown, count)
		}
	}
	t.wrapped(0, span{bold, fmt.Sprintf("Repositories of %s: %s.", r.Organisation, strings.Join(shown, ", "))})
}

func ifAny(n int, what string) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprint(n, " ", what)
}

func stopReason(stop fleet.Stop) string {
	if stop.Wait == 0 {
		return "the run was interrupted"
	}
	return "GitHub's rate limit is used up"
}

// Resume says, unescaped, why a round stopped and how to finish it.
func Resume(stop fleet.Stop) string {
	when := ""
	if stop.Wait > 0 {
		when = " in " + counted(int((stop.Wait+time.Minute-1)/time.Minute), "minute")
	}
	return fmt.Sprintf("%s; run this again%s with --from %s", stopReason(stop), when, stop.Next)
}

type jsonVisit[J any] struct {
	Repository string        `json:"repository"`
	Outcome    fleet.Outcome `json:"outcome"`
	Error      string        `json:"error,omitempty"`
	Result     *J            `json:"result,omitempty"`
}

type jsonStop struct {
	Reason      string `json:"reason"`
	WaitSeconds int    `json:"wait_seconds"`
	Next        string `json:"next"`
}

func roundJSON[T, J any](w io.Writer, r fleet.Round[T], describe func(T) J) error {
	var stop *jsonStop
	if r.Stop != nil {
		stop = &jsonStop{"rate_limit", int(r.Stop.Wait.Seconds()), r.Stop.Next}
		if r.Stop.Wait == 0 {
			stop.Reason = "interrupted"
		}
	}
	visits := each(r.Visits, func(visit fleet.Visit[T]) jsonVisit[J] {
		out := jsonVisit[J]{Repository: visit.Repository, Outcome: visit.Outcome}
		if visit.Err != nil {
			out.Error = visit.Err.Error()
		}
		if visit.Result != nil {
			out.Result = new(describe(*visit.Result))
		}
		return out
	})
	return writeJSON(w, struct {
		Version      int            `json:"version"`
		Organisation string         `json:"organisation"`
		Stopped      *jsonStop      `json:"stopped"`
		Repositories []jsonVisit[J] `json:"repositories"`
	}{jsonVersion, r.Organisation, stop, visits})
}

// BacklogsText writes what is held in an organisation for a terminal.
func BacklogsText(w io.Writer, r fleet.Round[evidence.Backlog], style Style) error {
	t := newTerminal(w, style)
	var sum backlogTally
	for _, visit := range r.Visits {
		if visit.Result != nil {
			t.backlog(*visit.Result)
			sum.add(*visit.Result)
		}
	}
	roundEnd(t, r, ifAny(len(r.With(fleet.Done)), "read"))
	if len(r.With(fleet.Done)) > 0 {
		t.wrapped(0, sum.conclusion())
	}
	return t.flush()
}

// BacklogsJSON writes the same for scripts.
func BacklogsJSON(w io.Writer, r fleet.Round[evidence.Backlog]) error {
	return roundJSON(w, r, backlogJSON)
}

// ProtectionsText writes where the status is now required, for a terminal.
func ProtectionsText(w io.Writer, r fleet.Round[setup.Protection], style Style) error {
	t := newTerminal(w, style)
	created, already := 0, 0
	for _, visit := range r.Visits {
		switch p := visit.Result; {
		case p == nil:
		case p.Created:
			created++
			t.line(0, span{good, "created"}, span{bold, visit.Repository}, span{dim, p.URL})
		default:
			already++
			t.line(0, span{green, "already"}, span{bold, visit.Repository}, span{dim, p.URL})
		}
	}
	if created+already > 0 {
		t.blank()
	}
	roundEnd(t, r, ifAny(created, "now protected"), ifAny(already, "protected already"))
	if created > 0 {
		t.line(0, span{plain, "Next, check them: taintgate doctor --org " + r.Organisation})
	}
	return t.flush()
}

// ProtectionsJSON writes the same for scripts.
func ProtectionsJSON(w io.Writer, r fleet.Round[setup.Protection]) error {
	type protection struct {
		Branch  string `json:"branch"`
		URL     string `json:"url"`
		AppID   int64  `json:"app_id"`
		Created bool   `json:"created"`
	}
	return roundJSON(w, r, func(p setup.Protection) protection { return protection{p.Branch, p.URL, p.AppID, p.Created} })
}
