// Package safefile opens files that someone else may have planted. A named
// pipe or a device is refused without blocking.
package safefile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"

	"github.com/taintgate/taintgate/internal/gitrepo/object"
)

// Flags opens a file for reading without waiting for a pipe's writer.
const Flags = os.O_RDONLY | syscall.O_NONBLOCK

// ErrIrregular is the refusal of anything but a regular file.
var ErrIrregular = errors.New("not a regular file")

// File is an open regular file.
type File struct {
	*os.File
	Info fs.FileInfo
}

// Open opens a regular file.
func Open(path string) (File, error) { return Regular(os.OpenFile(path, Flags, 0)) }

// Regular takes the result of opening a file with [Flags].
func Regular(file *os.File, err error) (File, error) {
	if err != nil {
		return File{}, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = &fs.PathError{Op: "open", Path: file.Name(), Err: ErrIrregular}
	}
	if err != nil {
		return File{}, errors.Join(err, file.Close())
	}
	return File{file, info}, nil
}

// Take reads the first n bytes.
func (f File) Take(n int64) ([]byte, error) {
	data := make([]byte, n)
	_, err := io.ReadFull(f, data)
	return data, err
}

// Read returns the whole of a regular file of at most limit bytes.
func Read(path string, limit int64) ([]byte, error) {
	file, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if file.Info.Size() > limit {
		return nil, fmt.Errorf("%w: %q is larger than %d bytes", object.ErrLimit, path, limit)
	}
	return file.Take(file.Info.Size())
}

// List returns the entries of a directory, in no order.
func List(path string) ([]fs.DirEntry, error) {
	// The trailing dot makes the open fail unless path is a directory.
	dir, err := os.Open(path + string(os.PathSeparator) + ".")
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return dir.ReadDir(-1)
}

// Absent reports whether err means that nothing is at the path.
func Absent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// Problem turns a failure to read a file into an [object.Unreadable] that
// leaves out the path. It passes nil through.
func Problem(err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return object.Unreadable("cannot be read: " + err.Error())
}
