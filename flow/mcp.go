package flow

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/flows/redact"
	"github.com/cellblock-run/cellblock/jail"
)

// MCPOptions describes a Model Context Protocol server. Set Argv or URL.
type MCPOptions struct {
	// Name is the prefix of the server's flows, which are named Name.tool.
	Name string

	// Argv is a program that speaks MCP on stdio, as in [CommandOptions].
	Argv []string
	// Env is its environment. Of the host's it inherits only PATH, HOME, USER,
	// LOGNAME, LANG and TMPDIR, which launchers such as npx need.
	Env map[string]string
	// Dir is its working directory. Default: the host's.
	Dir string
	// Jail, if set, confines it as in [CommandOptions], anew at each start. It then inherits no variable.
	Jail *jail.Policy

	// URL is an HTTP endpoint. Plain http is allowed only on loopback.
	URL string
	// SSE says that it speaks the older HTTP+SSE transport. Default: streamable
	// HTTP, and HTTP+SSE if the server refuses that.
	SSE bool
	// Headers go with every request to the URL's origin, and to no other.
	Headers map[string]string

	// Secrets of 4 bytes or more become "[redacted]" in descriptions, results and
	// errors. So do the values in Headers and Env whose names suggest a credential.
	Secrets []string

	// Rules choose the tools that become flows, and mark them.
	Rules Rules
	// OnChange is called, one call at a time, after [MCPServer.Flows] has changed.
	// It must not call Close.
	OnChange func()
}

// MCPServer is a connection to a server, safe for concurrent use.
type MCPServer struct {
	name    string
	secrets *redact.Secrets
	rules   Rules
	dial    mcpDialer
	tools   atomic.Pointer[mcpTools]
	refresh *mcpRefresh

	life       context.Context // ends at Close
	close      context.CancelFunc
	link       chan *mcpLink // holds the one link, which may be nil; taking it is the lock
	background sync.WaitGroup
}

// MCP connects to a server and lists its tools; ctx bounds only that. If the
// connection is lost, the calls in flight fail and the next one makes a new one.
//
// A call gives the tool's structured content if it has any, else its text if
// that is all, else the list of content blocks. An isError result is flow_failed.
func MCP(ctx context.Context, o MCPOptions) (*MCPServer, error) {
	s := &MCPServer{
		name:    o.Name,
		secrets: redact.New(slices.Concat(o.Secrets, redact.Named(o.Headers), redact.Named(o.Env))...),
		rules:   o.Rules,
		refresh: newMCPRefresh(),
		link:    make(chan *mcpLink, 1),
	}
	s.life, s.close = context.WithCancel(context.Background())
	s.link <- nil
	var err error
	switch {
	case o.Name == "":
		err = errors.New("it needs a name")
	case (len(o.Argv) == 0) == (o.URL == ""):
		err = errors.New("it needs either a command or a url")
	case o.URL != "" && o.Jail != nil:
		err = errors.New("it has a url, so there is no program for its jail to confine")
	case o.URL == "":
		s.dial, err = stdioDialer(ctx, o, s.secrets, s.refresh.request)
	default:
		s.dial, err = httpDialer(o, s.refresh.request)
	}
	if err == nil {
		_, err = s.loadTools(ctx)
	}
	if err == nil {
		err = s.rules.check(s.name, s.tools.Load().names)
	}
	if err != nil {
		s.Close()
		return nil, s.secrets.Error(fmt.Errorf("MCP server %q: %w", o.Name, err))
	}
	s.background.Go(func() {
		s.refresh.serve(s.life, func(ctx context.Context) error {
			changed, err := s.loadTools(ctx)
			if changed && o.OnChange != nil {
				o.OnChange()
			}
			return err
		})
	})
	return s, nil
}

// Flows returns a flow for each tool that the server has now and the rules let in.
// To have a run follow changes, give each cell the latest as its Flows.
//
// A flow whose tool has since been removed, come to need approval or ceased to be
// idempotent fails with capability_refused.
func (s *MCPServer) Flows() cell.Catalog { return maps.Clone(s.tools.Load().flows) }

// Close fails the calls in flight and ends the connection, and with it a server
// that was started for it. It may be called more than once.
func (s *MCPServer) Close() error {
	s.close()
	if link := <-s.link; link != nil {
		link.close()
	}
	s.link <- nil
	s.background.Wait()
	return nil
}

// use has send make one request on a live link, and returns the raw JSON of its
// result. A request that a lost link kept from being carried out goes again on a new one.
func (s *MCPServer) use(ctx context.Context, send func(context.Context, *mcpLink, *exchange) error) (json.RawMessage, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.life, cancel)()
	for first := true; ; first = false {
		link, err := s.connected(ctx)
		if err != nil {
			return nil, err
		}
		x := new(exchange)
		err = send(context.WithValue(ctx, exchangeKey{}, x), link, x)
		result := link.tap.take(x)
		if err == nil {
			return result, nil
		}
		err = cmp.Or(ctx.Err(), link.explain(err, s.secrets))
		if !first || ctx.Err() != nil || x.delivered.Load() || !link.tap.lost.Load() {
			return nil, err
		}
	}
}

func (s *MCPServer) connected(ctx context.Context) (link *mcpLink, err error) {
	select {
	case link = <-s.link:
		defer func() { s.link <- link }()
	case <-ctx.Done():
		return nil, cmp.Or(s.closed(), ctx.Err())
	}
	if err := s.closed(); err != nil || link != nil && !link.tap.lost.Load() {
		return link, err
	}
	switch {
	case link == nil:
	case link.process != nil:
		link.close()
	default:
		// Over HTTP this waits for the other requests in flight, each of which gets its own answer.
		s.background.Go(link.close)
	}
	return s.dial(ctx)
}

func (s *MCPServer) closed() error {
	if s.life.Err() != nil {
		return errors.New("the connection was closed by the host")
	}
	return nil
}
