package drill

import (
	"context"
	"fmt"
	"strings"

	"github.com/taintgate/taintgate/internal/evidence"
	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/install/doctor"
)

// checkMemory reads the status back in both of the ways that the gate does.
func (d *drill) checkMemory(ctx context.Context) (bool, error) {
	const effect = "The gate cannot remember a taint whose evidence is gone, nor which commit an approval named."
	head := d.marked.ID.String()
	survey, err := d.client.Survey(ctx, []string{head}, false, gate.Context)
	if err != nil {
		return true, err
	}
	rest, graph := d.held, survey.Commits[head].Status
	if graph.State == "" {
		d.add(doctor.Unknown, "GraphQL does not show the status that REST does.", "run the drill again.")
		return true, nil
	}

	creators := fmt.Sprintf("REST says that %s posted the status, and GraphQL that %s did.", rest.By.Name(), graph.By.Name())
	sameCreator := rest.By.Login != "" && rest.By.Key() == graph.By.Key()
	d.answer(statusCreator, yesIf(sameCreator), creators)
	loss := d.lossIn("REST", rest.TargetURL) + d.lossIn("GraphQL", graph.TargetURL)
	if loss == "" {
		d.answer(linkFragment, Yes, fmt.Sprintf("REST and GraphQL gave it back, in a link of %d characters.", len(rest.TargetURL)))
	} else {
		d.answer(linkFragment, No, strings.TrimSpace(loss))
	}

	switch tainted, _ := evidence.Remembered(rest.TargetURL, d.pull.Number); {
	case d.lossIn("REST", rest.TargetURL) != "":
		d.add(doctor.Stuck,
			loss+"Without its memory the gate holds every pull request, a person's too, until it is approved.", reportIt)
	case loss != "":
		d.add(doctor.Unsafe, loss+effect, reportIt)
	case !sameCreator:
		d.add(doctor.Unsafe, creators+" So the gate does not know its own status. "+effect, reportIt)
	case !tainted:
		d.add(doctor.Unsafe, "The status holds the pull request, but does not remember it as an agent's work.", reportIt)
	default:
		d.ok("The status's link remembers the taint, and REST and GraphQL agree that %s posted it.", rest.By.Name())
	}
	return true, nil
}

// lossIn says, as a sentence and a space, what a link has lost. It is empty if
// the link is whole.
func (d *drill) lossIn(api, link string) string {
	if _, found := evidence.Remembered(link, d.pull.Number); found {
		return ""
	}
	if !strings.Contains(link, "#") {
		return fmt.Sprintf("In %s the status's link has lost its fragment. ", api)
	}
	return fmt.Sprintf("In %s the fragment of the status's link is cut or changed, at %d characters. ", api, len(link))
}
