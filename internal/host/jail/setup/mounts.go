package setup

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// mount is a line of mountinfo.
type mount struct {
	id, parent, point, kind string
	options                 []string
	propagates              bool
}

func parseMounts(table string) (mounts []mount, err error) {
	for line := range strings.Lines(table) {
		before, after, _ := strings.Cut(line, " - ")
		fields := strings.Split(before, " ")
		if len(fields) < 6 {
			return nil, fmt.Errorf("can't read its mount %q", line)
		}
		m := mount{id: fields[0], parent: fields[1], point: fields[4], options: strings.Split(fields[5], ",")}
		if strings.Contains(m.point, `\`) {
			m.point = strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`).Replace(m.point)
		}
		m.kind, _, _ = strings.Cut(after, " ")
		m.propagates = len(fields) > 6 && fields[6] != "unbindable"
		mounts = append(mounts, m)
	}
	return mounts, nil
}

// hidden reports whether another mount covers m, or a folder on the way to it.
func (m mount) hidden(all []mount) bool {
	if slices.ContainsFunc(all, func(o mount) bool { return o.parent == m.id && o.id != m.id && o.point == m.point }) {
		return true
	}
	for range all { // as many as it could have ancestors
		if slices.ContainsFunc(all, func(o mount) bool { return o.parent == m.parent && o.point != m.point && within(m.point, o.point) }) {
			return true
		}
		i := slices.IndexFunc(all, func(o mount) bool { return o.id == m.parent })
		if i < 0 {
			break
		}
		m = all[i]
	}
	return false
}

// checkMounts holds each mount that can be reached to the nearest planned one at or above it.
func checkMounts(table string, planned map[string]access) error {
	mounts, err := parseMounts(table)
	if err != nil {
		return err
	}
	for _, m := range mounts {
		if err := m.check(planned); err != nil && !m.hidden(mounts) {
			return err
		}
	}
	for point := range planned {
		if !slices.ContainsFunc(mounts, func(m mount) bool { return m.point == point }) {
			return fmt.Errorf("it has no mount at %s", point)
		}
	}
	return nil
}

func (m mount) check(planned map[string]access) error {
	above := m.point
	for planned[above] == (access{}) && len(above) > 1 {
		above = path.Dir(above)
	}
	switch {
	case above == "/" && (m.point != "/" || m.kind != "tmpfs"):
		return fmt.Errorf("it has a mount of %s at %s, which was not planned", m.kind, m.point)
	case m.propagates:
		return fmt.Errorf("its mount at %s follows the host's", m.point)
	case m.kind == "proc" && m.point != "/proc":
		return fmt.Errorf("%w: can't grant %s: a /proc is mounted at %s", ErrPolicy, above, m.point)
	}
	for attribute, option := range map[uint64]string{noWrite: "ro", noSuid: "nosuid", noDev: "nodev"} {
		if planned[above].attributes&attribute != 0 && !slices.Contains(m.options, option) {
			return fmt.Errorf("its mount at %s is not %s", m.point, option)
		}
	}
	return nil
}
