package scorecard

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/taintgate/taintgate/detectors"
	"github.com/taintgate/taintgate/internal/fault"
)

const (
	// maxLookups is in dependencies. Each takes at most four requests.
	maxLookups      = 20
	parallelLookups = 4
	actions         = "github-actions"
)

// scored lists the ecosystems whose packages deps.dev links to a project.
func scored(ecosystem string) bool {
	return slices.Contains([]string{"npm", "pypi", "go", "cargo", "maven", "nuget", "rubygems", actions}, ecosystem)
}

// newDirect groups the rows of each new direct dependency, which several
// manifests may name.
func newDirect(all []detectors.Dependency) (groups [][]detectors.Dependency) {
	places := map[[2]string]int{}
	for _, d := range all {
		if d.Change != detectors.Added || !d.Direct {
			continue
		}
		key := [2]string{d.Ecosystem, d.Name}
		if _, seen := places[key]; !seen {
			places[key], groups = len(groups), append(groups, nil)
		}
		groups[places[key]] = append(groups[places[key]], d)
	}
	return groups
}

// scores fails only if a look-up panics. Any other failure is a score's Absent.
func (a *Advisor) scores(ctx context.Context, change Change) ([]Score, error) {
	groups := newDirect(change.Dependencies)
	scores := make([]Score, len(groups))
	discretion := &discretion{Advisor: a, change: change, known: map[[2]string]*clues{}}
	service := newService(a.service)
	var lookups errgroup.Group
	lookups.SetLimit(parallelLookups)
	left := maxLookups
	for i, rows := range groups {
		d, score := rows[0], &scores[i]
		score.Ecosystem, score.Name = d.Ecosystem, d.Name
		switch {
		case a.mode != On:
			score.Absent = "look-ups are turned off"
		case a.service == "":
			score.Absent = URLVariable + " is not set"
		case !scored(d.Ecosystem):
			score.Absent = "none is published for this kind of dependency"
		case left == 0:
			score.Absent = fmt.Sprintf("only %d are looked up", maxLookups)
		default:
			if score.Absent = discretion.withhold(ctx, rows); score.Absent == "" {
				left--
				lookups.Go(func() error {
					return fault.Catch(func() error {
						score.Rating, score.Absent = service.rate(ctx, d)
						return nil
					})
				})
			}
		}
	}
	if err := lookups.Wait(); err != nil {
		return nil, err
	}
	rank := func(s Score) float64 { return cmp.Or(s.Rating, &Rating{Overall: 11}).Overall }
	slices.SortStableFunc(scores, func(a, b Score) int { return cmp.Compare(rank(a), rank(b)) })
	return scores, nil
}
