package fakegithub

import (
	"cmp"
	"slices"
	"strings"
)

func organisationRoutes() map[string]func(*call) reply {
	return map[string]func(*call) reply{"GET /orgs/{org}/repos": (*call).listOrganisation}
}

// listOrganisation includes archived repositories, as GitHub does. An
// organisation exists once it has a repository.
func (c *call) listOrganisation() reply {
	var repos []*Repo
	for name, repo := range c.server.repos {
		if owner, _, _ := strings.Cut(name, "/"); strings.EqualFold(owner, c.PathValue("org")) {
			repos = append(repos, repo)
		}
	}
	if repos == nil {
		return notFound()
	}
	slices.SortFunc(repos, func(a, b *Repo) int { return cmp.Compare(a.id, b.id) })
	if c.URL.Query().Get("direction") != "asc" {
		slices.Reverse(repos)
	}
	return page(c, repos, func(r *Repo) object {
		return r.json(r.FullName).with(r.admin.Archived, "archived").with(!r.admin.Public, "private")
	})
}

// Empty makes it a repository to which nothing has been pushed.
func (r *Repo) Empty() {
	defer r.server.lock()()
	clear(r.branches)
	r.deleteRef("refs/heads/" + DefaultBranch)
}
