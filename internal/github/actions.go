package github

import (
	"context"
	"slices"
	"strconv"
)

// ActionsEnabled reports whether the repository may run workflows at all.
func (c *Client) ActionsEnabled(ctx context.Context) (bool, error) {
	var reply struct{ Enabled *bool }
	_, err := c.get(ctx, c.path("actions", "permissions"), nil, &reply)
	return flag("whether Actions is on", reply.Enabled, err)
}

// ActionsMayApprove reports whether a workflow's token may approve pull requests.
func (c *Client) ActionsMayApprove(ctx context.Context) (bool, error) {
	var reply struct {
		May *bool `json:"can_approve_pull_request_reviews"`
	}
	_, err := c.get(ctx, c.path("actions", "permissions", "workflow"), nil, &reply)
	return flag("the workflow permissions", reply.May, err)
}

// flag keeps a missing setting from reading as false.
func flag(what string, value *bool, err error) (bool, error) {
	if err == nil && value == nil {
		err = errEmptyReply
	}
	return err == nil && *value, settingError(what, err)
}

// WorkflowState returns "active", or why the workflow in a file does not run.
func (c *Client) WorkflowState(ctx context.Context, file string) (string, error) {
	var reply struct{ State string }
	_, err := c.get(ctx, c.path("actions", "workflows", file), nil, &reply)
	if err == nil && reply.State == "" {
		err = errEmptyReply
	}
	return reply.State, settingError("whether "+file+" is enabled", err)
}

// EventPolicy is an active Actions policy that lets only some events start the
// workflows it covers.
type EventPolicy struct {
	Name string
	// Include and Exclude are patterns of workflow paths. An empty Include covers all.
	Include, Exclude []string
	Allowed          []string
}

// EventPolicies lists the repository's policies and those that it inherits.
func (c *Client) EventPolicies(ctx context.Context) ([]EventPolicy, error) {
	type policy struct {
		ID                int64
		Name, Enforcement string
		Conditions        struct {
			Paths struct{ Include, Exclude []string } `json:"workflow_path"`
		}
		Rules []struct {
			Type       string
			Parameters struct {
				Allowed []string `json:"allowed_events"`
			}
		}
	}
	const what = "the Actions policies"
	listed, err := pages(ctx, c, c.path("actions", "policies"), func(r struct{ Policies []policy }) []policy { return r.Policies })
	if err != nil {
		return nil, settingError(what, err)
	}
	var policies []EventPolicy
	for _, p := range slices.DeleteFunc(listed, func(p policy) bool { return p.Enforcement != "active" }) {
		if p.Rules == nil {
			if _, err := c.get(ctx, c.path("actions", "policies", strconv.FormatInt(p.ID, 10)), nil, &p); err != nil {
				return nil, settingError(what, err)
			}
		}
		for _, rule := range p.Rules {
			if rule.Type == "restrict_action_events" {
				policies = append(policies, EventPolicy{p.Name, p.Conditions.Paths.Include, p.Conditions.Paths.Exclude, rule.Parameters.Allowed})
			}
		}
	}
	return policies, nil
}

// Environment says which runs may use a deployment environment.
type Environment struct {
	// Selected is set if only Refs may. Otherwise every branch may, or every
	// protected one.
	Selected bool
	Refs     []RefPattern
	// Waits is set if a timer, a reviewer or an App holds each job back.
	Waits bool
}

// RefPattern selects branches or, if Type is "tag", tags.
type RefPattern struct{ Name, Type string }

// Environment reads an environment. One that does not exist is [ErrHidden] too.
func (c *Client) Environment(ctx context.Context, name string) (Environment, error) {
	type rule struct{ Type string }
	var reply struct {
		Policy struct {
			Custom bool `json:"custom_branch_policies"`
		} `json:"deployment_branch_policy"`
		Rules []rule `json:"protection_rules"`
	}
	_, err := c.get(ctx, c.path("environments", name), nil, &reply)
	environment := Environment{Selected: reply.Policy.Custom, Waits: slices.ContainsFunc(reply.Rules, func(r rule) bool { return r.Type != "branch_policy" })}
	if err == nil && environment.Selected {
		type page struct {
			Refs []RefPattern `json:"branch_policies"`
		}
		environment.Refs, err = pages(ctx, c, c.path("environments", name, "deployment-branch-policies"), func(p page) []RefPattern { return p.Refs })
	}
	return environment, settingError("the environment "+name, err)
}

// EnvironmentSecrets lists the names of an environment's secrets.
func (c *Client) EnvironmentSecrets(ctx context.Context, environment string) ([]string, error) {
	names, err := c.secrets(ctx, "environments", environment, "secrets")
	return names, settingError("the secrets of the environment "+environment, err)
}

// SharedSecrets lists the names of the secrets that a workflow on any branch can
// read: the repository's, and those that its organisation shares with it.
func (c *Client) SharedSecrets(ctx context.Context, repository Repository) ([]string, error) {
	names, err := c.secrets(ctx, "actions", "secrets")
	if err != nil {
		return nil, settingError("the repository's secrets", err)
	}
	if !repository.InOrganization {
		return names, nil
	}
	inherited, err := c.secrets(ctx, "actions", "organization-secrets")
	return append(names, inherited...), settingError("the organisation's secrets", err)
}

func (c *Client) secrets(ctx context.Context, path ...string) ([]string, error) {
	type secret struct{ Name string }
	secrets, err := pages(ctx, c, c.path(path...), func(r struct{ Secrets []secret }) []secret { return r.Secrets })
	names := make([]string, len(secrets))
	for i, s := range secrets {
		names[i] = s.Name
	}
	return names, err
}
