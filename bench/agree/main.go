// Agree sets the smoke check's verdicts beside those of real Chromium running
// the same kit. It exits 1 on a false failure or a missed fault.
//
//	go run ./bench/agree [-wait 2s] [-only PART] [FILE...]
//
// Run it in the project's folder, after make build. With no file it takes the
// test corpus. Chromium has no sandbox of ours around it: give it only artifacts
// that you trust.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/cellblock-run/cellblock"
	"github.com/cellblock-run/cellblock/smoke"
)

const corpus = "integration/testdata/artifacts"

func main() {
	wait := flag.Duration("wait", 2*time.Second, "how long each artifact runs in Chromium")
	worker := flag.String("worker", "bin/cellworker", "the worker binary")
	only := flag.String("only", "", "run one part: verdicts, drawings, faults or pages")
	seed := flag.Uint64("seed", 1, "picks the mechanical edits")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, *worker, *wait, *only, *seed, flag.Args())
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "agree:", err)
		os.Exit(1)
	}
}

// The ways in which two verdicts compare.
const (
	agree       = "agree"
	undecided   = "undecided"
	falseFailed = "FALSE FAILED"
	missed      = "MISSED"
)

func compare(ours, theirs smoke.Status) string {
	switch {
	case ours == smoke.Failed && theirs != smoke.Failed:
		return falseFailed
	case ours == smoke.OK && theirs != smoke.OK:
		return missed
	case ours == smoke.Inconclusive:
		return undecided
	}
	return agree
}

// label is what the corpus expects of an artifact.
type label struct {
	Status   smoke.Status
	Interact bool
}

func readCorpus() (files []string, labels map[string]label, err error) {
	data, err := os.ReadFile(filepath.Join(corpus, "expected.json"))
	if err != nil {
		return nil, nil, fmt.Errorf("%w; run this in the project's folder", err)
	}
	var expected struct{ Artifacts map[string]label }
	err = json.Unmarshal(data, &expected)
	labels = map[string]label{}
	for name, l := range expected.Artifacts {
		file := filepath.Join(corpus, name)
		files, labels[file] = append(files, file), l
	}
	slices.Sort(files)
	return files, labels, err
}

func run(ctx context.Context, worker string, wait time.Duration, only string, seed uint64, files []string) error {
	sup, err := cellblock.Open(ctx, cellblock.Options{Worker: worker, Stderr: os.Stderr})
	if err != nil {
		return err
	}
	defer sup.Close()
	// Without a kit, every verdict would be inconclusive and nothing would disagree.
	if _, err := smoke.Versions(ctx, sup, smoke.Options{}); err != nil {
		return err
	}
	chromium, err := openBrowser(ctx)
	if err != nil {
		return err
	}
	defer chromium.close()

	parts := []struct {
		name string
		run  func() error
	}{
		{"verdicts", func() error { return compareVerdicts(ctx, sup, chromium, wait, files) }},
		{"drawings", func() error { return compareDrawings(ctx, sup, chromium) }},
		{"faults", func() error { return compareFaults(ctx, sup, chromium, seed) }},
		{"pages", func() error { return comparePages(ctx, sup, chromium, wait, files) }},
	}
	if len(files) > 0 {
		only = cmp.Or(only, "verdicts")
	}
	var results []error
	for _, part := range parts {
		if only == "" || only == part.name {
			results = append(results, part.run())
		}
	}
	if len(results) == 0 {
		return fmt.Errorf("-only %s: there is no such part", only)
	}
	return errors.Join(results...)
}

// compareVerdicts sets the two statuses of each file side by side.
func compareVerdicts(ctx context.Context, sup *cellblock.Supervisor, chromium *browser, wait time.Duration, files []string) error {
	all, labels, err := readCorpus()
	if err != nil {
		return err
	}
	if len(files) == 0 {
		files = all
	}
	const row = "%-26s %-13s %-13s %s\n"
	fmt.Printf(row, "artifact", "smoke", chromium.version, "")
	counts := map[string]int{}
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		artifact, label := smoke.Artifact{Name: file, Source: string(source)}, labels[file]
		ours, err := smoke.Check(ctx, sup, artifact, smoke.Options{Interact: label.Interact, Time: time.Minute})
		if err != nil {
			return err
		}
		theirs, err := chromium.judge(artifact, wait, label.Interact)
		if err != nil {
			return fmt.Errorf("%s in Chromium: %w", file, err)
		}
		result := compare(ours.Status, theirs.Status)
		if result == undecided && label.Status == smoke.Failed {
			result = missed // a planted fault must be found
		}
		counts[result]++
		fmt.Printf(row, filepath.Base(file), ours.Status, theirs.Status, result)
		if result != agree {
			printMessage("smoke", ours)
			printMessage("Chromium", theirs)
		}
	}
	fmt.Printf("\n%d artifacts: %d agree, %d inconclusive, %d false failures, %d missed faults\n",
		len(files), counts[agree], counts[undecided], counts[falseFailed], counts[missed])
	if wrong := counts[falseFailed] + counts[missed]; wrong > 0 {
		return fmt.Errorf("%d verdicts are wrong", wrong)
	}
	return nil
}

func printMessage(who string, v smoke.Verdict) {
	if first, _, _ := strings.Cut(v.Message, "\n"); first != "" {
		fmt.Printf("    %s: %.160s\n", who, first)
	}
}
