package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
)

// ErrNotAPlainFile means that a path holds a directory, a link or a file too
// large for the API to send.
var ErrNotAPlainFile = errors.New("is not a plain file under 1 MB; replace it with one")

// SiblingFile reads a file on the default branch of another repository of the
// same owner. found is false also where the token cannot see that repository.
func (c *Client) SiblingFile(ctx context.Context, repository, path string) (data []byte, found bool, err error) {
	file, directory, _, err := c.rest.Repositories.GetContents(ctx, c.Owner, repository, path, nil)
	switch {
	case statusOf(err) == http.StatusNotFound:
		return nil, false, nil
	case err != nil:
		return nil, false, err
	case directory == nil && file.GetType() == "":
		return nil, false, errEmptyReply
	case file.GetType() != "file" || file.GetEncoding() != "base64":
		return nil, true, fmt.Errorf("%s %w", path, ErrNotAPlainFile)
	}
	text, err := file.GetContent()
	if err == nil && len(text) < file.GetSize() {
		err = errEmptyReply
	}
	return []byte(text), true, err
}
