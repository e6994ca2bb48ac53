package register

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"io"
	"net"
	"net/http"
	"regexp"
	"sync"
	"time"

	"github.com/taintgate/taintgate/internal/github"
	"github.com/taintgate/taintgate/internal/inert"
	"github.com/taintgate/taintgate/internal/usage"
)

// codeLife is how long GitHub gives the whole flow.
const codeLife = time.Hour

const page = `<!doctype html>
<meta charset="utf-8">
<title>Create the taintgate App</title>
<body style="font: 16px/1.5 system-ui; max-width: 36em; margin: 4em auto">
{{if .Installation}}
<h1>The App is created</h1>
<p>Its key is saved. Now <a href="{{.Installation}}">install it</a> on the repositories to guard.</p>
{{else}}
<h1>Create the taintgate App</h1>
<p>GitHub will ask you to confirm an App with these permissions:</p>
<ul>{{range $name, $level := .Permissions}}<li>{{$name}}: {{$level}}</li>{{end}}</ul>
<form method="post" action="{{.Form}}"><input type="hidden" name="manifest" value="{{.Manifest}}"><button>Continue on GitHub</button></form>
{{end}}
`

type view struct {
	Permissions                  map[string]string
	Form, Manifest, Installation string
}

// flow is the local half of one registration.
type flow struct {
	Options
	files files
	// state is known only to whoever reads the terminal, and to GitHub.
	state string
	page  *template.Template

	mu      sync.Mutex
	app     github.Registration
	outcome chan error
}

// Create serves the page that starts the flow, and returns once the browser has
// come back and the credentials are saved. It overwrites no file.
func Create(ctx context.Context, options Options, out io.Writer) error {
	m, err := options.manifest()
	if err != nil {
		return err
	}
	f := &flow{Options: options, state: rand.Text(), page: template.Must(template.New("").Parse(page)), outcome: make(chan error, 1)}
	if f.files, err = reserve(options.Dir); err != nil {
		return err
	}
	defer f.files.close()
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", options.Listen)
	if err != nil {
		return usage.Errorf("%v; give --listen a free HOST:PORT", err)
	}
	here := "http://" + listener.Addr().String()
	m.RedirectURL = here + "/created"
	encoded, _ := json.Marshal(m) // Plain data always encodes.

	routes := http.NewServeMux()
	routes.HandleFunc("GET /"+f.state, func(w http.ResponseWriter, _ *http.Request) {
		_ = f.page.Execute(w, view{Permissions: m.Permissions, Form: options.formAddress(f.state), Manifest: string(encoded)})
	})
	routes.HandleFunc("GET /created", f.created)
	web := &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = web.Serve(listener) }()
	fmt.Fprintf(out, "Open this page in a browser that is signed in to GitHub:\n\n  %s/%s\n\n", here, f.state)

	select {
	case err = <-f.outcome:
	case <-ctx.Done():
		err = errors.New("stopped before the browser came back; if GitHub has created the App, generate a key on its settings page")
	case <-time.After(codeLife):
		err = errors.New("the browser did not come back within an hour; run the command again")
	}
	closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	_ = web.Shutdown(closing) // It only lets the last page reach the browser.
	if err == nil {
		f.explain(out)
	}
	return err
}

func (f *flow) created(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	state, code := r.URL.Query().Get("state"), r.URL.Query().Get("code")
	if subtle.ConstantTimeCompare([]byte(state), []byte(f.state)) != 1 || !regexp.MustCompile(`^[\w-]+$`).MatchString(code) {
		http.Error(w, "This is not the answer to the page that the terminal shows. Start from that page.", http.StatusBadRequest)
		return
	}
	if f.app.ID == 0 {
		app, err := github.Register(context.WithoutCancel(r.Context()), f.Endpoints, code)
		if err != nil {
			// The code stays good, so the flow stays open.
			http.Error(w, fmt.Sprintf("%v. Reload this page to try again.", err), http.StatusBadGateway)
			return
		}
		f.app = app
		if err := f.files.save(app, f.Endpoints); err != nil {
			err = fmt.Errorf("the App exists, but its key was not saved (%w); generate another key and webhook secret on its settings page", err)
			http.Error(w, err.Error(), http.StatusInternalServerError)
			f.outcome <- err
			return
		}
		f.outcome <- nil
	}
	_ = f.page.Execute(w, view{Installation: f.app.Page + "/installations/new"})
}

func (f *flow) explain(out io.Writer) {
	run := fmt.Sprintf("Start the server:\n       set -a; . %q; set +a; taintgate serve", f.files.settings.Name())
	if f.WebhookURL == "" {
		run = "Give the Action its id and key as app-id and private-key (docs/setup.md)."
	}
	fmt.Fprintf(out, `Created %s, App id %d. Only you can read these files; keep them out of git:
  %s
  %s

Next:
  1. Install it: %s/installations/new
  2. %s
  3. Require the status "taintgate" from this App in a ruleset.
`, inert.Line(f.app.Slug), f.app.ID, f.files.key.Name(), f.files.settings.Name(), inert.Line(f.app.Page), run)
}
