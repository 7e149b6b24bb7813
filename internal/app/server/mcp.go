package server

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"net/http"
	"slices"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/app/mcp"
	"github.com/cellblock-run/cellblock/internal/app/server/refusal"
	"github.com/cellblock-run/cellblock/internal/app/server/runs"
	"github.com/cellblock-run/cellblock/internal/app/server/tenant"
	"github.com/cellblock-run/cellblock/internal/host/run"
	"github.com/cellblock-run/cellblock/smoke"
)

// mount is one tenant's MCP server. Each has its own sessions, so a session's id
// means nothing under another tenant's token.
type mount struct {
	server  *mcp.Server
	handler http.Handler
	// starting is held from counting the sessions until a new one is among them.
	starting sync.Mutex
	// describing keeps older terms from being described after newer ones.
	describing sync.Mutex
}

func (s *Server) newMount(t *tenant.Tenant) *mount {
	terms := t.Terms()
	server := mcp.New(mcp.Options{
		Profile: terms.Profile, Flows: terms.Flows.Catalog, Limits: terms.Defaults(terms.Profile),
		Packages: func() []string { return t.Terms().Packages.Names() },
		Open: func(ctx context.Context, approve mcp.Approver) (mcp.Realm, error) {
			now := t.Terms()
			handle, _, err := s.open(ctx, t, runs.Spec{Options: run.Options{Profile: now.Profile, Limits: now.Defaults(now.Profile), Approve: approve}})
			if err != nil {
				return nil, s.wordFor(ctx, err)
			}
			return openRealm{s, handle}, nil
		},
		Trace: s.options.Tracer.Tool,
		Hold: func(bytes int64) (func(), error) {
			if !t.Bodies.Take(bytes) {
				return nil, errHeld
			}
			return func() { t.Bodies.Give(bytes) }, nil
		},
		Render: func(ctx context.Context, artifact smoke.Artifact, options smoke.Options) (smoke.Verdict, error) {
			verdict, err := s.render(ctx, t, runs.NewID(), artifact, options)
			return verdict, s.wordFor(ctx, err)
		},
	})
	return &mount{server: server, handler: sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server.Server }, &sdk.StreamableHTTPOptions{
		SessionTimeout: s.settings.runs.Expire, MaxRequestBodyBytes: s.settings.maxBodyBytes,
		// It would refuse a proxy on the same machine. checkOrigin does its job.
		DisableLocalhostProtection: true,
	})}
}

func (s *Server) wordFor(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil {
		return err
	}
	return s.word(err)
}

func (s *Server) serveMCP(x *exchange) error {
	m := s.mountOf(x.tenant)
	body, err := x.readBody()
	if err == nil {
		err = checkMessage(body)
	}
	if err != nil {
		return err
	}
	if x.request.Header.Get("Mcp-Session-Id") == "" {
		if s.draining.Load() {
			return refusal.ErrDraining
		}
		var message struct{ Method string }
		_ = json.Unmarshal(body, &message) // the protocol answers one that is malformed
		if message.Method == "initialize" {
			m.starting.Lock()
			defer m.starting.Unlock()
		}
		if err := m.makeRoom(message.Method, x.tenant.Terms().MaxOpenRuns); err != nil {
			return err
		}
	}
	request := x.request.Clone(x.context())
	request.Body = io.NopCloser(bytes.NewReader(body))
	reply := &mcpReply{exchange: x, batch: bytes.HasPrefix(bytes.TrimSpace(body), []byte("["))}
	m.handler.ServeHTTP(reply, request)
	reply.end()
	return nil
}

// makeRoom holds the sessions, with one that the method would start, to most. The longest idle give way.
func (m *mount) makeRoom(method string, most int64) error {
	for {
		sessions := int64(len(slices.Collect(m.server.Sessions())))
		// Discovery comes before initialize, and leaves no session.
		if sessions < most || method == "server/discover" {
			return nil
		}
		if method != "initialize" || !m.server.EndIdlest(false) {
			return refusal.New(refusal.TooManyRuns, "This tenant has %d MCP sessions open (maxOpenRuns). Close some.", sessions)
		}
	}
}

// openRealm is an MCP session's realm: an open run, under the same rules as any other.
type openRealm struct {
	server *Server
	handle *runs.Handle
}

func (r openRealm) Eval(ctx context.Context, c cell.Cell) (cell.Frame, error) {
	var view runs.View
	c.Limits = r.handle.Limits()
	step, err := r.handle.Feed(ctx, c)
	if err == nil {
		if view, err = step.Await(ctx, nil); ctx.Err() != nil {
			_ = r.handle.Cancel(context.WithoutCancel(ctx))
		}
	}
	if err != nil {
		return cell.Frame{}, r.word(ctx, err)
	}
	return *view.Frame, nil
}

func (r openRealm) word(ctx context.Context, err error) error {
	if refused, ok := errors.AsType[*refusal.Error](err); ok && refused.Code == refusal.NotFound {
		return mcp.ErrRealmGone
	}
	return r.server.wordFor(ctx, err)
}

func (r openRealm) WriteFiles(files iter.Seq2[string, io.Reader]) error {
	ctx := context.Background() // admission bounds its own wait
	return r.word(ctx, refuseFiles(r.handle.WriteFiles(ctx, files)))
}

func (r openRealm) OpenFile(name string) (*io.SectionReader, error) {
	files, err := r.handle.Files(context.Background())
	if err != nil {
		return nil, err
	}
	return files.Open(name)
}

func (r openRealm) Close() error { return r.handle.Close(context.Background()) }
