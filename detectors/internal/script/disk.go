package script

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/trigger"
)

// maxRemembered bounds the files and directories that a session remembers.
const maxRemembered = 256

// disk is what a session's commands have written. It knows a file or a directory
// by its last name alone, which may be used from elsewhere, or through PATH.
type disk struct {
	files map[string]stream
	// dirs were unpacked or cloned from something suspect.
	dirs map[string]trigger.Danger
}

func (d *disk) clone() disk { return disk{maps.Clone(d.files), maps.Clone(d.dirs)} }

func (d *disk) store(name string, content stream) {
	if d.files == nil {
		d.files = map[string]stream{}
	}
	// Files of known text leave half the room, so that they cannot crowd out a download.
	room := maxRemembered
	if content.origin.Rule == "" {
		room /= 2
	}
	if base := path.Base(name); anonymous(base) != base || base != trigger.Unknown && base != "-" && !strings.HasPrefix(name, "/dev/") {
		if len(d.files) < room && d.files[base].origin.Rule == "" {
			d.files[base] = content
		}
	}
}

func (d *disk) fill(dir string, origin trigger.Danger) {
	if d.dirs == nil {
		d.dirs = map[string]trigger.Danger{}
	}
	// Much else lies in the directories into which tools are installed.
	if base := path.Base(dir); len(d.dirs) < maxRemembered && !among(". .. / bin local usr opt "+trigger.Unknown, base) {
		d.dirs[base] = origin
	}
}

// contentOf returns what is known of a file.
func (sh *shell) contentOf(name string) stream {
	if origin := sh.originOfValue(name); origin.Rule != "" {
		return stream{origin: origin}
	}
	if isSocket(name) {
		return stream{origin: download(name)}
	}
	content := sh.disk.files[path.Base(name)]
	if content.text != "" && !sh.afford(len(content.text)) {
		content.text = ""
	}
	if content.file = name; content.origin.Rule != "" || len(sh.disk.dirs) == 0 {
		return content
	}
	dir := sh.dir
	if trigger.Anchored(name) || strings.HasPrefix(name, "/") || strings.HasPrefix(name, "../") {
		dir = ""
	}
	if len(dir) > maxLine && !sh.afford(len(dir)) {
		return content
	}
	for part := range strings.SplitSeq(dir+"/"+name, "/") {
		if origin, ok := sh.disk.dirs[part]; ok {
			return stream{origin: origin}
		}
	}
	return content
}

// originOfValue returns the origin of a word that is suspect as a whole.
func (sh *shell) originOfValue(word string) trigger.Danger {
	if strings.HasPrefix(word, sourceMark) && strings.HasSuffix(word, sourceEnd) {
		return sh.originOfText(word)
	}
	return trigger.Danger{}
}

func isSocket(name string) bool {
	return strings.HasPrefix(name, "/dev/tcp/") || strings.HasPrefix(name, "/dev/udp/")
}

func (sh *shell) write(name string, content stream) {
	if insideGit(name) {
		sh.flag(trigger.Danger{Rule: trigger.WritesGit, Source: stable(name)})
	}
	if isHookPath(name) || among(".bashrc .zshrc .zshenv .profile .bash_profile .zprofile", path.Base(name)) {
		// Something else will run these.
		if sh.dangersOf(content.text); content.text == "" {
			sh.flag(content.origin)
		}
	}
	if isHookPath(name) && content.file != "" {
		// A link's target is relative to the hooks directory.
		sh.call(trigger.Call{Path: strings.TrimPrefix(content.file, "../../"), Hook: true})
	}
	if earlier := sh.disk.files[path.Base(name)].text; content.text != "" && sh.afford((len(earlier)+len(content.text))/copiesPerByte) {
		// Text that merely holds a fetched value is judged when it runs.
		sh.disk.store(name, stream{text: earlier + content.text + "\n"})
	} else if content.origin.Rule != "" {
		sh.disk.store(name, stream{origin: content.origin})
	}
}

// fileCommand follows the commands that copy, unpack and verify files.
func (sh *shell) fileCommand(name string, args []string, in stream) bool {
	plain := operands(args, "-m -o -g")
	switch name {
	case "tee", "out-file", "set-content":
		for _, file := range plain {
			sh.write(file, in)
		}
	case "dd":
		sh.write(first(values(args, "of")), in)
	case "cp", "mv", "ln", "install", "rsync", "copy-item", "move-item":
		sh.copy(plain, in)
	case "tar", "bsdtar", "unzip", "7z", "expand-archive":
		sh.unpack(args, in)
	case "sha256sum", "sha384sum", "sha512sum", "shasum", "b2sum":
		// A checksum from the same server fixes nothing.
		sums := in
		if list := last(operands(args, "-a")); list != "" && list != "-" {
			sums = sh.contentOf(list)
		}
		if (hasFlag(args, 'c') || slices.Contains(args, "--check")) && sums.origin.Rule == "" {
			sh.verified(sums.text)
		}
	case "grep":
		if in.sumOf != "" {
			sh.verified(in.sumOf)
		}
		return false
	default:
		return false
	}
	return true
}

func (sh *shell) copy(files []string, in stream) {
	if len(files) < 2 {
		return
	}
	for _, source := range files[:len(files)-1] {
		content := sh.contentOf(source)
		if isStandardInput(source) {
			content = in
		}
		if target := last(files); isHookPath(target) && strings.HasSuffix(strings.TrimRight(target, "/"), "hooks") {
			sh.call(trigger.Call{Path: strings.TrimPrefix(strings.TrimSuffix(source, "/."), "../") + "/*", Hook: true})
		}
		sh.write(last(files), content)
	}
}

// unpack marks where the content of a suspect archive lands: the directory that
// the command names, else whatever is named after the archive.
func (sh *shell) unpack(args []string, in stream) {
	archive := in
	for _, arg := range args {
		if content := sh.contentOf(arg); content.origin.Rule != "" && !isFlag(arg) {
			archive = stream{origin: content.origin, file: arg}
			break
		}
	}
	if archive.origin.Rule == "" {
		return
	}
	name := path.Base(archive.file)
	for among(".tar .gz .tgz .xz .bz2 .zst .zip .7z", path.Ext(name)) {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	sh.disk.fill(name, archive.origin)
	sh.disk.fill(last(values(args, "-C --directory -d -DestinationPath")), archive.origin)
	if strings.HasPrefix(sh.dir, "/") {
		sh.disk.fill(sh.dir, archive.origin)
	}
}

// verified forgets the downloads that a list of checksums names, or all of them
// if the list is a file of the tree.
func (sh *shell) verified(sums string) {
	if sums == "" {
		maps.DeleteFunc(sh.disk.files, func(_ string, content stream) bool { return content.origin.Rule == trigger.DownloadAndRun })
	}
	for word := range strings.FieldsSeq(sums) {
		if name := path.Base(strings.TrimPrefix(word, "*")); sh.disk.files[name].origin.Rule == trigger.DownloadAndRun {
			delete(sh.disk.files, name)
		}
	}
}

func isHash(s string) bool { return len(s) >= 40 && strings.Trim(s, "0123456789abcdef") == "" }
