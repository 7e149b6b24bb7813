// Package mcp offers Cellblock to a model as MCP tools. It knows
// neither the transport nor where workers come from.
package mcp

import (
	"context"
	"errors"
	"io"
	"iter"
	"net/http"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/shared/version"
	"github.com/cellblock-run/cellblock/smoke"
)

// Realm is a run, such as a *cellblock.Run.
type Realm interface {
	Eval(context.Context, cell.Cell) (cell.Frame, error)
	WriteFiles(iter.Seq2[string, io.Reader]) error
	OpenFile(name string) (*io.SectionReader, error)
	Close() error
}

// Approver decides a call that needs approval.
type Approver = func(context.Context, cell.Call) (cell.Approval, error)

// ErrRealmGone is a Realm's way to say that it has ended, and another is needed.
var ErrRealmGone = errors.New("the realm was closed, as one is that goes unused for long, so the cell did not run and all names are gone; the next call starts a new one")

// Options configures a Server.
type Options struct {
	// Profile, Flows, Limits, Clock and Random describe the realms that Open makes.
	Profile       cell.Profile
	Flows         cell.Catalog
	Limits        cell.Limits
	Clock, Random bool
	// Packages, if set, names those that the host has added to the built-in ones.
	Packages func() []string
	// Announces has clients told of each Describe. The transport must be able to send unasked.
	Announces bool
	// Open starts a session's realm, which must outlive ctx, and gets its approvals from approve.
	Open   func(ctx context.Context, approve Approver) (Realm, error)
	Render func(context.Context, smoke.Artifact, smoke.Options) (smoke.Verdict, error)
	// Hold, if set, is asked for the memory of each tool call. Over HTTP a call
	// outlives a client that goes away, so no bound on requests covers it.
	Hold func(bytes int64) (release func(), err error)
	// Trace, if set, begins the span of a tool call that came over HTTP.
	Trace func(ctx context.Context, tool string, header http.Header, meta map[string]any) (_ context.Context, end func(failed bool))
}

// Server gives each MCP session a realm of its own.
type Server struct {
	*mcp.Server
	options Options
	// life ends the calls under way, which would otherwise keep their sessions open.
	life     context.Context
	end      context.CancelFunc
	watchers sync.WaitGroup

	mu       sync.Mutex
	sessions map[*mcp.ServerSession]*session
}

// New starts nothing.
func New(options Options) *Server {
	s := &Server{options: options, sessions: map[*mcp.ServerSession]*session{}}
	s.life, s.end = context.WithCancel(context.Background())
	s.Server = mcp.NewServer(&mcp.Implementation{Name: "cellblock", Version: version.Release}, &mcp.ServerOptions{
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{ListChanged: options.Announces}},
	})
	s.AddReceivingMiddleware(s.noteUse)
	s.Describe(options.Profile, options.Flows, options.Limits)
	s.AddTool(renderTool(), s.handler(s.render))
	return s
}

// Describe changes what the tools tell clients of the realms' profile, flows and limits.
func (s *Server) Describe(profile cell.Profile, flows cell.Catalog, limits cell.Limits) {
	options := s.options
	options.Profile, options.Flows, options.Limits = profile, flows, limits
	s.AddTool(executeTool(options), s.handler(s.execute))
	s.AddTool(searchTool(), s.handler(searcher(profile, flows)))
}

// handler turns an error into a result, so that the model sees it and can act.
func (s *Server) handler(tool mcp.ToolHandler) mcp.ToolHandler {
	return func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(s.life, cancel)()
		end := func(bool) {}
		if s.options.Trace != nil && request.Extra != nil {
			ctx, end = s.options.Trace(ctx, request.Params.Name, request.Extra.Header, request.Params.Meta)
		}
		result, err := s.call(ctx, tool, request)
		if err != nil {
			result = new(mcp.CallToolResult)
			result.SetError(err)
		}
		end(result.IsError)
		return result, nil
	}
}

// callBytes is what a tool call weighs besides its arguments.
const callBytes = 32 << 10

func (s *Server) call(ctx context.Context, tool mcp.ToolHandler, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	if s.options.Hold != nil {
		release, err := s.options.Hold(callBytes + int64(len(request.Params.Arguments)))
		if err != nil {
			return nil, err
		}
		defer release()
	}
	defer reportProgress(ctx, request)()
	return tool(ctx, request)
}

// Close ends every session and its realm.
func (s *Server) Close() {
	s.end()
	for session := range s.Sessions() {
		session.Close()
	}
	s.watchers.Wait()
}
