package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cellblock-run/cellblock"
	"github.com/cellblock-run/cellblock/internal/app/report"
	"github.com/cellblock-run/cellblock/internal/app/report/htmlreport"
	"github.com/cellblock-run/cellblock/internal/host"
	"github.com/cellblock-run/cellblock/internal/host/cache/assets"
	"github.com/cellblock-run/cellblock/smoke"
)

// smokeOutput sends each verdict to stdout and the report, and keeps the progress bar and the summary.
type smokeOutput struct {
	*smokeCommand
	verdicts    *report.Writer
	pageFile    *os.File
	pageWriter  *htmlreport.Writer
	libraries   map[string]string
	start       time.Time
	done, total int
	findings    int
	bar         bool

	mu      sync.Mutex
	sources []string // of the artifacts whose verdicts are to come
}

func (s *smokeCommand) openOutput(ctx context.Context, sup *cellblock.Supervisor, paths []string) (*smokeOutput, error) {
	o := &smokeOutput{
		smokeCommand: s, verdicts: report.New(s.stdout, s.format, "smoke"), libraries: map[string]string{},
		total: len(paths), bar: isTerminal(s.stderr) && len(paths) > 1,
	}
	if s.page != "" {
		var err error
		if o.pageFile, err = os.Create(s.page); err != nil {
			return nil, fmt.Errorf("--report: %w", err)
		}
		kitDir, _ := (*host.Supervisor)(sup).Workers().Dir(ctx, assets.Kit) // each verdict says why there is no kit
		if o.pageWriter, err = htmlreport.New(o.pageFile, kitDir); err != nil {
			return nil, errors.Join(fmt.Errorf("--report: %w", err), o.pageFile.Close())
		}
	}
	o.start = time.Now()
	return o, nil
}

// expect keeps an artifact's source for the report. Verdicts come in the same order, on another goroutine.
func (o *smokeOutput) expect(source string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.pageWriter != nil {
		o.sources = append(o.sources, source)
	}
}

func (o *smokeOutput) nextSource() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	source := o.sources[0]
	o.sources = slices.Delete(o.sources, 0, 1)
	return source
}

func (o *smokeOutput) write(v smoke.Verdict) error {
	item := report.Item{
		Level: report.Pass, Label: string(v.Status), File: v.File, Line: v.Line, Name: string(v.Phase), Message: v.Message,
		Detail: v.ComponentStack, Warnings: v.Warnings, Elapsed: time.Duration(v.Ms) * time.Millisecond, JSON: v,
	}
	for _, f := range v.Findings {
		fatal := slices.Contains(o.options.FailOn, f.Kind)
		item.Findings = append(item.Findings, report.Finding{Kind: string(f.Kind), Message: f.Message, Line: f.Line, Fatal: fatal})
	}
	o.findings += len(v.Findings)
	switch {
	case v.Status == smoke.Failed, v.Status == smoke.Inconclusive && o.strict:
		item.Level = report.Error
	case v.Status == smoke.Inconclusive:
		item.Level = report.Skipped
	}
	if o.pageWriter != nil {
		if err := o.pageWriter.Write(item, o.nextSource(), v.Preview); err != nil {
			return fmt.Errorf("--report: %w", err)
		}
	}
	maps.Copy(o.libraries, v.Libraries)
	o.done++
	o.clearBar()
	defer o.drawBar()
	item.Detail = strings.TrimSpace(item.Detail + "\n" + v.Markup)
	return o.verdicts.Write(item)
}

func (o *smokeOutput) drawBar() {
	const width = 30
	if o.bar {
		filled := width * o.done / o.total
		fmt.Fprintf(o.stderr, "[%s%s] %d/%d", strings.Repeat("#", filled), strings.Repeat("-", width-filled), o.done, o.total)
	}
}

func (o *smokeOutput) clearBar() {
	if o.bar {
		fmt.Fprint(o.stderr, "\r\x1b[K")
	}
}

// close ends each output, even after an interruption, and gives the summary.
func (o *smokeOutput) close() error {
	o.clearBar()
	err := o.verdicts.Close()
	if o.pageWriter != nil {
		err = errors.Join(err, o.pageWriter.Close(), o.pageFile.Close())
	}
	if o.done == 0 {
		return err
	}
	// In the formats for machines, stdout holds nothing else.
	to := o.stderr
	if cmp.Or(o.format, report.Text) == report.Text {
		to = o.stdout
	}
	summary := o.verdicts.Summary()
	if o.findings == 1 {
		summary += ", with 1 finding,"
	} else if o.findings > 1 {
		summary += fmt.Sprintf(", with %d findings,", o.findings)
	}
	fmt.Fprintf(to, "\n%s in %.1f s\n", summary, time.Since(o.start).Seconds())
	var used []string
	for _, name := range slices.Sorted(maps.Keys(o.libraries)) {
		used = append(used, name+" "+o.libraries[name])
	}
	if len(used) > 0 {
		fmt.Fprintln(to, "rendered with", report.Line(strings.Join(used, ", ")))
	}
	return err
}
