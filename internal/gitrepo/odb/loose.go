package odb

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/taintgate/taintgate/internal/gitrepo/object"
	"github.com/taintgate/taintgate/internal/gitrepo/pack"
	"github.com/taintgate/taintgate/internal/gitrepo/safefile"
)

func readLoose(dir string, id object.Hash, limit int64) (object.Object, error) {
	name := id.String()
	file, err := safefile.Open(filepath.Join(dir, name[:2], name[2:]))
	if safefile.Absent(err) {
		return object.Object{}, object.ErrMissing
	}
	if err != nil {
		return object.Object{}, err
	}
	defer file.Close()
	o, err := decodeLoose(bufio.NewReaderSize(file, int(min(file.Info.Size(), 64<<10))), limit)
	if err != nil {
		return object.Object{}, fmt.Errorf("%w: object %s is damaged: %w", object.ErrMalformed, id, err)
	}
	return o, nil
}

func decodeLoose(r io.Reader, limit int64) (object.Object, error) {
	z, err := pack.Inflate(r)
	if err != nil {
		return object.Object{}, err
	}
	defer z.Release()
	header := make([]byte, 32)
	n := 0
	for ; n < len(header); n++ {
		if _, err := io.ReadFull(z, header[n:n+1]); err != nil {
			return object.Object{}, err
		}
		if header[n] == 0 {
			break
		}
	}
	name, digits, _ := strings.Cut(string(header[:n]), " ")
	kind, kindErr := plumbing.ParseObjectType(name)
	size, err := strconv.ParseUint(digits, 10, 62)
	o := object.Object{Kind: kind, Size: int64(size)}
	if kindErr != nil || kind.IsDelta() || err != nil || n == len(header) {
		return object.Object{}, errors.New("its header is not a type and a size")
	}
	o.Data, err = z.Take(object.ReadSize(o.Size, limit), o.Size)
	return o, err
}
