package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	api "github.com/google/go-github/v66/github"
)

// The reasons for which a repository's settings cannot be read.
var (
	ErrHidden    = errors.New("the token may not read it")
	ErrNeedsPlan = errors.New("GitHub's free plan cannot protect a private repository's branches")
)

// Repository is what set-up needs to know of a repository.
type Repository struct {
	DefaultBranch          string
	Public, InOrganization bool
}

// Requirement is one rule that makes a branch wait for a status.
type Requirement struct {
	Context string
	// AppID is the only App whose status counts, or 0 if anyone's does.
	AppID int64
	// Ruleset is the ruleset that it comes from, or 0 for classic protection.
	Ruleset int64
	// AdminsExempt is set for classic protection that spares administrators.
	AdminsExempt bool
}

// Ruleset is a named set of rules.
type Ruleset struct {
	ID          int64
	Name        string
	Enforcement string
	// SourceType is "Repository" unless the ruleset is inherited.
	SourceType string `json:"source_type"`
	// Bypass is nil, and not empty, if the token may not see it.
	Bypass []BypassActor `json:"bypass_actors"`
	// CallerBypass says when the token's own account may bypass it, if GitHub tells.
	CallerBypass string `json:"current_user_can_bypass"`
}

// BypassActor is someone whom a ruleset does not bind.
type BypassActor struct {
	Type string `json:"actor_type"`
	ID   int64  `json:"actor_id"`
}

// path returns a REST path below the repository, escaping each segment.
func (c *Client) path(segments ...string) string {
	path := "repos/" + c.Owner + "/" + c.Name
	for _, segment := range segments {
		path += "/" + url.PathEscape(segment)
	}
	return path
}

func refusalSays(err error, words string) bool {
	var refusal *api.ErrorResponse
	return errors.As(err, &refusal) && strings.Contains(strings.ToLower(refusal.Message), words)
}

// settingError names the two refusals that a caller can explain.
func settingError(what string, err error) error {
	switch {
	case err == nil:
		return nil
	case hidden(err) && refusalSays(err, "upgrade to github"):
		return ErrNeedsPlan
	case hidden(err):
		err = ErrHidden
	}
	return fmt.Errorf("%s: %w", what, err)
}

// pages reads a whole list. items picks the entries out of each reply.
func pages[R, T any](ctx context.Context, c *Client, path string, items func(R) []T) ([]T, error) {
	all, _, err := list(func(page api.ListOptions) ([]T, *api.Response, error) {
		var reply R
		query := url.Values{"per_page": {strconv.Itoa(page.PerPage)}, "page": {strconv.Itoa(max(1, page.Page))}}
		response, err := c.get(ctx, path, query, &reply)
		return items(reply), response, err
	}, nil)
	return all, err
}

func bare[T any](items []T) []T { return items }

// Repository reads the repository itself.
func (c *Client) Repository(ctx context.Context) (Repository, error) {
	reply, _, err := c.rest.Repositories.Get(ctx, c.Owner, c.Name)
	switch name := c.Owner + "/" + c.Name; {
	case statusOf(err) == http.StatusNotFound:
		return Repository{}, fmt.Errorf("%s has no repository %s that this token can see; check the name and the token", c.Endpoints.Server, name)
	case statusOf(err) == http.StatusUnauthorized:
		return Repository{}, fmt.Errorf("%s refused the token; it may have expired, so set GH_TOKEN or run `gh auth login`", c.Endpoints.Server)
	case err != nil:
		return Repository{}, fmt.Errorf("reading %s: %w", name, err)
	case reply.GetDefaultBranch() == "" || reply.Private == nil:
		return Repository{}, fmt.Errorf("reading %s: %w", name, errEmptyReply)
	}
	return Repository{DefaultBranch: reply.GetDefaultBranch(), Public: !reply.GetPrivate(), InOrganization: reply.GetOwner().GetType() != "User"}, nil
}

const statusRuleType = "required_status_checks"

// RulesetRequirements lists the statuses that active rulesets, inherited ones
// too, require of a branch.
func (c *Client) RulesetRequirements(ctx context.Context, branch string) ([]Requirement, error) {
	type statusRule struct {
		Type       string
		RulesetID  int64 `json:"ruleset_id"`
		Parameters api.RequiredStatusChecksRuleParameters
	}
	rules, err := pages(ctx, c, c.path("rules", "branches", branch), bare[statusRule])
	var required []Requirement
	for _, rule := range rules {
		if rule.Type != statusRuleType {
			continue
		}
		if rule.RulesetID == 0 {
			return nil, errors.New("rulesets: GitHub sent a rule without its ruleset")
		}
		for _, check := range rule.Parameters.RequiredStatusChecks {
			required = append(required, Requirement{Context: check.Context, AppID: max(0, check.GetIntegrationID()), Ruleset: rule.RulesetID})
		}
	}
	return required, settingError("rulesets", err)
}

