package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/evanw/esbuild/pkg/api"
)

// stripTypes returns the JavaScript of a TypeScript file.
func stripTypes(path string) (string, error) {
	source, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	result := api.Transform(string(source), api.TransformOptions{Loader: api.LoaderTS})
	if len(result.Errors) > 0 {
		return "", fmt.Errorf("%s: %s", path, result.Errors[0].Text)
	}
	return string(result.Code), nil
}

// script makes bench/peers/NAME.ts runnable by Node, where it can find the peers' packages.
func (r *rig) script(name string) (string, error) {
	code, err := stripTypes(filepath.Join("bench", "peers", name+".ts"))
	if err != nil {
		return "", err
	}
	path, err := filepath.Abs(filepath.Join("bench", "peers", "node_modules", name+".mjs"))
	if err != nil {
		return "", err
	}
	return path, os.WriteFile(path, []byte(code), 0o644)
}

// A peer is a process that stays warm. It answers each line of JSON with one.
type peer struct {
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
}

func (r *rig) startPeer(name string, args ...string) (*peer, error) {
	script, err := r.script(name)
	if err != nil {
		return nil, err
	}
	return r.startProgram(append([]string{"node", script}, args...)...)
}

func (r *rig) startProgram(argv ...string) (p *peer, err error) {
	p = &peer{cmd: exec.CommandContext(r.ctx, argv[0], argv[1:]...)}
	p.cmd.Stderr = os.Stderr
	if p.in, err = p.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	out, err := p.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	p.out = bufio.NewReader(out)
	return p, p.cmd.Start()
}

func (p *peer) ask(request, answer any) error {
	if err := json.NewEncoder(p.in).Encode(request); err != nil {
		return err
	}
	line, err := p.out.ReadBytes('\n')
	if err != nil {
		return fmt.Errorf("the peer gave no answer: %w", err)
	}
	return json.Unmarshal(line, answer)
}

// timedSum is work that has the peer run a cell, and adds the time that it reports to took.
func (p *peer) timedSum(took *times) func() error {
	return func() error {
		var answer struct {
			Ms    float64
			Value string
		}
		if err := p.ask("return 1+2", &answer); err != nil || answer.Value != "3" {
			return errors.Join(err, errors.New("the peer gave "+answer.Value))
		}
		*took = append(*took, time.Duration(answer.Ms*float64(time.Millisecond)))
		return nil
	}
}

func (p *peer) close() {
	_ = p.cmd.Process.Kill()
	_ = p.cmd.Wait()
}
