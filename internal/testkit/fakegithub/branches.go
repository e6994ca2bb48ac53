package fakegithub

// DeleteBranch deletes a branch that no open pull request uses. The record of its
// pushes stays.
func (r *Repo) DeleteBranch(by, name string) {
	defer r.server.lock()()
	r.deleteBranch(by, name)
}

func (r *Repo) deleteBranch(by, name string) {
	branch := branchKey{r.FullName, name}
	r.branches[branch] = append(r.branches[branch], push{
		id: r.server.nextID(), before: r.tip(branch), after: noCommit, by: by, kind: "branch_deletion", at: r.server.tick(),
	})
	r.deleteRef("refs/heads/" + name)
}

// DeleteBranch deletes the branch of a closed pull request that came from no fork.
func (p *Pull) DeleteBranch(by string) { p.repo.DeleteBranch(by, p.branch.name) }
