package flow

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/cellblock-run/cellblock/internal/host/flows/redact"
	"github.com/cellblock-run/cellblock/jail"
)

// exitGrace is how long a program has for each step of ending by itself.
const exitGrace = time.Second

// discoverTimeout bounds server/discover, on which a server may stay silent.
const discoverTimeout = 10 * time.Second

// stdioDialer begins with initialize, which every server answers. Older ones exit on
// server/discover, or stay silent, which can't be told from a slow start.
func stdioDialer(ctx context.Context, o MCPOptions, secrets *redact.Secrets, onToolsChanged func()) (mcpDialer, error) {
	env := map[string]string{}
	for _, name := range []string{"PATH", "HOME", "USER", "LOGNAME", "LANG", "TMPDIR"} {
		if value, ok := os.LookupEnv(name); ok && o.Jail == nil {
			env[name] = value
		}
	}
	maps.Copy(env, o.Env)
	p, err := findProgram(o.Argv, env, o.Dir)
	if err == nil && o.Jail != nil {
		err = p.confine(ctx, *o.Jail)
	}
	if err != nil {
		return nil, err
	}
	dial := func(ctx context.Context, version string) (*mcpLink, error) {
		process, err := startMCPProcess(ctx, p)
		if err != nil {
			return nil, err
		}
		// The SDK may not close stdout: a failed write would lose the server's last words.
		messages := io.NopCloser(newMessageLines(process.stdout, &process.stderr, func() { close(process.drained) }))
		transport := &mcp.IOTransport{Reader: messages, Writer: process.stdin, MaxLineLength: maxMessageBytes}
		link := &mcpLink{tap: tap{transport: transport, onToolsChanged: onToolsChanged}, process: process}
		if err := link.connect(ctx, version); err != nil {
			// The SDK has closed its input by now, so an exit may be the effect and not the cause.
			if ctx.Err() != nil {
				err = fmt.Errorf("%w%s", ctx.Err(), process.stderr.suffix(secrets))
			} else if !isServerError(err) {
				err = link.explain(err, secrets)
			}
			if link.close(); process.refused != nil {
				err = fmt.Errorf("%w%s", err, describeRefusals(process.refused()))
			}
			return nil, err
		}
		return link, nil
	}
	return func(ctx context.Context) (*mcpLink, error) {
		link, err := dial(ctx, lastSessionVersion)
		if !isServerError(err) {
			return link, err
		}
		ctx, cancel := context.WithTimeout(ctx, discoverTimeout)
		defer cancel()
		if link, _ = dial(ctx, anyVersion); link == nil {
			return nil, err
		}
		return link, nil
	}, nil
}

// mcpProcess is a server that we started. The SDK's own transport for that
// would leave the server's children running.
type mcpProcess struct {
	stdin  io.WriteCloser
	stdout io.ReadCloser
	stderr stderrTail
	exited chan struct{}
	// drained is closed at the end of stdout.
	drained chan struct{}

	// terminate asks the program to end, and kill ends all that it started too.
	terminate, kill func()
	status          func() string         // once it has exited
	refused         func() []jail.Refusal // nil without a jail
}

func startMCPProcess(ctx context.Context, p *program) (*mcpProcess, error) {
	m := &mcpProcess{exited: make(chan struct{}), drained: make(chan struct{})}
	if p.jail != nil {
		return m, m.serveJailed(ctx, p)
	}
	tree, err := p.start()
	if err != nil {
		return nil, err
	}
	m.stdin, m.stdout = tree.Stdin, tree.Stdout
	m.terminate, m.kill = tree.Terminate, func() { tree.Kill() }
	m.status = func() string { return describeExit(tree.Status()) }
	go func() {
		<-tree.Exited()
		tree.Kill()
		_ = tree.Stderr.SetReadDeadline(time.Now().Add(exitGrace))
	}()
	go func() {
		defer close(m.exited)
		_, _ = io.Copy(&m.stderr, tree.Stderr)
		<-tree.Exited()
		tree.Kill()
		tree.Stderr.Close()
	}()
	return m, nil
}

func (m *mcpProcess) ends() bool {
	select {
	case <-m.exited:
		return true
	case <-time.After(exitGrace):
		return false
	}
}

// exit says how the server ended, or nothing if it still runs.
func (m *mcpProcess) exit() string {
	if !m.ends() {
		return ""
	}
	select {
	case <-m.drained:
	case <-time.After(exitGrace):
	}
	return m.status()
}

// stop follows the protocol's order: end of input, SIGTERM, SIGKILL.
func (m *mcpProcess) stop() {
	defer m.stdout.Close()
	if m.stdin.Close(); m.ends() {
		return
	}
	if m.terminate(); m.ends() {
		return
	}
	m.kill()
	<-m.exited
}
