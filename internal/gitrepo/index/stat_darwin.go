package index

import (
	"io/fs"
	"syscall"
)

func identity(info fs.FileInfo) (changed Time, inode uint32) {
	stat := info.Sys().(*syscall.Stat_t)
	return Time{uint32(stat.Ctimespec.Sec), uint32(stat.Ctimespec.Nsec)}, uint32(stat.Ino)
}