// ClassicRequirements lists the statuses that a branch protection rule requires.
func (c *Client) ClassicRequirements(ctx context.Context, branch string) ([]Requirement, error) {
	reply, _, err := c.rest.Repositories.GetBranchProtection(ctx, c.Owner, c.Name, branch)
	if errors.Is(err, api.ErrBranchNotProtected) {
		return nil, nil
	}
	exempt := reply.GetEnforceAdmins() == nil || !reply.EnforceAdmins.Enabled
	var required []Requirement
	for _, check := range reply.GetRequiredStatusChecks().GetChecks() {
		required = append(required, Requirement{Context: check.Context, AppID: max(0, check.GetAppID()), AdminsExempt: exempt})
	}
	for _, name := range reply.GetRequiredStatusChecks().GetContexts() {
		if !slices.ContainsFunc(required, func(r Requirement) bool { return r.Context == name }) {
			required = append(required, Requirement{Context: name, AdminsExempt: exempt})
		}
	}
	return required, settingError("classic branch protection", err)
}

// Rulesets lists the rulesets, active or not, without their bypass lists.
func (c *Client) Rulesets(ctx context.Context) ([]Ruleset, error) {
	rulesets, err := pages(ctx, c, c.path("rulesets"), bare[Ruleset])
	return rulesets, settingError("rulesets", err)
}

// Ruleset reads one ruleset.
func (c *Client) Ruleset(ctx context.Context, id int64) (Ruleset, error) {
	var ruleset Ruleset
	_, err := c.get(ctx, c.path("rulesets", strconv.FormatInt(id, 10)), nil, &ruleset)
	return ruleset, settingError(fmt.Sprintf("ruleset %d", id), err)
}

// CreateRuleset makes the default branch wait for a status from one App, with
// nobody allowed to bypass it.
func (c *Client) CreateRuleset(ctx context.Context, name, statusContext string, appID int64) (Ruleset, error) {
	checks := []api.RuleRequiredStatusChecks{{Context: statusContext, IntegrationID: &appID}}
	parameters := map[string]any{"strict_required_status_checks_policy": false, "required_status_checks": checks}
	body := map[string]any{
		"name": name, "target": "branch", "enforcement": "active", "bypass_actors": []BypassActor{},
		"conditions": map[string]any{"ref_name": map[string][]string{"include": {"~DEFAULT_BRANCH"}, "exclude": {}}},
		"rules":      []map[string]any{{"type": statusRuleType, "parameters": parameters}},
	}

	var ruleset Ruleset
	request, err := c.rest.NewRequest(http.MethodPost, c.path("rulesets"), body)
	if err == nil {
		_, err = c.rest.Do(once(ctx), request, &ruleset)
	}
	if err == nil && ruleset.ID == 0 {
		err = errEmptyReply
	}
	if err = settingError("creating the ruleset", err); errors.Is(err, ErrHidden) {
		err = errors.New("this token may not create a ruleset; use an administrator's, with Administration: write")
	}
	return ruleset, err
}

// ActionsAppID returns the App that all workflows post as, which differs from
// one GitHub instance to the next.
func (c *Client) ActionsAppID(ctx context.Context) (int64, error) {
	app, _, err := c.rest.Apps.Get(ctx, strings.TrimSuffix(ActionsLogin, "[bot]"))
	if err == nil && app.GetID() == 0 {
		err = errEmptyReply
	}
	return app.GetID(), settingError("the id of GitHub Actions", err)
}

// HasMergeQueue reports whether a branch merges through a queue, whichever kind
// of protection set it up.
func (c *Client) HasMergeQueue(ctx context.Context, branch string) (bool, error) {
	const query = `query HasQueue($owner: String!, $name: String!, $branch: String!) {
  repository(owner: $owner, name: $name) { mergeQueue(branch: $branch) { entries(first: 1) { nodes { position } } } }
}`
	var reply struct {
		Repository *struct{ MergeQueue *struct{} }
	}
	err := c.graphQL(ctx, query, variables{Owner: c.Owner, Name: c.Name, Branch: branch}, &reply)
	if err == nil && reply.Repository == nil {
		err = errEmptyReply
	}
	return err == nil && reply.Repository.MergeQueue != nil, settingError("the merge queue", err)
}
