package flow

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"mime"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/cellblock-run/cellblock/internal/host/flows/traceparent"
)

func httpDialer(o MCPOptions, onToolsChanged func()) (mcpDialer, error) {
	endpoint, err := url.Parse(o.URL)
	switch {
	case err != nil:
		return nil, fmt.Errorf("its url is malformed: %w", errors.Unwrap(err))
	case defaultPorts[endpoint.Scheme] == 0 || endpoint.Host == "":
		return nil, errors.New("its url must start with https:// and a host")
	case endpoint.User != nil:
		return nil, errors.New("its url may not hold credentials; put them in headers")
	case endpoint.Scheme == "http" && !isLoopback(endpoint.Hostname()):
		return nil, fmt.Errorf("plain http is allowed only on loopback, not to %s; use https", endpoint.Hostname())
	}
	target := &mcpEndpoint{endpoint, maps.Clone(o.Headers), onToolsChanged}
	return func(ctx context.Context) (*mcpLink, error) {
		link, status, err := target.dial(ctx, o.SSE)
		// By these the specification knows a server that has only the older transport.
		if err != nil && !o.SSE && (status == http.StatusBadRequest || status == http.StatusNotFound || status == http.StatusMethodNotAllowed) {
			ctx, cancel := context.WithTimeout(ctx, discoverTimeout)
			defer cancel()
			if link, _, _ = target.dial(ctx, true); link != nil {
				return link, nil
			}
		}
		return link, err
	}, nil
}

// mcpEndpoint is a server on HTTP.
type mcpEndpoint struct {
	url            *url.URL
	headers        map[string]string
	onToolsChanged func()
}

// dial gives, with an error, the status of the server's last response.
func (e *mcpEndpoint) dial(ctx context.Context, sse bool) (_ *mcpLink, status int32, err error) {
	base := &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, IdleConnTimeout: 90 * time.Second}
	life, end := context.WithCancel(context.Background())
	var listening sync.WaitGroup
	link := &mcpLink{tap: tap{onToolsChanged: e.onToolsChanged}, release: func() {
		end()
		listening.Wait()
		base.CloseIdleConnections()
	}}
	trips := &mcpRoundTripper{base: base, endpoint: e, tap: &link.tap}
	client, version := &http.Client{Transport: trips}, anyVersion
	link.tap.transport = &mcp.StreamableClientTransport{
		Endpoint: e.url.String(), HTTPClient: client, DisableStandaloneSSE: true, MaxEventSize: maxMessageBytes,
	}
	if sse {
		version = lastSessionVersion
		link.tap.transport = &sseTransport{mcp.SSEClientTransport{Endpoint: e.url.String(), HTTPClient: client, MaxEventSize: maxMessageBytes}, life}
	}
	defer context.AfterFunc(ctx, end)()
	if err := link.connect(ctx, version); err != nil {
		link.close()
		return nil, trips.status.Load(), cmp.Or(ctx.Err(), err)
	}
	if !sse {
		listening.Go(func() { (&mcpListener{link, client, e.url.String()}).listen(life) })
	}
	return link, 0, nil
}

// sseTransport gives its stream the life of the link. The SDK gives it that of the handshake.
type sseTransport struct {
	mcp.SSEClientTransport
	life context.Context
}

func (t *sseTransport) Connect(context.Context) (mcp.Connection, error) {
	connection, err := t.SSEClientTransport.Connect(t.life)
	if err != nil {
		return nil, fmt.Errorf("over HTTP+SSE: %w", err)
	}
	return connection, nil
}

func isLoopback(host string) bool {
	addr, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && addr.IsLoopback()
}

const (
	versionHeader = "Mcp-Protocol-Version"
	sessionHeader = "Mcp-Session-Id"
)

// mcpRoundTripper adds the configured headers, keeps them on their origin, caps
// bodies, and notices when the session has ended.
type mcpRoundTripper struct {
	base     http.RoundTripper
	endpoint *mcpEndpoint
	tap      *tap
	status   atomic.Int32 // of the last response
}

func (t *mcpRoundTripper) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != t.endpoint.url.Scheme || !strings.EqualFold(request.URL.Host, t.endpoint.url.Host) {
		if request.Body != nil {
			request.Body.Close()
		}
		return nil, errors.New("a redirect to another origin is not followed")
	}
	request = request.Clone(request.Context())
	x, _ := request.Context().Value(exchangeKey{}).(*exchange)
	if x != nil {
		maps.Copy(request.Header, x.header)
		traceparent.Each(request.Context(), request.Header.Set)
	}
	for name, value := range t.endpoint.headers {
		request.Header.Set(name, strings.TrimSpace(value))
	}
	// The SDK tells only its own connection the agreed version, and the tap hides that.
	if version, _ := t.tap.version.Load().(string); version != "" {
		request.Header.Set(versionHeader, cmp.Or(request.Header.Get(versionHeader), version))
	}
	response, err := t.base.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	t.status.Store(int32(response.StatusCode))
	// A stream that answers no one call lasts, so it is capped event by event.
	if x != nil || !isEventStream(response) {
		response.Body = http.MaxBytesReader(nil, response.Body, maxMessageBytes)
	}
	if request.Method == http.MethodPost && request.Header.Get(sessionHeader) != "" && refusesSession(response) {
		t.tap.lost.Store(true)
		if x != nil {
			x.delivered.Store(false)
		}
	}
	return response, nil
}

// refusesSession goes by the status, where the SDK overlooks a 404 that has a JSON-RPC
// error in it. The reference servers, and older Python ones, answer with a 400 instead.
func refusesSession(response *http.Response) bool {
	if response.StatusCode != http.StatusBadRequest {
		return response.StatusCode == http.StatusNotFound
	}
	body, _ := io.ReadAll(io.LimitReader(response.Body, 64<<10))
	response.Body.Close()
	response.Body = io.NopCloser(bytes.NewReader(body))
	body = bytes.ToLower(body)
	return bytes.Contains(body, []byte("valid session")) || bytes.Contains(body, []byte("server not initialized"))
}

func isEventStream(response *http.Response) bool {
	kind, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	return response.StatusCode == http.StatusOK && kind == "text/event-stream"
}
