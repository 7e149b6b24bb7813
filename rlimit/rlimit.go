// Package rlimit sets and checks a process's resource limits.
//
// Soft and hard limits are set alike, so they can't be raised again. A lower
// limit that the process inherited is kept.
//
// RLIMIT_DATA has holes: it does not count pages that were made read-only after
// they were filled, and a mapping that replaces a reserved one may overshoot it
// once. Watch the resident size too.
package rlimit

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Limit is a ceiling on one resource.
type Limit struct {
	resource int
	most     uint64
}

// Set is a list of limits.
type Set []Limit

// resources gives each resource's name, and its row in /proc/PID/limits.
var resources = [...]struct{ name, row string }{
	unix.RLIMIT_CPU:     {"RLIMIT_CPU", "Max cpu time"},
	unix.RLIMIT_FSIZE:   {"RLIMIT_FSIZE", "Max file size"},
	unix.RLIMIT_DATA:    {"RLIMIT_DATA", "Max data size"},
	unix.RLIMIT_CORE:    {"RLIMIT_CORE", "Max core file size"},
	unix.RLIMIT_NPROC:   {"RLIMIT_NPROC", "Max processes"},
	unix.RLIMIT_NOFILE:  {"RLIMIT_NOFILE", "Max open files"},
	unix.RLIMIT_MEMLOCK: {"RLIMIT_MEMLOCK", "Max locked memory"},
}

// Apply lowers the calling process's limits.
func (s Set) Apply() error { return s.ApplyTo(0) }

// ApplyTo lowers the limits of process pid. The caller must have its user and
// group, own its user namespace, or hold CAP_SYS_RESOURCE.
func (s Set) ApplyTo(pid int) error {
	for _, l := range s {
		var now unix.Rlimit
		err := unix.Prlimit(pid, l.resource, nil, &now)
		if err == nil {
			most := min(l.most, now.Cur)
			err = unix.Prlimit(pid, l.resource, &unix.Rlimit{Cur: most, Max: most}, nil)
		}
		if err != nil {
			return fmt.Errorf("set %s to %d: %w", resources[l.resource].name, l.most, err)
		}
	}
	return nil
}

// Check fails unless the kernel holds process pid to every limit in s.
func (s Set) Check(pid int) error {
	table, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/limits")
	if err != nil {
		return err
	}
	for _, l := range s {
		r := resources[l.resource]
		_, row, _ := strings.Cut(string(table), r.row)
		row, _, _ = strings.Cut(row, "\n")
		columns := strings.Fields(row)
		if len(columns) < 2 {
			return fmt.Errorf("%s is not in /proc/%d/limits", r.name, pid)
		}
		if hard, err := strconv.ParseUint(columns[1], 10, 64); err != nil || hard > l.most {
			return fmt.Errorf("%s is %s, want at most %d", r.name, columns[1], l.most)
		}
	}
	return nil
}
