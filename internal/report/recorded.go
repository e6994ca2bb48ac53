package report

import (
	"fmt"
	"strings"

	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/inert"
	"github.com/taintgate/taintgate/provenance"
)

// Recorded says in one line of Markdown what was recorded of a merge, in which
// agentWork commits hold an agent's work.
func Recorded(m provenance.Merge, agentWork int) string {
	line := fmt.Sprintf("Recorded pull request %d on %s: ", m.Pull, inert.Code(gate.Short(m.MergeCommit)))
	if agentWork == 0 {
		line += "no agent's work"
	} else {
		line += "an agent's work in " + counted(agentWork, "commit")
	}
	switch m.Verdict {
	case provenance.Approved:
		line += ", approved by " + inert.Markdown(strings.Join(m.Approvers(), ", "))
	case provenance.Unapproved:
		line += ", **merged without the approval that the gate asked for**"
	}
	return line + "."
}

// NotRecorded says in one line of Markdown why there is no record.
func NotRecorded(why error) string {
	return "Not recorded: " + inert.Markdown(inert.Clip(why.Error(), 1000)) + ". The verdict stands, and a later sweep tries again."
}
