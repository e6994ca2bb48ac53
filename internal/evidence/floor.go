package evidence

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/taintgate/taintgate/internal/github"
	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/internal/policy"
	"github.com/taintgate/taintgate/internal/scan"
)

// FloorRepository holds the policy of a whole organisation.
const FloorRepository = ".github"

// policyParser returns what reads the repository's policy file. A floor that
// cannot be read stops every verdict, since it may be stricter.
func (s *Source) policyParser(ctx context.Context) (func([]byte) (policy.Policy, error), error) {
	owner, name, _ := strings.Cut(s.github.FullName(), "/")
	if !s.Floor || strings.EqualFold(name, FloorRepository) {
		return policy.Parse, nil
	}
	floor, found, err := s.readFloor(ctx)
	switch {
	case errors.Is(err, github.ErrNotAPlainFile) || errors.As(err, new(*policy.Error)):
		return nil, Undecidable(fmt.Sprintf("In %s/%s, %v", owner, FloorRepository, err))
	case err != nil:
		return nil, fmt.Errorf("reading the organisation's policy: %w", err)
	case !found:
		return policy.Parse, nil
	}
	return func(own []byte) (policy.Policy, error) { return policy.ParseUnder(floor, own) }, nil
}

func (s *Source) readFloor(ctx context.Context) (floor policy.Policy, found bool, err error) {
	data, found, err := s.github.SiblingFile(ctx, FloorRepository, policy.Path)
	switch {
	case err != nil:
		return floor, false, err
	case !found:
		return floor, false, s.findMisplacedFloor(ctx)
	}
	floor, err = policy.Parse(data)
	return floor, true, err
}

// findMisplacedFloor returns a [*policy.Error] if the floor was saved under a
// wrong name. It asks git, since each name would cost the API a request.
func (s *Source) findMisplacedFloor(ctx context.Context) error {
	options := s.github.Git()
	options.URL = options.URL[:strings.LastIndex(options.URL, "/")+1] + FloorRepository + ".git"
	client := *options.Client
	client.Transport = visibleOnly{client.Transport}
	options.Client = &client

	repo := gitrepo.OpenRemote(options)
	refs, err := repo.Refs(ctx, "HEAD")
	if errors.Is(err, errUnseen) {
		return nil
	}
	if err != nil {
		return err
	}
	_, err = scan.ReadPolicy(ctx, repo, refs["HEAD"])
	return err
}

var errUnseen = errors.New("the repository does not exist, or the token cannot see it")

// visibleOnly turns a git server's denial that a repository exists into errUnseen.
type visibleOnly struct{ http.RoundTripper }

func (v visibleOnly) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := v.RoundTripper.RoundTrip(request)
	if err == nil && (response.StatusCode == http.StatusNotFound || response.StatusCode == http.StatusForbidden) {
		return nil, errors.Join(errUnseen, response.Body.Close())
	}
	return response, err
}
