package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// sdkCommands gives the command lines of the two programs that use an SDK as peers/run.ts uses "run".
func (r *rig) sdkCommands() (python, node []string, err error) {
	// A version manager's shim would be timed with it.
	interpreter, err := exec.Command("python3", "-c", "import sys; print(sys.executable, end='')").Output()
	if err != nil {
		return nil, nil, fmt.Errorf("find Python: %w", err)
	}
	sdk, err := filepath.Abs("sdk")
	if err != nil {
		return nil, nil, err
	}
	script, err := r.script("sdk")
	return []string{string(interpreter), filepath.Join("bench", "peers", "sdk.py")},
		[]string{"node", script, filepath.Join(sdk, "typescript", "dist", "index.js")},
		// Python keeps bytecode, as it has for an installed package.
		errors.Join(err, os.Unsetenv("PYTHONDONTWRITEBYTECODE"), os.Setenv("CELLBLOCK_SUPERVISOR", r.supervisor), os.Setenv("PYTHONPATH", filepath.Join(sdk, "python", "src")))
}

// firstResult is work that starts a peer, and adds the time until its first answer to took. Its exit is not timed.
func (r *rig) firstResult(took *times, argv []string) func() error {
	return func() error {
		cmd := exec.CommandContext(r.ctx, argv[0], argv[1:]...)
		cmd.Stdin, cmd.Stderr = strings.NewReader(`"return 1+2"`+"\n"), os.Stderr
		out, err := cmd.StdoutPipe()
		if err != nil {
			return err
		}
		began := time.Now()
		if err := cmd.Start(); err != nil {
			return err
		}
		line, err := bufio.NewReader(out).ReadString('\n')
		*took = append(*took, time.Since(began))
		if err == nil && !strings.Contains(line, `"3"`) {
			err = fmt.Errorf("%s answered %q", argv[1], line)
		}
		_, _ = io.Copy(io.Discard, out)
		return errors.Join(err, cmd.Wait())
	}
}

func measureSDKs(r *rig) ([]row, error) {
	python, node, err := r.sdkCommands()
	if err != nil {
		return nil, err
	}
	run, err := r.script("run")
	if err != nil {
		return nil, err
	}
	commands := [][]string{python, node, {"node", run}}
	first, warm, burst := make([]times, len(commands)), make([]times, len(commands)), make([]times, len(commands))
	var starts, runs, bursts []func() error
	for i, argv := range commands {
		starts = append(starts, r.firstResult(&first[i], argv))
	}
	if _, err := r.interleave(100, starts...); err != nil {
		return nil, err
	}
	// Node tidies up after it has answered, and a daemon refills its pool.
	settle := func() error { time.Sleep(30 * time.Millisecond); return nil }
	for i, argv := range commands {
		p, err := r.startProgram(argv...)
		if err != nil {
			return nil, err
		}
		defer p.close()
		runs = append(runs, p.timedSum(&warm[i]), settle)
		bursts = append(bursts, slices.Repeat([]func() error{p.timedSum(&burst[i])}, 50)...)
	}
	if _, err := r.interleave(300, runs...); err != nil {
		return nil, err
	}
	if _, err := r.interleave(5, bursts...); err != nil {
		return nil, err
	}
	const started, npmRun = "starting Node with the npm package `run`", "the npm package `run`"
	return []row{
		{work: "From starting Python to the SDK's first result", ours: first[0][1:].figure(), beside: started, peer: first[2][1:].figure(), atMost: 0.5},
		{work: "From starting Node to the SDK's first result", ours: first[1][1:].figure(), beside: started, peer: first[2][1:].figure()},
		{work: "A warm one-cell run through the Python SDK", ours: warm[0][1:].figure(), beside: npmRun, peer: warm[2][1:].figure(), atMost: 0.5},
		{work: "A warm one-cell run through the TypeScript SDK", ours: warm[1][1:].figure(), beside: npmRun, peer: warm[2][1:].figure(), atMost: 0.5},
		{work: "The same back to back, which empties the pool: Python", ours: burst[0].figure(), beside: npmRun, peer: burst[2].figure()},
		{work: "The same back to back, which empties the pool: TypeScript", ours: burst[1].figure(), beside: npmRun, peer: burst[2].figure()},
	}, nil
}
