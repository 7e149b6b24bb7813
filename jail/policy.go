package jail

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"time"

	"github.com/cellblock-run/cellblock/internal/host/jail/egress"
)

// Policy says what a jail has beyond the system's programs and a private /tmp. The zero value adds nothing.
type Policy struct {
	// ReadOnly and ReadWrite are folders or regular files of the host, which the jail sees at
	// the same paths. One may lie in another. No part of a path may be a symbolic link.
	ReadOnly  []string `json:"ro,omitempty"`
	ReadWrite []string `json:"rw,omitempty"`
	// Within lists the absolute, clean folders from which someone less trusted has chosen those paths. Root's
	// jail acts as a path's owner. Under one of these it has only the rights that a grant of the whole would give.
	Within []string `json:"-"`
	// AllowHosts holds HOST, which means ports 80 and 443, or HOST:PORT. Programs reach
	// them through the proxy that their environment names. With none, there is no network.
	AllowHosts []string `json:"allowHosts,omitempty"`
	Limits     Limits   `json:"limits,omitzero"`
}

// Limits bound a whole jail. A zero field means its value in DefaultLimits. A negative
// Time, CPU or OutputBytes is no bound. In JSON the times are timeMs and cpuMs.
type Limits struct {
	// Time is the jail's lifetime, and CPU what all its processes may use together.
	Time, CPU time.Duration
	// MemoryBytes counts the processes' own pages, shared memory and /tmp. It is sampled.
	MemoryBytes int64
	// Procs counts processes and their threads. Past it, starting another fails.
	Procs int64
	// OutputBytes counts what is delivered of all programs' stdout and stderr.
	OutputBytes int64
	// TmpBytes is the size of /tmp and /dev/shm together, and is cut to MemoryBytes.
	// Past it, a write fails.
	TmpBytes int64
}

// DefaultLimits returns what a zero field means.
func DefaultLimits() Limits {
	return Limits{Time: 10 * time.Minute, CPU: -1, MemoryBytes: 1 << 30, Procs: 256, OutputBytes: 64 << 20, TmpBytes: 256 << 20}
}

const maxProcs = 1 << 20

func (l Limits) resolve() (Limits, error) {
	switch {
	case l.MemoryBytes < 0 || l.TmpBytes < 0 || l.Procs < 0:
		return l, fmt.Errorf("%w: memoryBytes, procs and tmpBytes can't be negative", ErrPolicy)
	case l.Procs > maxProcs:
		return l, fmt.Errorf("%w: procs is %d; the most is %d", ErrPolicy, l.Procs, maxProcs)
	}
	d := DefaultLimits()
	l.Time, l.CPU, l.OutputBytes = cmp.Or(l.Time, d.Time), cmp.Or(l.CPU, d.CPU), cmp.Or(l.OutputBytes, d.OutputBytes)
	l.MemoryBytes, l.Procs = cmp.Or(l.MemoryBytes, d.MemoryBytes), cmp.Or(l.Procs, d.Procs)
	l.TmpBytes = min(cmp.Or(l.TmpBytes, d.TmpBytes), l.MemoryBytes)
	return l, nil
}

type limitsJSON struct {
	TimeMs      int64 `json:"timeMs,omitempty"`
	CPUMs       int64 `json:"cpuMs,omitempty"`
	MemoryBytes int64 `json:"memoryBytes,omitempty"`
	Procs       int64 `json:"procs,omitempty"`
	OutputBytes int64 `json:"outputBytes,omitempty"`
	TmpBytes    int64 `json:"tmpBytes,omitempty"`
}

// MarshalJSON rounds times up to milliseconds, and writes no bound as -1.
func (l Limits) MarshalJSON() ([]byte, error) {
	ms := func(d time.Duration) int64 {
		if d < 0 {
			return -1
		}
		return d.Milliseconds() + int64(min(d%time.Millisecond, 1))
	}
	return json.Marshal(limitsJSON{ms(l.Time), ms(l.CPU), l.MemoryBytes, l.Procs, max(l.OutputBytes, -1), l.TmpBytes})
}

// UnmarshalJSON refuses a field that it does not know.
func (l *Limits) UnmarshalJSON(data []byte) error {
	var in limitsJSON
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&in); err != nil {
		return err
	}
	const longest = math.MaxInt64 / int64(time.Millisecond)
	if max(in.TimeMs, in.CPUMs) > longest {
		return fmt.Errorf("timeMs and cpuMs can be at most %d", longest)
	}
	duration := func(ms int64) time.Duration { return time.Duration(max(ms, -1)) * time.Millisecond }
	*l = Limits{duration(in.TimeMs), duration(in.CPUMs), in.MemoryBytes, in.Procs, in.OutputBytes, in.TmpBytes}
	return nil
}

// InForce is a jail's policy as it was checked from outside: paths are absolute, hosts are
// in normal form, and no limit is zero.
type InForce struct {
	ReadOnly   []string `json:"ro"`
	ReadWrite  []string `json:"rw"`
	AllowHosts []string `json:"allowHosts"`
	Limits     Limits   `json:"limits"`
	// UID and GID are what programs run as.
	UID int `json:"uid"`
	GID int `json:"gid"`
	// Layers names what confines them. Only "landlock" can be missing.
	Layers []string `json:"layers"`
}

// Refusal counts the requests that the proxy refused for one host and reason.
type Refusal = egress.Refusal
