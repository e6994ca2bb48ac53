package setup

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const readerToken = "reads-the-copy"

// pinOf returns the input release for what publish serves.
func pinOf(served map[string]string) string {
	return fmt.Sprintf("v1.2.3@sha256:%x", sha256.Sum256([]byte(served[downloads+"checksums.txt"])))
}

// servePrivately serves a release as a private repository does: the tags only to
// readerToken, and the files only through the API, which redirects to storage.
func servePrivately(t *testing.T, served map[string]string) (url string) {
	const api = "/api/v3/repos/acme/taintgate/releases/"
	paths := slices.Sorted(maps.Keys(served))
	storage := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("the token followed the redirect")
		}
		fmt.Fprint(w, served[r.URL.Path])
	}))
	t.Cleanup(storage.Close)

	type uploader struct {
		URL string `json:"url"`
	}
	type asset struct {
		URL      string   `json:"url"`
		ID       int      `json:"id"`
		Name     string   `json:"name"`
		Uploader uploader `json:"uploader"`
	}
	var assets []asset
	for id, path := range paths {
		if name, isAsset := strings.CutPrefix(path, downloads); isAsset {
			assets = append(assets, asset{fmt.Sprint("https://github.example", api, "assets/", id), id, name, uploader{"https://github.example/users/a"}})
		}
	}
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		bearer := r.Header.Get("Authorization") == "Bearer "+readerToken
		id, err := strconv.Atoi(strings.TrimPrefix(r.URL.Path, api+"assets/"))
		switch {
		case strings.Contains(r.URL.Path, ".git/") && password == readerToken:
			fmt.Fprint(w, served[r.URL.Path])
		case bearer && r.URL.Path == api+"tags/v1.2.3":
			must(w.Write(must(json.Marshal(map[string]any{"assets": assets, "body": `{"name": "checksums.txt"}`}))))
		case bearer && err == nil && r.Header.Get("Accept") == "application/octet-stream":
			// curl knows another host by its name.
			http.Redirect(w, r, strings.Replace(storage.URL, "127.0.0.1", "localhost", 1)+paths[id], http.StatusFound)
		default:
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(hub.Close)
	return hub.URL
}
