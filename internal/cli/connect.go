package cli

import (
	"cmp"
	"context"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/taintgate/taintgate/internal/github"
	"github.com/taintgate/taintgate/internal/gitrepo"
)

const tokenHelp = `The token comes from GH_TOKEN, GITHUB_TOKEN or "gh auth token". For a server
other than github.com, set GH_HOST.`

// whereabouts says which repository a command is about.
type whereabouts struct{ dir, repository string }

func (w *whereabouts) addFlags(command *cobra.Command) {
	command.Flags().StringVarP(&w.dir, "directory", "C", ".", "use the repository that holds `DIR`")
	command.Flags().StringVarP(&w.repository, "repo", "R", "", "use `OWNER/NAME` on GitHub (default: the remote origin)")
	// Marking fails only for a flag that does not exist.
	_ = command.MarkFlagDirname("directory")
}

// connect returns a client for the repository. Only the environment chooses the
// host: a remote's address is the repository's to write, and must never decide
// where a token is sent.
func (w whereabouts) connect(ctx context.Context, env Env) (*github.Client, error) {
	endpoints, chosen, err := env.endpoints()
	if err != nil {
		return nil, usageError{err}
	}
	server, err := url.Parse(endpoints.Server)
	if err != nil {
		return nil, usageError{err}
	}
	name := w.repository
	if name == "" {
		var host string
		if host, name, err = w.origin(env); err != nil {
			return nil, err
		}
		if !chosen && host != "" && !strings.EqualFold(strings.TrimPrefix(host, "ssh."), server.Hostname()) {
			return nil, usagef("the remote is on %s, not on %s; if that is your GitHub server set GH_HOST=%[1]s, else pass --repo OWNER/NAME", host, server.Host)
		}
	}
	if !regexp.MustCompile(`^[A-Za-z0-9][\w-]*/[\w.-]+$`).MatchString(name) || strings.Trim(filepath.Base(name), ".") == "" {
		return nil, usagef("%q is no repository name; pass --repo OWNER/NAME", name)
	}
	token := env.token(ctx, server.Host)
	if token == "" {
		return nil, usagef("no token for %s: set GH_TOKEN or GITHUB_TOKEN, or run `gh auth login`", server.Host)
	}
	return github.NewClient(endpoints, name, github.StaticToken(token), time.Minute)
}

// endpoints also reports whether the user chose them.
func (e Env) endpoints() (endpoints github.Endpoints, chosen bool, err error) {
	byURL := e.Getenv("GITHUB_SERVER_URL")+e.Getenv("GITHUB_API_URL") != ""
	host := e.Getenv("GH_HOST")
	endpoints, err = github.EndpointsFromEnv(func(name string) string {
		if name == "GITHUB_SERVER_URL" && !byURL && host != "" {
			return "https://" + strings.TrimPrefix(host, "https://")
		}
		return e.Getenv(name)
	})
	return endpoints, byURL || host != "", err
}

// origin names the checkout's remote, or else the repository of a workflow run.
func (w whereabouts) origin(env Env) (host, name string, err error) {
	if repo, err := gitrepo.Open(w.dir); err == nil {
		defer repo.Close()
		if host, name = splitRemote(repo.Origin()); name != "" {
			return host, name, nil
		}
	}
	if name = env.Getenv("GITHUB_REPOSITORY"); name == "" {
		return "", "", usagef("no remote here names a repository on GitHub; pass --repo OWNER/NAME")
	}
	return "", name, nil
}

// splitRemote reads a URL or git's user@host:path. It drops any password.
func splitRemote(address string) (host, name string) {
	if !strings.Contains(address, "://") {
		before, path, found := strings.Cut(address, ":")
		if !found || len(before) == 1 || strings.Contains(before, "/") {
			return "", ""
		}
		address = "ssh://" + before + "/" + path
	}
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" {
		return "", ""
	}
	return u.Hostname(), strings.TrimSuffix(strings.Trim(u.Path, "/"), ".git")
}

func (e Env) token(ctx context.Context, host string) string {
	if token := strings.TrimSpace(cmp.Or(e.Getenv("GH_TOKEN"), e.Getenv("GITHUB_TOKEN"))); token != "" {
		return token
	}
	for _, dir := range filepath.SplitList(e.Getenv("PATH")) {
		// A relative entry would run a gh that the repository holds.
		gh, err := exec.LookPath(filepath.Join(dir, "gh"))
		if err != nil || !filepath.IsAbs(dir) {
			continue
		}
		ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
		command := exec.CommandContext(ctx, gh, "auth", "token", "--hostname", host)
		command.Dir, command.WaitDelay = os.TempDir(), time.Second
		out, err := command.Output()
		cancel()
		if err != nil {
			return ""
		}
		return strings.TrimSpace(string(out))
	}
	return ""
}
