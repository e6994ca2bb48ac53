//go:build !linux && !darwin

package index

import "io/fs"

func identity(fs.FileInfo) (changed Time, inode uint32) { return Time{}, 0 }
