package index

import (
	"io/fs"
	"syscall"
)

func identity(info fs.FileInfo) (changed Time, inode uint32) {
	stat := info.Sys().(*syscall.Stat_t)
	return Time{uint32(stat.Ctim.Sec), uint32(stat.Ctim.Nsec)}, uint32(stat.Ino)
}
