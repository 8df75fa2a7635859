package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Where a bubblewrap box has the folders that commands may change.
const (
	workPath = "/work"
	tmpPath  = "/tmp"
)

var (
	systemFolders  = []string{"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32"}
	systemPrograms = []string{"/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin"}
)

// sharedEtc is what tools need of /etc. Permissions hide nothing from the box of a worker that is root,
// so it names no place where keys or a registry's password are kept.
var sharedEtc = []string{
	"alternatives", "ld.so.cache", "ld.so.conf", "ld.so.conf.d", "ld-musl-*.path",
	"ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "ca-certificates", "crypto-policies",
	"pki/ca-trust", "pki/java", "pki/tls/cert.pem", "pki/tls/certs/ca-bundle*", "pki/tls/openssl.cnf",
	"localtime", "timezone", "os-release", "debian_version", "protocols", "services", "mime.types", "fonts", "chromium.d",
	"java*/security", "java*/*.cfg", "java*/logging.properties", "java/*/*/conf/security", "java/*/*/lib",
	"maven/m2.conf", "maven/logging", "python3*",
}

// ownEtc is what a box has in place of this machine's accounts and hosts.
var ownEtc = []struct{ name, text string }{
	{"passwd", userName + ":x:1000:1000::" + workPath + "/" + Home + ":/bin/sh\nnobody:x:65534:65534::/:/bin/false\n"},
	{"group", userName + ":x:1000:\nnogroup:x:65534:\n"},
	{"hosts", "127.0.0.1 localhost sandbox\n::1 ip6-localhost\n"},
	{"nsswitch.conf", "passwd: files\ngroup: files\nhosts: files\n"},
}

// view is what a box sees of this machine, as bwrap's options.
type view struct {
	options []string
	shown   []string // the paths that are bound read-only
}

func newView(f *folder, mounts, private []string) (*view, error) {
	v := new(view)
	v.showSystem(private)
	for _, file := range ownEtc {
		if err := os.WriteFile(f.path(file.name), []byte(file.text), 0o644); err != nil {
			return nil, err
		}
		v.show(f.path(file.name), "/etc/"+file.name)
	}
	v.add("--bind", f.path("work"), workPath, "--bind", f.path("tmp"), tmpPath, "--symlink", tmpPath, "/var/tmp")
	v.showMounts(mounts)
	return v, nil
}

func (v *view) add(options ...string) { v.options = append(v.options, options...) }

func (v *view) show(source, path string) {
	v.add("--ro-bind", source, path)
	v.shown = append(v.shown, path)
}

func (v *view) showSystem(private []string) {
	for _, folder := range systemFolders {
		if target, err := os.Readlink(folder); err == nil {
			v.add("--symlink", target, folder)
			v.shown = append(v.shown, folder)
		} else if isFolder(folder) {
			v.show(folder, folder)
		}
	}
	for _, pattern := range sharedEtc {
		matches, _ := filepath.Glob("/etc/" + pattern) // the patterns are well formed
		for _, path := range matches {
			v.add("--ro-bind-try", path, path) // a link may dangle
		}
	}
	for _, folder := range withResolved(slices.Concat(private, homes())) {
		if folder == resolve(folder) && isFolder(folder) && withinAny(filepath.Dir(folder), systemFolders) {
			v.add("--tmpfs", folder)
		}
	}
	v.add("--proc", "/proc", "--dev", "/dev")
	if os.Geteuid() == 0 { // the kernel lets root change its settings without any capability
		v.add("--ro-bind", "/proc/sys", "/proc/sys")
	}
}

// showMounts binds each mount where it really is, and at the path that names it unless a link in the box leads from there already.
func (v *view) showMounts(mounts []string) {
	var pinned []string
	for _, path := range withResolved(mounts) {
		source := resolve(path)
		if withinAny(path, v.shown) && source != path {
			continue
		}
		// bwrap makes a mount's parents before it leaves this machine's root. Were they a command's to replace
		// with links, it could be led anywhere, so the topmost is a mount point too, which cannot be replaced.
		if parts := strings.SplitN(path, "/", 4); len(parts) == 4 && withinAny(path, []string{workPath, tmpPath}) {
			if top := strings.Join(parts[:3], "/"); !slices.Contains(pinned, top) && !slices.Contains(v.shown, top) {
				v.add("--tmpfs", top)
				pinned = append(pinned, top)
			}
		}
		v.show(source, path)
	}
}

// programs returns the box's PATH.
func (v *view) programs(mounts []string) (folders []string) {
	visible := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(folder string) bool {
		return !withinAny(filepath.Clean(folder), v.shown)
	})
	for _, folder := range slices.Concat(visible, programFolders(mounts), systemPrograms) {
		if !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	return folders
}
