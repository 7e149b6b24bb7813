package main

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/cellblock-run/cellblock"
	"github.com/cellblock-run/cellblock/internal/testing/planted"
	"github.com/cellblock-run/cellblock/smoke"
)

// mountWait is enough for artifacts that do nothing until they are used.
const mountWait = 200 * time.Millisecond

// tally counts what one side made of a set of artifacts.
type tally struct{ failed, findings int }

func (t *tally) add(v smoke.Verdict) {
	if v.Status == smoke.Failed {
		t.failed++
	} else if len(v.Findings) > 0 {
		t.findings++
	}
}

// compareFaults has both sides use sound artifacts, the same with model-written faults, and the same with mechanical ones.
func compareFaults(ctx context.Context, sup *cellblock.Supervisor, chromium *browser, seed uint64) error {
	sound, faulty, err := planted.Read(planted.Dir)
	if err != nil {
		return err
	}
	const row = "%-22s %-15s %-15s %s\n"
	fmt.Printf("\n"+row, "artifact", "smoke", chromium.version, "fault")
	wrong, summary := 0, ""
	for _, set := range []struct {
		name  string
		cases []planted.Case
	}{{"sound artifacts", sound}, {"model-written faults", faulty}, {"mechanical edits", mutants(sound, 3, seed)}} {
		var ours, theirs tally
		for _, c := range set.cases {
			our, err := smoke.Check(ctx, sup, c.Artifact, smoke.Options{Interact: true, Time: time.Minute})
			if err != nil {
				return err
			}
			their, err := chromium.judge(c.Artifact, mountWait, true)
			if err != nil {
				return fmt.Errorf("%s in Chromium: %w", c.Name, err)
			}
			ours.add(our)
			theirs.add(their)
			fmt.Printf(row, c.Name, planted.Shown(our), planted.Shown(their), c.Fault)
			if our.Status != their.Status {
				printMessage("smoke", our)
				printMessage("Chromium", their)
			}
			if planted.Shown(our) != cmp.Or(c.Shows, planted.Shown(our)) || their.Status == smoke.Failed && our.Status != smoke.Failed {
				wrong++
				fmt.Println("    WRONG")
			}
		}
		summary += fmt.Sprintf("%d %s: smoke failed %d and had findings on %d more; Chromium %d and %d\n",
			len(set.cases), set.name, ours.failed, ours.findings, theirs.failed, theirs.findings)
	}
	if fmt.Print("\n", summary); wrong > 0 {
		return fmt.Errorf("%d verdicts are not as labelled, or miss what Chromium threw", wrong)
	}
	return nil
}
