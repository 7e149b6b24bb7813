package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cellblock-run/cellblock/internal/host"
	"github.com/cellblock-run/cellblock/internal/host/cache/assets"
	"github.com/cellblock-run/cellblock/internal/worker/bake"
	"github.com/cellblock-run/cellblock/internal/worker/compile/artifact"
	"github.com/cellblock-run/cellblock/smoke"
)

// soundArtifacts are those of the test corpus that render to the end. The
// faulty ones stop early, and would flatter the median.
func soundArtifacts() ([]string, error) {
	dir := filepath.Join("integration", "testdata", "artifacts")
	data, err := os.ReadFile(filepath.Join(dir, "expected.json"))
	if err != nil {
		return nil, err
	}
	var expected struct {
		Artifacts map[string]struct{ Status smoke.Status }
	}
	if err := json.Unmarshal(data, &expected); err != nil {
		return nil, err
	}
	var paths []string
	for _, name := range slices.Sorted(maps.Keys(expected.Artifacts)) {
		if expected.Artifacts[name].Status == smoke.OK {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths, nil
}

// measureSmokeRender times a whole process on each side. The peer has two
// advantages: its artifact is already compiled, and it loads the heavy
// libraries only for an artifact that imports one.
func measureSmokeRender(r *rig) ([]row, error) {
	paths, err := soundArtifacts()
	if err != nil {
		return nil, err
	}
	kit, err := (*host.Supervisor)(r.sup).Workers().Dir(r.ctx, assets.Kit)
	if err != nil {
		return nil, err
	}
	script, err := r.script("smoke")
	if err != nil {
		return nil, err
	}
	heavy := regexp.MustCompile(`"from":"(d3|date-fns|lodash|mathjs|papaparse|three|tone|xlsx)`)
	var ours, peers []func() error
	for _, path := range paths {
		source, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		compiled, err := artifact.Compile(path, string(source))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		code := filepath.Join(r.scratch, filepath.Base(path)+".js")
		if err := os.WriteFile(code, []byte(compiled.Code), 0o600); err != nil {
			return nil, err
		}
		argv := []string{"node", script, code, filepath.Join(kit, bake.KitWebScript), filepath.Join(kit, bake.KitMainScript)}
		if heavy.MatchString(compiled.Code) {
			argv = append(argv, filepath.Join(kit, bake.KitHeavyScript))
		}
		peer := r.process("ok", argv...)
		if peer != nil {
			if err := peer(); err != nil {
				fmt.Fprintf(os.Stderr, "left out %s, which the peer can't render: %v\n", path, err)
				continue
			}
		}
		peers = append(peers, peer)
		ours = append(ours, r.render(r.supervisor, path))
	}
	if len(ours) <= len(paths)/2 {
		return nil, fmt.Errorf("the peer renders only %d of %d artifacts", len(ours), len(paths))
	}
	samples, err := r.interleave(len(ours), inTurn(ours), inTurn(peers))
	if err != nil {
		return nil, err
	}
	return []row{{
		work: fmt.Sprintf("Smoke render, whole process, median of %d artifacts", len(samples[0])), ours: samples[0].figure(),
		beside: "Node loading the same bundle into quickjs-emscripten", peer: samples[1].figure(), atMost: 0.1,
	}}, nil
}

// render is work that checks one artifact. With --strict, only ok exits 0.
func (r *rig) render(supervisor, path string) func() error {
	return func() error {
		if out, err := exec.CommandContext(r.ctx, supervisor, "smoke", "--strict", path).Output(); err != nil {
			return fmt.Errorf("%s: %w: %s", path, err, out)
		}
		return nil
	}
}

// inTurn is work that does the next of pieces each time. It is nil if they are.
func inTurn(pieces []func() error) func() error {
	if pieces[0] == nil {
		return nil
	}
	next := -1
	return func() error {
		next++
		return pieces[next%len(pieces)]()
	}
}

// measureSmokeMemory watches the supervisor, which alone outlives an artifact.
func measureSmokeMemory(r *rig) ([]row, error) {
	paths, err := soundArtifacts()
	if err != nil {
		return nil, err
	}
	// A chart costs its worker much time, and the supervisor nothing more.
	paths = slices.DeleteFunc(paths, func(path string) bool {
		source, _ := os.ReadFile(path) // the command reports a file that can't be read
		return strings.Contains(string(source), "Chart")
	})
	total := r.rounds(500)
	args := []string{"smoke", "--json", "--markup", "--strict"}
	// The extra artifacts keep the process alive for the last reading.
	for i := range total + 10 {
		args = append(args, paths[i%len(paths)])
	}
	cmd := exec.CommandContext(r.ctx, r.supervisor, args...)
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	var early, peak int64
	lines := bufio.NewReader(out)
	for n := 1; ; n++ {
		if _, err := lines.ReadString('\n'); err != nil {
			break
		}
		if held, err := privateBytes(cmd.Process.Pid); err == nil && n <= total {
			peak = max(peak, held)
		}
		if n == total/5 {
			early = peak
		}
	}
	if err := cmd.Wait(); err != nil || early == 0 {
		return nil, errors.Join(fmt.Errorf("supervisor %s did not pass every artifact", strings.Join(args[:4], " ")), err)
	}
	return []row{{
		work: fmt.Sprintf("Supervisor's peak private memory over %d smoke renders", total), ours: megabytes(peak),
		beside: fmt.Sprintf("over the first %d", total/5), peer: megabytes(early), atMost: 1.25,
	}}, nil
}
