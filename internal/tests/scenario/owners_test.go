package scenario

import (
	"strings"
	"testing"

	"github.com/taintgate/taintgate/internal/codeowners"
)

func TestAnOddCodeownersLineStillBinds(t *testing.T) {
	play(t, func(w *world) {
		w.land(files{
			policyPath: "approvers: [codeowners]\n",
			".github/CODEOWNERS": "* @ravi\n/routes/$id.txt @mei\n/données/ @mei\n" +
				"/deploy/ @mei ops@acme.technology\n/app/[id]/ @mei\n",
		})
		for _, path := range []string{"routes/$id.txt", "données/a.txt", "deploy/a.txt", "app/[id]/a.txt"} {
			pr := w.open(w.byAgent(w.main(), files{path: path + "\n"}))
			pr.Review("ravi", approved)
			w.expect(pr, failure)
			pr.Review("mei", approved)
			w.expect(pr, success)
		}
	})
}

func TestCodeownersOverTheSizeLimitApprovesNobody(t *testing.T) {
	play(t, func(w *world) {
		w.land(files{
			policyPath:           "approvers: [codeowners]\n",
			".github/CODEOWNERS": "* @ravi\n" + strings.Repeat("#", codeowners.MaxSize),
			"CODEOWNERS":         "* @ravi\n",
		})
		pr := w.agentPull()
		pr.Review("ravi", approved)
		w.expect(pr, failure)
	})
}
