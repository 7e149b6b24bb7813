package main

import (
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"

	"github.com/cellblock-run/cellblock/jail"
)

// bubblewrap has the same namespaces, and the least of a root that runs a program.
const bubblewrap = `bwrap --unshare-user --unshare-pid --unshare-net --unshare-ipc --unshare-uts --unshare-cgroup
	--die-with-parent --new-session --clearenv --ro-bind /usr /usr --symlink usr/bin /bin --symlink usr/lib /lib --symlink usr/lib64 /lib64
	--proc /proc --dev /dev --tmpfs /tmp /bin/true`

func measureJailExec(r *rig) ([]row, error) {
	version, err := exec.Command(r.supervisor, "--version").Output()
	if err != nil {
		return nil, err
	}
	t, err := r.interleave(300,
		r.process("", r.supervisor, "exec", "--", "/bin/true"),
		r.process(strings.TrimSpace(string(version)), r.supervisor, "--version"),
		r.process("", strings.Fields(bubblewrap)...))
	if err != nil {
		return nil, err
	}
	return []row{
		{work: "`exec -- /bin/true`, less `--version`", ours: duration(t[0].median() - t[1].median()), beside: "bubblewrap", peer: t[2].figure(), atMost: 2},
		{work: "`exec -- /bin/true`, whole", ours: t[0].figure(), beside: "bubblewrap", peer: t[2].figure()},
	}, nil
}

func measureJailProcess(r *rig) ([]row, error) {
	j, err := jail.Open(r.ctx, jail.Policy{})
	if err != nil {
		return nil, err
	}
	defer j.Close()
	jailed := func() error {
		p, err := j.Start(r.ctx, jail.Command{Argv: []string{"/bin/true"}, Stdout: io.Discard, Stderr: new(strings.Builder)})
		if err != nil {
			return err
		}
		result, err := p.Wait(r.ctx)
		if err == nil && result.Outcome.ExitCode() != 0 {
			err = fmt.Errorf("it ended with %+v", result.Outcome)
		}
		return err
	}
	t, err := r.interleave(2000, jailed, func() error { return (&exec.Cmd{Path: "/bin/true", Env: []string{}}).Run() })
	if err != nil {
		return nil, err
	}
	return []row{{work: "A process in a waiting jail, with its output", ours: t[0].figure(), beside: "a bare fork and exec", peer: t[1].figure(), atMost: 3}}, nil
}

// measureJailMemory has a program fill memory as fast as one core can, and sees how far past the limit it was found.
func measureJailMemory(r *rig) ([]row, error) {
	const limit = 256 << 20
	var peaks []int64
	for range r.rounds(30) {
		result, err := jail.Run(r.ctx, jail.Policy{Limits: jail.Limits{MemoryBytes: limit}},
			jail.Command{Argv: []string{"dd", "if=/dev/zero", "of=/dev/null", "bs=2000M", "count=100"}})
		if err != nil {
			return nil, err
		} else if result.Outcome.Reason != jail.KilledMemory {
			return nil, fmt.Errorf("it ended with %+v", result.Outcome)
		}
		peaks = append(peaks, result.Usage.PeakBytes)
	}
	slices.Sort(peaks)
	const work = "Memory of a jail that fills it at full speed, when killed: "
	return []row{
		{work: work + "median", ours: megabytes(peaks[len(peaks)/2]), beside: "its limit", peer: megabytes(limit)},
		{work: work + "most", ours: megabytes(peaks[len(peaks)-1]), beside: "its limit", peer: megabytes(limit)},
	}, nil
}
