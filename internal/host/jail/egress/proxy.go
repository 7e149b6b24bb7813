package egress

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"sync"
	"time"

	"github.com/cellblock-run/cellblock/internal/host/outbound"
)

const (
	maxHeaderBytes = 64 << 10
	headerTimeout  = 30 * time.Second
	idleTimeout    = time.Minute
	dialTimeout    = 30 * time.Second // for a name and all its addresses
)

// Proxy serves one jail.
type Proxy struct {
	rules   Rules
	outside outbound.Network
	refused refusals

	server    *http.Server
	plain     *httputil.ReverseProxy
	transport *http.Transport

	life    context.Context // ends at Close
	end     context.CancelFunc
	running sync.WaitGroup
}

// Serve answers CONNECT and plain HTTP requests on l until Close. It dials
// directly, whatever proxy the supervisor's environment names.
func Serve(l net.Listener, rules Rules) *Proxy { return serve(l, rules, outbound.System()) }

func serve(l net.Listener, rules Rules, outside outbound.Network) *Proxy {
	p := &Proxy{rules: rules, outside: outside}
	p.life, p.end = context.WithCancel(context.Background())
	silent := log.New(io.Discard, "", 0) // a jailed program may not write to the host's log
	p.transport = &http.Transport{
		DialContext:            func(ctx context.Context, _, address string) (net.Conn, error) { return p.dial(ctx, address) },
		DisableCompression:     true,
		MaxResponseHeaderBytes: maxHeaderBytes,
		MaxIdleConns:           16,
		MaxIdleConnsPerHost:    16,
		MaxConnsPerHost:        maxConnections, // a dial outlives a request that is abandoned
		IdleConnTimeout:        idleTimeout,
	}
	p.plain = &httputil.ReverseProxy{
		// ReverseProxy would drop the parts of a query that Go can't parse.
		Rewrite:       func(r *httputil.ProxyRequest) { r.Out.URL.RawQuery = r.In.URL.RawQuery },
		Transport:     p.transport,
		FlushInterval: -1,
		ErrorLog:      silent,
		ErrorHandler:  func(w http.ResponseWriter, r *http.Request, err error) { p.fail(w, r.URL.Host, err) },
	}
	p.server = &http.Server{
		Handler:                      http.HandlerFunc(p.handle),
		BaseContext:                  func(net.Listener) context.Context { return p.life },
		MaxHeaderBytes:               maxHeaderBytes,
		ReadHeaderTimeout:            headerTimeout,
		IdleTimeout:                  idleTimeout,
		DisableGeneralOptionsHandler: true,
		ErrorLog:                     silent,
	}
	p.running.Go(func() {
		_ = p.server.Serve(&listener{Listener: l, life: p.life, refused: &p.refused, running: &p.running})
	})
	return p
}

// Refused returns the refusals so far, in order of first occurrence. It works after Close.
func (p *Proxy) Refused() []Refusal { return p.refused.all() }

// Close closes the listener and every connection. It may be called more than once.
func (p *Proxy) Close() {
	p.end()
	_ = p.server.Close()
	p.running.Wait()
	p.transport.CloseIdleConnections()
}

func (p *Proxy) handle(w http.ResponseWriter, r *http.Request) {
	connect := r.Method == http.MethodConnect
	t, err := parseTarget(r.URL.Host)
	if err != nil || connect && t.port == 0 || !connect && r.URL.Scheme != "http" {
		http.Error(w, p.refused.add("", BadRequest), http.StatusBadRequest)
		return
	}
	named := t
	if t.port = cmp.Or(t.port, 80); !p.rules.allows(t.host, t.port) {
		http.Error(w, p.refused.add(t.String(), NotAllowed), http.StatusForbidden)
		return
	}
	if connect {
		p.tunnel(w, t.String())
		return
	}
	// The server is told the host that was checked, whatever the Host header said.
	r = r.Clone(r.Context())
	r.URL.Host, r.Host = t.String(), named.String()
	w.Header()["Content-Type"] = nil // or Go would guess one
	_ = http.NewResponseController(w).EnableFullDuplex()
	p.plain.ServeHTTP(w, r)
}

func (p *Proxy) dial(ctx context.Context, address string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	defer context.AfterFunc(p.life, cancel)()
	return p.outside.DialChecked(ctx, address, p.rules.allows)
}

// fail answers without err's own words, which may name the host's resolver or addresses.
func (p *Proxy) fail(w http.ResponseWriter, address string, err error) {
	if errors.Is(err, outbound.ErrPrivate) {
		http.Error(w, p.refused.add(address, PrivateAddress), http.StatusForbidden)
		return
	}
	what := "gave no answer"
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		what = "could not be resolved"
	}
	http.Error(w, fmt.Sprintf("cellblock: %s is allowed, but %s", address, what), http.StatusBadGateway)
}

func (p *Proxy) tunnel(w http.ResponseWriter, address string) {
	// Not the request's context, which ends when a client that has said all closes its half.
	server, err := p.dial(p.life, address)
	if err != nil {
		p.fail(w, address, err)
		return
	}
	defer server.Close()
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	abort := func() { server.Close(); client.Close() }
	defer context.AfterFunc(p.life, abort)()
	if _, err := io.WriteString(client, "HTTP/1.1 200 Connection established\r\n\r\n"); err != nil {
		return
	}
	relay := func(to net.Conn, from io.Reader) {
		if _, err := io.Copy(to, from); err != nil || closeWrite(to) != nil {
			abort()
		}
	}
	var up sync.WaitGroup
	up.Go(func() {
		relay(server, io.MultiReader(io.LimitReader(buffered, int64(buffered.Reader.Buffered())), client))
	})
	relay(client, server)
	up.Wait()
}
