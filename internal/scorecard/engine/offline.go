package engine

import (
	"errors"
	"net/http"
	"os"
	"sync"

	"github.com/google/go-containerregistry/pkg/v1/remote"
)

// goOffline undoes a courtesy of Pinned-Dependencies. To suggest a digest, it
// asks the registry of each unpinned image, with the user's Docker credentials
// and their helper programs. A pull request chooses that registry's address.
var goOffline = sync.OnceFunc(func() {
	remote.DefaultTransport, http.DefaultTransport = refusal{}, refusal{}
	// Every place in which credentials are sought now lies under a device.
	for _, name := range []string{"HOME", "USERPROFILE", "DOCKER_CONFIG", "XDG_RUNTIME_DIR"} {
		os.Setenv(name, os.DevNull)
	}
	os.Unsetenv("REGISTRY_AUTH_FILE")
})

type refusal struct{}

func (refusal) RoundTrip(*http.Request) (*http.Response, error) {
	return nil, errors.New("taintgate-scorecard uses no network")
}
