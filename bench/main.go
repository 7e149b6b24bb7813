// Command bench measures Cellblock beside its peers, and prints one table.
// Run it with make bench, which builds the binaries and installs the peers.
//
// Every figure is a ratio to something measured in the same run, with the two
// sides taking turns, so that a noisy machine slows both alike.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"strings"
)

// A measurement gives one or more rows.
type measurement struct {
	name string
	run  func(*rig) ([]row, error)
}

var measurements = []measurement{
	{"catalog", measureCatalog},
	{"cli", measureCLI},
	{"compute", measureCompute},
	{"data-other", measureOtherData},
	{"data-six", measureData},
	{"file-lines", measureFileLines},
	{"file-sum", measureFileSum},
	{"fork", measureFork},
	{"frame", measureFrames},
	{"idle", measureIdle},
	{"jail-exec", measureJailExec},
	{"jail-memory", measureJailMemory},
	{"jail-process", measureJailProcess},
	{"libraries", measureLibraries},
	{"live-canvas", measureLiveCanvas},
	{"live-chart", measureLiveChart},
	{"live-click", measureLiveClick},
	{"live-typing", measureLiveTyping},
	{"live-delta", measureLiveDelta},
	{"modules", measureModules},
	{"pool", measurePool},
	{"profile-idle", measureProfileIdle},
	{"profile-start", measureProfileStart},
	{"result", measureResults},
	{"resume", measureResume},
	{"scaling", measureScaling},
	{"sdk", measureSDKs},
	{"serve-large-readers", measureSlowReaders},
	{"serve-large-results", measureLargeResults},
	{"serve-open", measureOpenRuns},
	{"serve-runaway", measureRunaway},
	{"serve-soak", measureSoak},
	{"smoke-memory", measureSmokeMemory},
	{"smoke-page", measureSmokePage},
	{"smoke-render", measureSmokeRender},
	{"smoke-slowest", measureSmokeSlowest},
	{"stores", measureStores},
	{"sustained", measureSustained},
}

func main() {
	if len(os.Args) == 2 && os.Args[1] == echoArg {
		serveEcho()
		return
	}
	only := flag.String("only", "", "run only the measurements whose name matches this `regexp`")
	quick := flag.Bool("quick", false, "take a tenth of the samples, to check that everything runs")
	chart := flag.String("chart", "", "also draw the ratios into this SVG `file`")
	flag.Parse()
	if err := run(*only, *quick, *chart); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(only string, quick bool, chart string) error {
	wanted, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	r, err := newRig(ctx, quick)
	if err != nil {
		return err
	}
	defer r.close()

	var rows []row
	var failed []string
	for _, m := range measurements {
		if !wanted.MatchString(m.name) || ctx.Err() != nil {
			continue
		}
		fmt.Fprintln(os.Stderr, "measuring", m.name)
		got, err := m.run(r)
		if err != nil {
			fmt.Fprintf(os.Stderr, "%s failed: %v\n", m.name, err)
			failed = append(failed, m.name)
		}
		rows = append(rows, got...)
	}
	fmt.Printf("%s\n\n%s", r.machine(), table(rows))
	if len(failed) > 0 {
		return fmt.Errorf("could not measure %s", strings.Join(failed, ", "))
	}
	if chart != "" {
		return os.WriteFile(chart, []byte(drawChart(rows)), 0o644)
	}
	return nil
}
