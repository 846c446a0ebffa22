package commands

import (
	"path"
	"regexp"
	"strings"
)

const (
	userName = "user"
	homeDir  = "/home/" + userName
	// unknownDir is deep enough for ordinary uses of "..", while a long run of
	// them reaches the root.
	unknownDir = "/" + unknown + "/" + unknown + "/" + unknown + "/" + unknown + "/" + unknown
)

// protection says what would be lost with a path.
type protection uint8

const (
	unprotected protection = iota
	// dataDir must not be deleted, but is often given to another owner.
	dataDir
	homeOfUser
	systemDir
	vitalFile
)

type protectedPath struct {
	steps []string
	level protection
}

// protectedPaths are in lower case, the most protected first. A * is any one name, and
// /c: any Windows drive. What lies below a path is not protected unless listed.
var protectedPaths = listPaths(map[protection]string{
	systemDir: `/ /bin /boot /boot/efi /boot/grub /dev /etc /home /lib /lib32 /lib64 /proc /run /sbin /sys /usr /var
		/etc/ssh /etc/systemd /etc/pam.d /etc/ssl /etc/security /etc/sudoers.d /etc/network /etc/init.d /etc/apt
		/lib/modules /lib/systemd /lib/x86_64-linux-gnu /lib/aarch64-linux-gnu /usr/lib/x86_64-linux-gnu /usr/lib/aarch64-linux-gnu
		/usr/bin /usr/sbin /usr/lib /usr/lib64 /usr/libexec /usr/share /usr/include /usr/lib/systemd /usr/lib/modules
		/var/lib /var/lib/dpkg /var/lib/rpm /system /system/library /library /users /private /private/etc /private/var
		/c: /c:/windows /c:/windows/system32 /c:/windows/system32/* /c:/windows/syswow64 /c:/users /c:/programdata
		/c:/program_files /c:/program_files_(x86)`,
	homeOfUser: `/root /home/* /users/* /c:/users/*`,
	dataDir: `/opt /srv /mnt /cygdrive /media /snap /applications /volumes /usr/local /usr/local/bin /usr/local/lib
		/var/log /var/www /var/mail /var/spool /var/backups /var/lib/docker /var/lib/mysql /var/lib/postgresql
		/root/.ssh /home/*/.ssh /home/*/.gnupg /home/*/documents /home/*/desktop /home/*/pictures /home/*/library
		/users/*/.ssh /users/*/documents /users/*/desktop /users/*/library /c:/users/*/documents /c:/users/*/desktop
		/c:/users/*/.ssh /c:/users/*/pictures /c:/users/*/appdata`,
	vitalFile: `/etc/passwd /etc/shadow /etc/group /etc/sudoers /etc/ld.so.preload /proc/sysrq-trigger
		/bin/sh /bin/bash /usr/bin/sudo /usr/bin/bash /sbin/init /boot/vmlinuz /boot/grub/grub.cfg`,
})

func listPaths(lists map[protection]string) []protectedPath {
	var paths []protectedPath
	for level := vitalFile; level > unprotected; level-- {
		for name := range strings.FieldsSeq(lists[level]) {
			if strings.HasPrefix(name, "/c:") {
				name = strings.ReplaceAll(name, "_", " ")
			}
			paths = append(paths, protectedPath{steps(name), level})
		}
	}
	return paths
}

func steps(name string) []string {
	return strings.FieldsFunc(name, func(r rune) bool { return r == '/' })
}

var (
	windowsDrive = regexp.MustCompile(`^[A-Za-z]:($|[\\/])`)
	diskDevice   = regexp.MustCompile(`^/dev/((s|h|v|xv)d[a-z*?\[` + unknown +
		`]|nvme|mmcblk|r?disk|md[\d/]|dm-|mapper/|block/|root$|k?mem$|[a-z]{0,2}[*?\[])|^\\\\\.\\(?i:physicaldrive)`)
)

func hasGlob(text string) bool { return strings.ContainsAny(text, "*?[") }

// resolve returns a clean absolute path.
func (c *checker) resolve(name string) string {
	c.spend(len(name) + len(c.dir)/stepWork)
	switch {
	case c.exhausted():
		return unknownDir
	case len(name) > 1 && name[1] == ':' && windowsDrive.MatchString(name):
		return path.Join("/c:", path.Clean("/"+strings.ReplaceAll(name[2:], `\`, "/")))
	case strings.HasPrefix(name, "/"):
		return path.Clean(name)
	case strings.HasPrefix(name, unknown):
		return path.Join(unknownDir, name)
	}
	return path.Join(c.dir, name)
}

func (c *checker) isDisk(name string) bool {
	return diskDevice.MatchString(name) || diskDevice.MatchString(c.resolve(name))
}

// isEverything reports whether a glob takes all, or all hidden, names.
func isEverything(glob string) bool {
	return strings.Contains(glob, "*") && strings.Trim(glob, "*?.[!^]") == ""
}

func namesAllInside(name string) bool {
	return isEverything(path.Base(strings.ReplaceAll(name, `\`, "/")))
}

// protection judges a path or a glob. All that a directory holds counts as the
// directory itself.
func (c *checker) protection(name string) protection {
	if name == "" {
		return unprotected
	}
	given := asWindowsPath(steps(strings.ToLower(c.resolve(name))))
	for len(given) > 0 && isEverything(given[len(given)-1]) {
		given = given[:len(given)-1]
	}
	for _, protected := range protectedPaths {
		if protected.matches(given) {
			return protected.level
		}
	}
	return unprotected
}

// asWindowsPath reads the drives that Git Bash, Cygwin and WSL mount, as /c, /cygdrive/c and /mnt/c.
func asWindowsPath(given []string) []string {
	drive := given
	if len(given) > 1 && (given[0] == "mnt" || given[0] == "cygdrive") {
		drive = given[1:]
	}
	if len(drive) == 0 || len(drive[0]) != 1 || drive[0] < "c" || drive[0] > "z" {
		return given
	}
	drive[0] = "c:"
	return drive
}

func (p protectedPath) matches(given []string) bool {
	if len(given) != len(p.steps) {
		return false
	}
	for i, step := range p.steps {
		if step == "*" || step == given[i] {
			continue
		}
		if !hasGlob(given[i]) {
			return false
		}
		if matched, _ := path.Match(strings.ReplaceAll(given[i], "[!", "[^"), step); !matched {
			return false
		}
	}
	return true
}
