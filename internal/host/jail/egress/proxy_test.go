package egress

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/cellblock-run/cellblock/internal/host/outbound"
)

const public = "192.0.2.1" // reserved for documentation

// rig is a proxy whose every dial reaches one server of the test's. Nothing else is ever contacted.
type rig struct {
	*Proxy
	t       *testing.T
	address string

	mu      sync.Mutex
	answers [][]string // to each look-up in turn; the last stays
	outside []string   // the look-ups and dials
}

func newRig(t *testing.T, handler http.HandlerFunc, hosts ...string) *rig {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	r := &rig{t: t, address: l.Addr().String(), answers: [][]string{{public}}}
	r.Proxy = serve(l, mustParse(t, hosts...), outbound.Network{
		Resolve: func(_ context.Context, _, host string) (found []netip.Addr, _ error) {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.outside = append(r.outside, host)
			for _, addr := range r.answers[0] {
				found = append(found, netip.MustParseAddr(addr))
			}
			if len(r.answers) > 1 {
				r.answers = r.answers[1:]
			}
			if found == nil {
				return nil, &net.DNSError{Name: host, Server: "10.9.8.7:53"}
			}
			return found, nil
		},
		Dial: func(ctx context.Context, protocol, address string) (net.Conn, error) {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.outside = append(r.outside, address)
			return new(net.Dialer).DialContext(ctx, protocol, server.Listener.Addr().String())
		},
	})
	t.Cleanup(r.Close)
	return r
}

func (r *rig) resolves(answers ...[]string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answers = answers
}

func (r *rig) wantOutside(want ...string) {
	r.t.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Equal(r.outside, want) {
		r.t.Errorf("the outside saw %v, want %v", r.outside, want)
	}
}

func (r *rig) wantRefused(want ...Refusal) {
	r.t.Helper()
	if got := r.Refused(); !slices.Equal(got, want) {
		r.t.Errorf("refused %v, want %v", got, want)
	}
}

type client struct {
	*net.TCPConn
	t    *testing.T
	from *bufio.Reader
}

func (r *rig) send(text string) *client {
	c, err := net.Dial("tcp", r.address)
	if err != nil {
		r.t.Fatal(err)
	}
	r.t.Cleanup(func() { c.Close() })
	fmt.Fprint(c, text)
	return &client{c.(*net.TCPConn), r.t, bufio.NewReader(c)}
}

func (r *rig) ask(line string) *client {
	return r.send(line + " HTTP/1.1\r\nHost: other.example\r\n\r\n")
}

func (c *client) want(status int, says string) *http.Response {
	c.t.Helper()
	response, err := http.ReadResponse(c.from, nil)
	if err != nil {
		c.t.Fatal(err)
	}
	defer response.Body.Close()
	if body, _ := io.ReadAll(response.Body); response.StatusCode != status || !strings.Contains(string(body), says) {
		c.t.Errorf("got %d %q, want %d %q", response.StatusCode, body, status, says)
	}
	return response
}

func (c *client) wantTunnel() *client {
	c.t.Helper()
	line, err := c.from.ReadString('\n')
	if _, _ = c.from.Discard(2); !strings.HasPrefix(line, "HTTP/1.1 200 ") {
		c.t.Fatalf("got %q, %v", line, err)
	}
	return c
}

func mirror(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	w.Header()["Content-Type"] = nil
	fmt.Fprintf(w, "%s %s%s %v %s", r.Method, r.Host, r.RequestURI, r.Header, body)
}

func TestAPlainRequestGoesWhereItsURLSays(t *testing.T) {
	t.Setenv("HTTP_PROXY", "http://proxy.example:1")
	r := newRig(t, mirror, "api.example")
	c := r.send("POST http://API.example./a%2Fb/../c?x=1;y=%zz HTTP/1.1\r\nHost: other.example\r\nProxy-Authorization: a\r\nCookie: b\r\nContent-Length: 2\r\n\r\nhi")
	response := c.want(200, "POST api.example/a%2Fb/../c?x=1;y=%zz map[Content-Length:[2] Cookie:[b]] hi")
	if kind := response.Header.Get("Content-Type"); kind != "" {
		t.Errorf("the proxy guessed the type %s", kind)
	}
	// Each request on a connection is judged.
	fmt.Fprint(c, "GET http://other.example/ HTTP/1.1\r\nHost: api.example\r\n\r\n")
	c.want(403, "other.example:80 is not an allowed host")
	r.wantOutside("api.example", public+":80")
}

func TestBodiesStreamBothWays(t *testing.T) {
	r := newRig(t, func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).EnableFullDuplex()
		for lines := bufio.NewScanner(r.Body); lines.Scan(); {
			fmt.Fprintf(w, "<%s>\n", lines.Text())
			_ = http.NewResponseController(w).Flush()
		}
	}, "api.example")
	c := r.send("PUT http://api.example/ HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n2\r\na\n\r\n")
	response, err := http.ReadResponse(c.from, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body := bufio.NewReader(response.Body)
	first, _ := body.ReadString('\n')
	fmt.Fprint(c, "2\r\nb\n\r\n0\r\n\r\n")
	if rest, err := io.ReadAll(body); first+string(rest) != "<a>\n<b>\n" || err != nil {
		t.Errorf("got %q and %q, %v", first, rest, err)
	}
}

func TestCloseEndsAnUpgradeThatTheProgramHoldsOpen(t *testing.T) {
	r := newRig(t, func(w http.ResponseWriter, _ *http.Request) {
		c, _, _ := http.NewResponseController(w).Hijack()
		fmt.Fprint(c, "HTTP/1.1 101 OK\r\nConnection: Upgrade\r\nUpgrade: x\r\n\r\nlast words")
		c.Close()
	}, "api.example")
	c := r.send("GET http://api.example/ HTTP/1.1\r\nHost: a\r\nConnection: Upgrade\r\nUpgrade: x\r\n\r\n")
	if got, _ := io.ReadAll(c.from); !strings.HasPrefix(string(got), "HTTP/1.1 101") || !strings.HasSuffix(string(got), "last words") {
		t.Errorf("got %q", got)
	}
	r.Close()
}

