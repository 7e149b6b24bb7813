package setup

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/cellblock-run/cellblock/internal/host/jail/spawn"
)

// fit says why no jail can be made here, if that is known beforehand.
func fit(h spawn.Host) error {
	switch {
	case !h.ShowsConfinement:
		return errors.New("its /proc does not show NoNewPrivs, as under gVisor, so no jail could be checked. Use an ordinary container or a virtual machine")
	case !h.CountsThreadsApart:
		return errors.New("jails need Linux 5.14 or later")
	case h.StaysRoot != "" && !spawn.RootInName():
		return fmt.Errorf("%s, so programs would keep root's rights over files. Run it as an ordinary user", h.StaysRoot)
	}
	return nil
}

func sysctlIs(name, value string) bool {
	text, err := os.ReadFile("/proc/sys/" + strings.ReplaceAll(name, ".", "/"))
	return err == nil && strings.TrimSpace(string(text)) == value
}

// remedy is a sentence to follow the error of a step, which is empty for init's start.
func remedy(step string, err error) string { return remedyGiven(sysctlIs, step, err) }

func remedyGiven(sysctlIs func(name, value string) bool, step string, err error) string {
	errno, _ := errors.AsType[unix.Errno](err)
	denied := errno == unix.EPERM || errno == unix.EACCES
	early := step == "" || step == "make mounts private" || step == "make the root" || step == "set the host name"
	switch {
	case step == "" && errno == unix.ENOSPC:
		return ". The host allows no more namespaces: raise user.max_user_namespaces and the other user.max_*_namespaces with sysctl"
	case step == "" && errno == unix.EINVAL:
		return ". The kernel must be built with user, mount, pid, network, IPC and UTS namespaces"
	case early && denied && sysctlIs("kernel.unprivileged_userns_clone", "0"):
		return ". Allow user namespaces: sysctl kernel.unprivileged_userns_clone=1"
	case early && denied && sysctlIs("kernel.apparmor_restrict_unprivileged_userns", "1"):
		return ". AppArmor restricts user namespaces: give this program a profile that says `userns,`, or set sysctl kernel.apparmor_restrict_unprivileged_userns=0"
	case step == "mount /proc" && denied:
		return ". Parts of the host's /proc are hidden, so the kernel refuses a new one: run the container with --security-opt systempaths=unconfined, " +
			"or the service with the systemd drop-in for jails"
	case early && denied, errno == unix.ENOSYS, errno == unix.EAFNOSUPPORT:
		return ". Jails need user namespaces and mounts: run the container with --security-opt seccomp=unconfined --security-opt apparmor=unconfined " +
			"--security-opt systempaths=unconfined, or the service with the systemd drop-in for jails"
	case step == "enter the root" && errno == unix.EINVAL:
		return ". A jail can't be made in a chroot or an initial RAM disk"
	case step == "install the seccomp filter":
		return ". The kernel must offer seccomp filters"
	}
	return ""
}
