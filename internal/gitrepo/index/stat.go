package index

import "io/fs"

// StatOf returns what the index would record of a file.
func StatOf(info fs.FileInfo) Stat {
	modified := info.ModTime()
	stat := Stat{Modified: Time{uint32(modified.Unix()), uint32(modified.Nanosecond())}, Size: uint32(info.Size())}
	stat.Changed, stat.Inode = identity(info)
	return stat
}

// Unchanged reports whether a file is as git last saw it. Where the system has
// a change time, which no program can set back, that must agree too, whatever
// core.trustctime and core.checkStat say.
func (e *Entry) Unchanged(info fs.FileInfo) bool {
	now := StatOf(info)
	if now.Changed == (Time{}) {
		now.Changed, now.Inode = e.Stat.Changed, e.Stat.Inode
	}
	// Git records a size of zero to say that the content must be read.
	return now == e.Stat && now.Size != 0 && !e.Unstaged
}
