package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/cellblock-run/cellblock"
	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/app/report"
	"github.com/cellblock-run/cellblock/internal/shared/textfile"
	"github.com/cellblock-run/cellblock/internal/wire"
	"github.com/cellblock-run/cellblock/live"
)

// preview is one use of the command.
type preview struct {
	*app
	listen, props string
	component     live.Options
	realm         realmFlags // for its limits and flows
	printing      sync.Mutex
}

func newPreviewCommand(a *app) *cobra.Command {
	p := &preview{app: a}
	cmd := &cobra.Command{
		Use:   "preview FILE",
		Short: "Show a React component or an HTML page live in the browser, with its code in a worker",
		Long: `Serve a page on loopback that shows the component in FILE, and reload it when FILE changes.

The page's URL is the first line of stdout. Each event that the component emits
follows as a line of JSON. Its logs, and what it was refused, go to stderr.`,
		Example: "  supervisor preview examples/live/dashboard.tsx",
		Args:    cobra.ExactArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return p.serve(cmd.Context(), args[0]) },
	}
	flags, budgets := cmd.Flags(), &p.component.Budgets
	flags.StringVar(&p.listen, "listen", "127.0.0.1:0", "loopback `address` to serve on; port 0 is any free one")
	flags.StringVar(&p.props, "props", "", "JSON `file` with the component's props")
	flags.StringArrayVar(&p.component.ImageOrigins, "image-origin", nil, "`origin` that images may come from (repeatable)")
	flags.BoolVar(&p.component.AllowFocus, "allow-focus", true, "let the component move the focus while it has it; --allow-focus=false forbids that")
	flags.Float64Var(&budgets.CPUShare, "cpu-share", 0.5, "`share` of one core over any --cpu-window")
	flags.Var(durationFlag(&budgets.Boot, "20s"), "boot-time", "time to compile, load and first render")
	flags.Var(durationFlag(&budgets.Entry, "5s"), "entry-time", "time for one event, timer or reply, with its render")
	flags.Var(durationFlag(&budgets.Window, "20s"), "cpu-window", "the span over which --cpu-share is taken")
	addLimitFlags(flags, &p.realm.limits, cell.DefaultLimits(), "memory", "call-time")
	p.realm.host.add(flags)
	return cmd
}

func (p *preview) serve(ctx context.Context, path string) error {
	if err := p.read(path); err != nil {
		return err
	}
	listener, err := p.bind()
	if err != nil {
		return err
	}
	defer listener.Close()
	return p.realm.open(ctx, p.app, func(sup *cellblock.Supervisor, run cellblock.RunOptions) error {
		handler, err := live.NewHandler(ctx, sup, p.handlerOptions(run))
		if err != nil {
			return err
		}
		defer handler.Close()

		if _, err := fmt.Fprintf(p.stdout, "http://%s/?token=%s\n", listener.Addr(), handler.Token()); err != nil {
			return err
		}
		p.note("Open that URL in a browser. Ctrl-C stops the preview.")
		server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}
		defer server.Close()
		failed := make(chan error, 1)
		go func() { failed <- server.Serve(listener) }()
		return p.follow(ctx, path, handler, failed)
	})
}

// read loads what the command line names, before anything is started.
func (p *preview) read(path string) (err error) {
	if p.component.Budgets.CPUShare == 0 {
		return errors.New("invalid CPU share: got 0, want above 0 and at most 1")
	}
	p.component.Name = filepath.Base(path)
	if p.component.Source, err = textfile.Read(path, cell.MaxSourceBytes); err != nil || p.props == "" {
		return err
	}
	text, err := textfile.Read(p.props, wire.MaxLiveMessage)
	if err != nil {
		return err
	}
	if err := json.Unmarshal([]byte(text), new(map[string]any)); err != nil {
		return fmt.Errorf("--props %s: want a JSON object: %w", p.props, err)
	}
	p.component.Props = json.RawMessage(text)
	return nil
}

func (p *preview) bind() (net.Listener, error) {
	host, _, err := net.SplitHostPort(p.listen)
	if err != nil || host != "localhost" && !net.ParseIP(host).IsLoopback() {
		return nil, fmt.Errorf("--listen %q: want a loopback address and a port, such as 127.0.0.1:8080", p.listen)
	}
	return net.Listen("tcp", p.listen)
}

func (p *preview) handlerOptions(run cellblock.RunOptions) live.HandlerOptions {
	c := p.component
	c.Flows = run.Flows
	c.Budgets.Call, c.Budgets.MemoryBytes = run.Limits.Call, run.Limits.MemoryBytes
	c.OnLog = func(_ *live.Component, log live.Log) { p.note(log.Level + ": " + log.Text) }
	c.OnViolation = func(_ *live.Component, what string) { p.note("refused: " + what) }
	c.OnEmit = func(_ *live.Component, event live.Emitted) {
		p.printing.Lock()
		defer p.printing.Unlock()
		_ = report.New(p.stdout, report.JSON, "").Write(report.Item{JSON: event}) // the page matters more than the copy
	}
	return live.HandlerOptions{Component: c, OnStop: func(_ *http.Request, why error) {
		if stopped, ok := errors.AsType[*live.Stopped](why); !ok || stopped.Outcome.Reason != cell.KilledCancelled {
			p.note("stopped: " + why.Error())
		}
	}}
}

func (p *preview) note(text string) {
	p.printing.Lock()
	defer p.printing.Unlock()
	fmt.Fprintln(p.stderr, report.Plain(text))
}

// follow reloads the pages when the file changes. Reading it again and again sees
// every way of saving, on every file system, which watching an inode does not.
func (p *preview) follow(ctx context.Context, path string, handler *live.Handler, failed <-chan error) error {
	type reading struct{ source, problem string }
	shown := reading{source: p.component.Source}
	last := shown
	tick := time.Tick(100 * time.Millisecond)
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		tick = nil // a pipe can be read only once
	}
	for {
		select {
		case <-ctx.Done():
			return nil
		case err := <-failed:
			return err
		case <-tick:
		}
		var now reading
		var err error
		if now.source, err = textfile.Read(path, cell.MaxSourceBytes); err != nil {
			now.problem = err.Error()
		}
		// Only what two readings agree on is taken, so that half a save is not.
		settled := now == last && now != shown
		if last = now; !settled {
			continue
		}
		if shown = now; err == nil {
			err = handler.Reload(now.source)
		}
		if err != nil {
			p.note("not reloaded: " + err.Error())
		} else {
			p.note("reloaded " + path)
		}
	}
}
