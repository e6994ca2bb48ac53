package detectors

import (
	"context"
	"slices"

	"github.com/taintgate/taintgate/detectors/internal/trigger"
)

// nameJobs says of each finding in a workflow which job it lies in.
func (c *comparison) nameJobs(context.Context) error {
	jobs := map[string][]*trigger.Trigger{}
	for v := range c.changedViews {
		if r := c.head.readings[v]; r != nil {
			for i := range r.triggers {
				if r.triggers[i].Job != "" {
					jobs[v.path] = append(jobs[v.path], &r.triggers[i])
				}
			}
		}
	}
	for i, f := range c.findings {
		holds := func(job *trigger.Trigger) bool { return job.Line <= f.Line && f.Line <= job.EndLine }
		if at := slices.IndexFunc(jobs[f.Path], holds); at >= 0 {
			c.findings[i].Job = clip(jobs[f.Path][at].Job)
		}
	}
	return nil
}
