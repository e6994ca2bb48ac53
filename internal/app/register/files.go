package register

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/taintgate/taintgate/internal/github"
	"github.com/taintgate/taintgate/internal/usage"
)

const (
	keyName      = "taintgate.private-key.pem"
	settingsName = "taintgate.env"
)

// files are created before the App is, since GitHub hands out its key only once.
type files struct{ key, settings *os.File }

func reserve(dir string) (f files, err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return f, err
	}
	create := func(name string) (*os.File, error) {
		path := filepath.Join(dir, name)
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if errors.Is(err, fs.ErrExist) {
			return nil, usage.Errorf("%s exists, and may belong to another App; move it, or choose another --dir", path)
		} else if err != nil {
			return nil, usage.Errorf("%v; choose a --dir that exists and is writable", err)
		}
		return file, nil
	}
	if f.key, err = create(keyName); err == nil {
		f.settings, err = create(settingsName)
	}
	if err != nil {
		f.close()
	}
	return f, err
}

// close removes the files that stayed empty.
func (f files) close() {
	for _, file := range []*os.File{f.key, f.settings} {
		if file == nil {
			continue
		}
		info, err := file.Stat()
		if file.Close(); err == nil && info.Size() == 0 {
			os.Remove(file.Name())
		}
	}
}

func (f files) save(app github.Registration, e github.Endpoints) error {
	var settings strings.Builder
	set := func(name, value string) {
		// A shell, Compose and systemd all read these quotes.
		fmt.Fprintf(&settings, "%s='%s'\n", name, strings.ReplaceAll(value, "'", `'\''`))
	}
	set("TAINTGATE_APP_ID", fmt.Sprint(app.ID))
	set("TAINTGATE_PRIVATE_KEY_FILE", f.key.Name())
	set("TAINTGATE_WEBHOOK_SECRET", app.WebhookSecret)
	set("GITHUB_SERVER_URL", e.Server)
	set("GITHUB_API_URL", e.API)
	set("GITHUB_GRAPHQL_URL", e.GraphQL)
	write := func(file *os.File, text string) error {
		_, err := file.WriteString(text)
		return errors.Join(err, file.Sync())
	}
	return errors.Join(write(f.key, app.PrivateKey), write(f.settings, settings.String()))
}
