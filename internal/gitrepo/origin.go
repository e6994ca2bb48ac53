package gitrepo

// Origin returns the address of the remote origin, else of the first remote that
// has one, else "". It is the repository's own claim, and may name any host.
func (r *Repo) Origin() string {
	if r.dir == nil {
		return ""
	}
	for _, name := range r.dir.Config.Remotes() {
		if address := r.dir.Config.Value("remote." + name + ".url"); address != "" {
			return address
		}
	}
	return ""
}
