package server

import (
	"net/http"
	"runtime/debug"
	"strings"
	"time"

	"github.com/cellblock-run/cellblock/internal/app/server/refusal"
	"github.com/cellblock-run/cellblock/internal/app/server/tenant"
)

type route struct {
	method, path string
	// public routes need no credentials.
	public bool
	handle func(*Server, *exchange) error
}

func routes() []route {
	return append(jailRoutes(), []route{
		{"POST", "/v1/run", false, (*Server).runOnce},
		{"POST", "/v1/smoke", false, (*Server).smokeOnce},
		{"POST", "/v1/eval", false, (*Server).evalOnce},
		{"POST", "/v1/policy", false, (*Server).policyOnce},
		{"POST", "/v1/runs", false, (*Server).openRun},
		{"GET", "/v1/runs", false, (*Server).listRuns},
		{"GET", "/v1/runs/{id}", false, onAnyRun("show", showRun)},
		{"DELETE", "/v1/runs/{id}", false, (*Server).closeRun},
		{"GET", "/v1/runs/{id}/frames", false, onAnyRun("frames", showRecord)},
		{"POST", "/v1/runs/{id}/cells", false, onRun(feedRun)},
		{"POST", "/v1/runs/{id}/results", false, onRun(answerRun)},
		{"POST", "/v1/runs/{id}/approval", false, onRun(decideRun)},
		{"POST", "/v1/runs/{id}/wait", false, onRun(waitForRun)},
		{"POST", "/v1/runs/{id}/cancel", false, onAnyRun("cancel", cancelFrame)},
		{"POST", "/v1/runs/{id}/fork", false, (*Server).forkRun},
		{"GET", "/v1/runs/{id}/files", false, onRun(listFiles)},
		{"GET", "/v1/runs/{id}/files/{path...}", false, onRun(getFile)},
		{"PUT", "/v1/runs/{id}/files/{path...}", false, onRun(putFile)},
		{"GET", "/v1/approvals", false, (*Server).listApprovals},
		{"GET", "/v1/declarations", false, (*Server).showDeclarations},
		{"POST", "/v1/declarations", false, (*Server).declareFlows},
		{"POST", "/mcp", false, (*Server).serveMCP},
		{"DELETE", "/mcp", false, (*Server).serveMCP},
		{"GET", "/healthz", true, (*Server).showHealth},
		{"GET", "/metrics", true, (*Server).showMetrics},
		{"GET", "/openapi.json", true, (*Server).showOpenAPI},
	}...)
}

// handler gives unknown paths and methods the same error shape as the rest.
func (s *Server) handler() http.Handler {
	mux := http.NewServeMux()
	methods := map[string][]string{}
	for _, r := range routes() {
		mux.Handle(r.method+" "+r.path, s.serve(r))
		methods[r.path] = append(methods[r.path], r.method)
	}
	for path, allowed := range methods {
		mux.Handle(path, s.serve(route{"*", path, true, func(_ *Server, x *exchange) error {
			x.Header().Set("Allow", strings.Join(allowed, ", "))
			return refusal.New(refusal.MethodNotAllowed, "%s takes %s.", path, strings.Join(allowed, " or "))
		}}))
	}
	mux.Handle("/", s.serve(route{"*", "*", true, func(*Server, *exchange) error {
		return refusal.New(refusal.NotFound, "There is no such route. /openapi.json lists them.")
	}}))
	return mux
}

func (s *Server) serve(r route) http.HandlerFunc {
	name := r.method + " " + r.path
	return func(w http.ResponseWriter, request *http.Request) {
		began := time.Now()
		x := s.newExchange(w, request)
		defer s.trace(r, x)()
		if err := s.attempt(r, x); err != nil {
			x.refuse(s.explain(x, err))
		}
		x.finish()

		s.metrics.Request(name, x.status, string(x.code), time.Since(began))
		log := &s.log
		if x.tenant != nil {
			log = &x.tenant.Log
		}
		event := log.Debug()
		if x.code != "" {
			event = log.Info().Str("code", string(x.code))
		}
		if x.run != "" {
			event = event.Str("run", x.run)
		}
		event.Str("route", name).Int("status", x.status).Dur("ms", time.Since(began)).Msg("request")
	}
}

// trace gives a span only to a tenant's request, so that strangers and probes can't fill the collector.
func (s *Server) trace(r route, x *exchange) (end func()) {
	if x.tenant == nil || r.public {
		return func() {}
	}
	request, ended := s.options.Tracer.Request(x.request, r.method, r.path, x.tenant.Name)
	x.request = request
	return func() { ended(x.status, string(x.code), x.run) }
}

func (s *Server) attempt(r route, x *exchange) (err error) {
	defer func() {
		// The panic's value may hold a request's data, and its stack does not.
		if recover() != nil {
			s.log.Error().Bytes("stack", debug.Stack()).Msg("a handler panicked")
			err = refusal.New(refusal.Internal, "The service failed. This is a bug in Cellblock, and its log has the place.")
		}
	}()
	if isForwarded(x.request) {
		if _, ok := s.vouched(x.request); !ok {
			return x.misdirected()
		}
	}
	if r.path == "/mcp" {
		if err := checkOrigin(x.request, s.settings.allowedOrigins); err != nil {
			x.Header().Set("Connection", "close")
			return err
		}
	}
	if x.tenant == nil && !r.public {
		// Otherwise net/http would wait for the stranger's body before it answered.
		x.Header().Set("Connection", "close")
		x.Header().Set("WWW-Authenticate", `Bearer realm="cellblock"`)
		return refusal.New(refusal.Unauthorized, "Send a tenant's token as Authorization: Bearer TOKEN, or connect to the unix socket as a tenant's user.")
	}
	if !r.public {
		if !x.tenant.Requests.Take(1) {
			x.Header().Set("Connection", "close")
			return refusal.New(refusal.TooManyRequests, "This tenant's requests under way hold its whole part of the connections (maxConnections).")
		}
		defer x.tenant.Requests.Give(1)
	}
	return s.dispatch(r, x)
}

// identify goes by the token if there is one, so that a wrong token is never
// quietly taken for the peer's own tenant.
func (s *Server) identify(request *http.Request) *tenant.Tenant {
	if header := request.Header.Get("Authorization"); header != "" {
		scheme, token, _ := strings.Cut(header, " ")
		if !strings.EqualFold(scheme, "Bearer") {
			return nil
		}
		return s.tenants.ByToken(strings.TrimSpace(token))
	}
	if isForwarded(request) {
		return s.vouchedTenant(request)
	}
	if uid, ok := request.Context().Value(peerKey{}).(peer); ok {
		return s.tenants.ByUID(uint32(uid))
	}
	return nil
}
