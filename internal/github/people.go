package github

import (
	"context"
	"errors"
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

// AuthorLogins returns the accounts that GitHub links to the authors and
// co-authors of the commits, keyed by lower-case e-mail address.
func (c *Client) AuthorLogins(ctx context.Context, commits []string) (map[string]string, error) {
	logins := map[string]string{}
	for batch := range slices.Chunk(commits, pageSize/2) {
		var query strings.Builder
		query.WriteString("query Authors($owner: String!, $name: String!) { repository(owner: $owner, name: $name) {")
		for i, sha := range batch {
			if strings.Trim(sha, "0123456789abcdef") != "" {
				return nil, errors.New("a commit's hash is not hexadecimal")
			}
			fmt.Fprintf(&query, "\n  c%d: object(oid: %q) { ... on Commit { authors(first: 100) { nodes { email user { login } } } } }", i, sha)
		}
		query.WriteString("\n} }")

		var reply struct {
			Repository map[string]struct {
				Authors connection[struct {
					Email string
					User  actor
				}]
			}
		}
		err := c.graphQL(ctx, query.String(), variables{Owner: c.Owner, Name: c.Name}, &reply)
		for i := 0; err == nil && i < len(batch); i++ {
			authors := reply.Repository[fmt.Sprintf("c%d", i)].Authors.Nodes
			if len(authors) == 0 {
				err = errEmptyReply
			}
			for _, author := range authors {
				if author.User.Login != "" {
					logins[strings.ToLower(author.Email)] = author.User.Login
				}
			}
		}
		if err != nil {
			return nil, fmt.Errorf("looking up the authors of commits: %w", err)
		}
	}
	return logins, nil
}
