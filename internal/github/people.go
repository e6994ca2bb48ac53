package github

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/internal/gate"
)

// CanWrite reports whether an account has write access, however it was granted.
func (c *Client) CanWrite(ctx context.Context, login string) (bool, error) {
	reply, _, err := c.rest.Repositories.GetPermissionLevel(ctx, c.Owner, c.Name, login)
	if statusOf(err) == http.StatusNotFound {
		return false, nil
	}
	if err == nil && reply.GetPermission() == "" {
		err = errEmptyReply
	}
	if err != nil {
		return false, fmt.Errorf("reading the permission of %s: %w", login, err)
	}
	return slices.Contains([]string{"admin", "maintain", "write"}, reply.GetPermission()), nil
}

// Membership says whether an account is in the team "org/slug".
func (c *Client) Membership(ctx context.Context, team, login string) (gate.Membership, error) {
	org, slug, _ := strings.Cut(team, "/")
	membership, _, err := c.rest.Teams.GetTeamMembershipBySlug(ctx, org, slug, login)
	if err == nil && membership.GetState() == "active" {
		return gate.Member, nil
	}
	// "Not found" is said both of a stranger and of a team that is out of sight.
	if statusOf(err) == http.StatusNotFound {
		_, _, err = c.rest.Teams.GetTeamBySlug(ctx, org, slug)
	}
	switch {
	case err == nil:
		return gate.NotMember, nil
	case hidden(err):
		return gate.MembershipUnknown, nil
	}
	return gate.MembershipUnknown, fmt.Errorf("reading the team %s: %w", team, err)
}
