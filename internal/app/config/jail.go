package config

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"time"

	"github.com/cellblock-run/cellblock/internal/host/jail/egress"
	"github.com/cellblock-run/cellblock/jail"
)

// Jail is what a confined program may reach. Its paths start from the file's folder.
type Jail struct {
	ReadOnly   []string      `json:"ro"`
	ReadWrite  []string      `json:"rw"`
	AllowHosts []string      `json:"allowHosts" config:"setting"`
	Limits     ProgramLimits `json:"limits"`
}

// Check refuses a malformed host, and an empty path, which would grant the file's whole folder.
func (j *Jail) Check() error {
	if slices.Contains(j.ReadOnly, "") || slices.Contains(j.ReadWrite, "") {
		return errors.New(`has an empty path; write "." for the file's folder`)
	}
	if _, err := egress.Parse(j.AllowHosts); err != nil {
		return fmt.Errorf("is refused: %w", err)
	}
	return nil
}

// ProgramLimits bound a confined program and all that it starts. Zero is the default.
type ProgramLimits struct {
	TimeMs      int64 `json:"timeMs"`
	CPUMs       int64 `json:"cpuMs"`
	MemoryBytes int64 `json:"memoryBytes"`
	Procs       int64 `json:"procs"`
	OutputBytes int64 `json:"outputBytes"`
	TmpBytes    int64 `json:"tmpBytes"`
}

// Check refuses a limit that is out of range.
func (l *ProgramLimits) Check() error {
	if min(l.TimeMs, l.CPUMs, l.MemoryBytes, l.Procs, l.OutputBytes, l.TmpBytes) < 0 || max(l.TimeMs, l.CPUMs) > math.MaxInt64/int64(time.Millisecond) {
		return errors.New("must hold no negative number, and no time over 292 years")
	}
	return nil
}

// policy is nil if j is.
func (s *Section) policy(j *Jail) *jail.Policy {
	if j == nil {
		return nil
	}
	// A grant follows no link, but the file itself may have been reached through one.
	folder, err := filepath.EvalSymlinks(s.Resolve("."))
	if err != nil {
		folder = s.Resolve(".")
	}
	resolve := func(paths []string) (resolved []string) {
		for _, path := range paths {
			if !filepath.IsAbs(path) {
				path = filepath.Join(folder, path)
			}
			resolved = append(resolved, path)
		}
		return resolved
	}
	l := j.Limits
	return &jail.Policy{ReadOnly: resolve(j.ReadOnly), ReadWrite: resolve(j.ReadWrite), AllowHosts: j.AllowHosts, Limits: jail.Limits{
		Time: time.Duration(l.TimeMs) * time.Millisecond, CPU: time.Duration(l.CPUMs) * time.Millisecond,
		MemoryBytes: l.MemoryBytes, Procs: l.Procs, OutputBytes: l.OutputBytes, TmpBytes: l.TmpBytes,
	}}
}
