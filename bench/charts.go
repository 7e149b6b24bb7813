package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

// firstRelease is the commit that charts are measured beside.
const firstRelease = "27f9aaa"

// output runs a program, and returns what it printed.
func (r *rig) output(argv ...string) (string, error) {
	cmd := exec.CommandContext(r.ctx, argv[0], argv[1:]...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w: %s", filepath.Base(argv[0]), err, out)
	}
	return string(out), nil
}

// buildFirstRelease returns a folder with that commit's two programs, and redraw built
// on its Go API. It is "" if this clone lacks the commit.
func (r *rig) buildFirstRelease() (string, error) {
	if exec.CommandContext(r.ctx, "git", "cat-file", "-e", firstRelease+"^{commit}").Run() != nil {
		fmt.Fprintf(os.Stderr, "This clone lacks commit %s, so nothing is measured beside it. If it is shallow, run: git fetch --unshallow\n", firstRelease)
		return "", r.ctx.Err()
	}
	tree := filepath.Join(r.scratch, firstRelease)
	bin := filepath.Join(tree, "bin")
	if _, err := os.Stat(bin); err == nil {
		return bin, nil
	}
	if err := os.CopyFS(filepath.Join(tree, "bench", "redraw"), os.DirFS("bench/redraw")); err != nil {
		return "", err
	}
	for _, argv := range [][]string{
		{"git", "archive", "-o", tree + ".tar", firstRelease},
		{"tar", "-xf", tree + ".tar", "-C", tree},
		{"go", "build", "-C", tree, "-o", "bin/", "./cmd/supervisor", "./cmd/cellworker", "./bench/redraw"},
	} {
		if _, err := r.output(argv...); err != nil {
			return "", err
		}
	}
	return bin, nil
}

// measureLiveChart also shows how much room the default budgets leave a real dashboard.
func measureLiveChart(r *rig) ([]row, error) {
	old, err := r.buildFirstRelease()
	if err != nil {
		return nil, err
	}
	redraw := filepath.Join(r.scratch, "redraw")
	if _, err := r.output("go", "build", "-o", redraw, "./bench/redraw"); err != nil {
		return nil, err
	}
	sides := [][2]string{{redraw, r.worker}}
	if old != "" {
		sides = append(sides, [2]string{filepath.Join(old, "redraw"), filepath.Join(old, "cellworker")})
	}
	var mounts, clicks [2]times
	for round := range r.rounds(10) + 1 {
		for i, side := range sides {
			var mount, click time.Duration
			out, err := r.output(side[0], side[1], "examples/live/dashboard.tsx")
			if err == nil {
				_, err = fmt.Sscan(out, &mount, &click)
			}
			if err != nil {
				return nil, err
			}
			if round > 0 { // the first may have built the kit
				mounts[i], clicks[i] = append(mounts[i], mount), append(clicks[i], click)
			}
		}
	}
	const click = "A click that redraws its chart"
	return []row{
		{work: "Mounting a live chart dashboard", ours: mounts[0].figure(), beside: "the default boot budget", peer: duration(20 * time.Second)},
		{work: click, ours: clicks[0].figure(), beside: "the default entry budget", peer: duration(5 * time.Second)},
		{work: click, ours: clicks[0].figure(), beside: "commit " + firstRelease, peer: clicks[1].figure(), atMost: 0.5},
	}, nil
}

// measureSmokeSlowest takes each artifact's median, and on each side the mean of the slowest tenth of those.
func measureSmokeSlowest(r *rig) ([]row, error) {
	old, err := r.buildFirstRelease()
	if err != nil {
		return nil, err
	}
	paths, err := soundArtifacts()
	if err != nil {
		return nil, err
	}
	var medians [2]times
	for _, path := range paths {
		work := []func() error{r.render(r.supervisor, path), nil}
		if old != "" {
			if work[1] = r.render(filepath.Join(old, "supervisor"), path); work[1]() != nil {
				continue // it needs a library or an API that the first release lacked
			}
		}
		t, err := r.interleave(5, work...)
		if err != nil {
			return nil, err
		}
		for i, samples := range t {
			if samples != nil {
				medians[i] = append(medians[i], samples.median())
			}
		}
	}
	return []row{{
		work: fmt.Sprintf("Smoke render, whole process, slowest tenth of %d artifacts", len(medians[0])), ours: slowestTenth(medians[0]),
		beside: "commit " + firstRelease, peer: slowestTenth(medians[1]), atMost: 0.5,
	}}, nil
}

func slowestTenth(t times) figure {
	if len(t) == 0 {
		return figure{}
	}
	count := (len(t) + 9) / 10
	var sum time.Duration
	for _, d := range slices.Sorted(slices.Values(t))[len(t)-count:] {
		sum += d
	}
	return duration(sum / time.Duration(count))
}