func TestARedirectIsLeftToTheProgram(t *testing.T) {
	r := newRig(t, http.RedirectHandler("http://other.example/", http.StatusFound).ServeHTTP, "api.example")
	r.ask("GET http://api.example/").want(302, "other.example")
	r.wantOutside("api.example", public+":80")
}

func TestATunnelCarriesEarlyBytesAndHalfCloses(t *testing.T) {
	r := newRig(t, func(w http.ResponseWriter, _ *http.Request) {
		c, from, _ := http.NewResponseController(w).Hijack()
		defer c.Close()
		all, _ := io.ReadAll(from)
		fmt.Fprintf(c, "got %s", all)
	}, "bücher.example")
	c := r.send("CONNECT xn--bcher-kva.example:443 HTTP/1.0\r\n\r\nGET / HTTP/1.0\r\n\r\nearly").wantTunnel()
	fmt.Fprint(c, " and late")
	_ = c.CloseWrite()
	if got, err := io.ReadAll(c.from); string(got) != "got early and late" {
		t.Errorf("got %q, %v", got, err)
	}
	r.wantOutside("xn--bcher-kva.example", public+":443")
}

func TestNoHostIsImplied(t *testing.T) {
	r := newRig(t, mirror, "api.example", "git.example:8080")
	var want []Refusal
	for _, host := range []string{"api.example:22", "git.example:443", "x.api.example:80", "api.example.x:80", "example:80", public + ":80", "localhost:80", "127.0.0.1:80", "[::1]:80"} {
		r.ask("CONNECT "+host).want(403, host)
		r.ask("GET http://"+host+"/").want(403, host)
		want = append(want, Refusal{host, NotAllowed, 2})
	}
	bad := []string{"GET /", "OPTIONS *", "CONNECT api.example", "CONNECT /x", "GET https://api.example/", "GET ftp://api.example/", "GET http://127.1/", "CONNECT 0x7f000001:80"}
	for _, line := range bad {
		r.ask(line).want(400, "neither CONNECT")
	}
	r.wantRefused(append(want, Refusal{"", BadRequest, int64(len(bad))})...)
	r.wantOutside() // not even a look-up, which could carry data
}

func TestTheAddressThatIsDialledIsTheOneChecked(t *testing.T) {
	r := newRig(t, mirror, "api.example", "10.1.2.3:443")
	r.resolves([]string{"127.0.0.1", public}, []string{"127.0.0.1", "::1", "169.254.7.7", "10.1.2.3"}, []string{"10.9.9.9", "::ffff:10.1.2.3"})
	r.ask("CONNECT api.example:80").wantTunnel()
	r.ask("GET http://api.example/").want(403, "private")
	r.ask("CONNECT api.example:443").wantTunnel()
	r.ask("CONNECT api.example:80").want(403, "private")
	r.ask("CONNECT [::ffff:10.1.2.3]:443").wantTunnel()
	r.wantOutside("api.example", public+":80", "api.example", "api.example", "10.1.2.3:443", "api.example", "10.1.2.3:443")
	r.wantRefused(Refusal{"api.example:80", PrivateAddress, 2})
}

func TestAFailureIsNoRefusal(t *testing.T) {
	r := newRig(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, "api.example")
	r.ask("GET http://api.example/").want(502, "api.example:80 is allowed, but gave no answer\n")
	r.resolves(nil)
	r.ask("CONNECT api.example:443").want(502, "api.example:443 is allowed, but could not be resolved\n")
	r.wantRefused()
}

func TestRefusalsAreBounded(t *testing.T) {
	r := newRig(t, mirror)
	for i := range maxRefusals + 5 {
		r.ask(fmt.Sprintf("CONNECT h%d.example:443", i)).want(403, fmt.Sprint("h", i))
	}
	r.ask("CONNECT h0.example:443").want(403, "")
	if got := r.Refused(); len(got) != maxRefusals+1 || got[0].Count != 2 || got[maxRefusals] != (Refusal{"", NotAllowed, 5}) {
		t.Errorf("refused %v", got)
	}
}

func TestHeadersAreBounded(t *testing.T) {
	huge := strings.Repeat("a", maxHeaderBytes+8<<10)
	r := newRig(t, func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("X", huge) }, "api.example")
	r.send("GET http://api.example/ HTTP/1.1\r\nHost: a\r\nX: "+huge+"\r\n\r\n").want(431, "")
	r.wantOutside()
	r.ask("GET http://api.example/").want(502, "")
}

func TestConnectionsAreBoundedAndCloseEndsThem(t *testing.T) {
	waiting := make(chan struct{})
	r := newRig(t, func(_ http.ResponseWriter, r *http.Request) { close(waiting); <-r.Context().Done() }, "api.example")
	open := []*client{r.ask("GET http://api.example/"), r.send("GET")}
	<-waiting
	for len(open) < maxConnections {
		open = append(open, r.ask("CONNECT api.example:443").wantTunnel())
	}
	r.send("").want(503, "256 connections")
	r.wantRefused(Refusal{"", TooMany, 1})

	open[2].Close()
	for line := ""; !strings.Contains(line, " 200 "); { // until the proxy has seen that
		c := r.ask("CONNECT api.example:443")
		line, _ = c.from.ReadString('\n')
		c.Close()
	}
	r.Close()
	for _, c := range open {
		_, _ = io.Copy(io.Discard, c) // hangs if it is still open
	}
}
