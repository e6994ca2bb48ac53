package github

import (
	"context"
	"net/url"
	"strings"
)

// IsEnterpriseServer reports whether the host is a GitHub Enterprise Server.
func (c *Client) IsEnterpriseServer(ctx context.Context) (bool, error) {
	var reply struct {
		// Every host sends Passwords, and only an Enterprise Server sends Version.
		Passwords *bool  `json:"verifiable_password_authentication"`
		Version   string `json:"installed_version"`
	}
	_, err := c.get(ctx, "meta", nil, &reply)
	if err == nil && reply.Passwords == nil {
		err = errEmptyReply
	}
	return reply.Version != "", settingError("which kind of GitHub this is", err)
}

// HeldRun is a workflow run that waits for a person to approve it.
type HeldRun struct {
	// Workflow is the path of its file.
	Workflow string `json:"path"`
	Head     string `json:"head_sha"`
}

// HeldRuns lists the latest hundred runs that wait for approval.
func (c *Client) HeldRuns(ctx context.Context) ([]HeldRun, error) {
	var reply struct {
		Runs []HeldRun `json:"workflow_runs"`
	}
	query := url.Values{"status": {"action_required"}, "per_page": {"100"}, "exclude_pull_requests": {"true"}}
	_, err := c.get(ctx, c.path("actions", "runs"), query, &reply)
	if err == nil && reply.Runs == nil {
		err = errEmptyReply
	}
	if err != nil {
		return nil, settingError("the runs that wait for approval", err)
	}
	for i, run := range reply.Runs {
		// The path may end in the ref that the file was read from.
		reply.Runs[i].Workflow, _, _ = strings.Cut(run.Workflow, "@")
	}
	return reply.Runs, nil
}
