package flow

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/outbound"
)

// standIn is a network in which every name has the given addresses and every
// dial reaches one loopback server. Nothing else is ever contacted.
type standIn struct {
	flow cell.Flow

	mu     sync.Mutex
	dialed []string
}

func newStandIn(t *testing.T, o FetchOptions, handler http.HandlerFunc, addrs ...string) *standIn {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	s := new(standIn)
	var err error
	s.flow, err = newFetch(o, outbound.Network{
		Resolve: func(context.Context, string, string) (found []netip.Addr, _ error) {
			for _, addr := range addrs {
				found = append(found, netip.MustParseAddr(addr))
			}
			return found, nil
		},
		Dial: func(ctx context.Context, protocol, address string) (net.Conn, error) {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.dialed = append(s.dialed, address)
			return new(net.Dialer).DialContext(ctx, protocol, server.Listener.Addr().String())
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func (s *standIn) wantDialed(t *testing.T, want ...string) {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Equal(s.dialed, want) {
		t.Errorf("dialed %v, want %v", s.dialed, want)
	}
}

type fetched struct {
	Status         int
	Headers        map[string]string
	Body, Encoding string
}

func (s *standIn) fetch(t *testing.T, input string) (got fetched) {
	t.Helper()
	result, err := call(t.Context(), s.flow, input)
	if err = errors.Join(err, json.Unmarshal([]byte(result), &got)); err != nil {
		t.Fatalf("%s: %v", input, err)
	}
	return got
}

func get(url string) string { return fmt.Sprintf(`{"url":%q}`, url) }

func mirror(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	r.Header.Del("Content-Length")
	fmt.Fprintf(w, "%s %s%s %v %s", r.Method, r.Host, r.RequestURI, r.Header, body)
}

const public = "192.0.2.1" // reserved for documentation

var v1 = FetchOptions{Allow: []string{"http://api.example/v1/"}}

func TestFetchSendsTheURLThatItMatched(t *testing.T) {
	s := newStandIn(t, v1, mirror, public)
	for url, sent := range map[string]string{
		"http://api.example/v1":                  "/v1",
		"HTTP://API.example.:80/v1/a?q=é b#part": "/v1/a?q=%C3%A9%20b",
		"http://api.example/x/../v1/./a/b/..":    "/v1/a/",
		"http://api.example/v1/@scope%2Fname":    "/v1/@scope%2Fname",
	} {
		if got := s.fetch(t, get(url)); got.Status != 200 || got.Body != "GET api.example"+sent+" map[] " {
			t.Errorf("%s: got %+v", url, got)
		}
	}
}

var refusedURLs = []string{
	"http://api.example/v10", "http://api.example/", "http://api.example/V1/", "http://api.example//v1/",
	"https://api.example/v1/", "http://api.example:81/v1/", "http://api.example.other.example/v1/",
	"http://api.example/v1/../admin", "http://api.example/v1/%2e%2E/admin", "http://api.example/v1/..%2fadmin",
	`http://api.example/v1/..\admin`, "http://api.example/v1/%252e%252e/admin", "http://api.example/v1/..;/admin",
	"http://api.example/v1%2Fa", "http://api.example/v1/a%00", "http://user:pass@api.example/v1/",
	"http://api.example@other.example/v1/", "ftp://api.example/v1/", "/v1/", "http:api.example/v1/", "",
}

func TestFetchRefusesBeforeDialing(t *testing.T) {
	s := newStandIn(t, v1, mirror, public)
	for _, url := range refusedURLs {
		wantFailure(t, s.flow, get(url), cell.CapabilityRefused)
	}
	wantFailure(t, s.flow, `{"url":"http://api.example/v1/","method":"post"}`, cell.CapabilityRefused, "POST")
	wantFailure(t, s.flow, `{"url":"http://api.example/v1/","headers":{"accept":"a\r\nX: y"}}`, cell.InvalidInput, "Accept")
	s.wantDialed(t)
}

func TestFetchIsOffUnlessAllowed(t *testing.T) {
	s := newStandIn(t, FetchOptions{}, mirror, public)
	wantFailure(t, s.flow, get("http://api.example/v1/"), cell.CapabilityRefused)
	s.wantDialed(t)
}

func TestFetchSendsOnlyTwoHeaders(t *testing.T) {
	s := newStandIn(t, FetchOptions{Allow: v1.Allow, Methods: []string{"post"}}, mirror, public)
	for rest, want := range map[string]string{
		`"headers":{"accept":"a/b","Content-Type":"c/d","Cookie":"x","Authorization":"y","Host":"z"},"body":"hi"`: "map[Accept:[a/b] Content-Type:[c/d]] hi",
		`"body":` + exact: "map[Content-Type:[application/json]] " + exact,
	} {
		if got := s.fetch(t, `{"url":"http://api.example/v1/","method":"POST",`+rest+`}`); got.Body != "POST api.example/v1/ "+want {
			t.Errorf("got %q, want %q", got.Body, want)
		}
	}
	if s.flow.Idempotent {
		t.Error("a flow that can POST is marked idempotent")
	}
}

func TestFetchKeepsNoCookieAndFollowsNoRedirect(t *testing.T) {
	s := newStandIn(t, v1, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/v1/old" || r.Header.Get("Cookie") != "" {
			t.Errorf("got a request for %s with %v", r.URL, r.Header)
		}
		w.Header().Set("Set-Cookie", "session=1")
		http.Redirect(w, r, "/v1/new", http.StatusFound)
	}, public)
	for range 2 {
		if got := s.fetch(t, get("http://api.example/v1/old")); got.Status != 302 || got.Headers["location"] != "/v1/new" || got.Headers["set-cookie"] != "" {
			t.Errorf("got %+v", got)
		}
	}
}

func TestFetchCapsAnEndlessBody(t *testing.T) {
	s := newStandIn(t, FetchOptions{Allow: v1.Allow, MaxBodyBytes: 1000}, func(w http.ResponseWriter, _ *http.Request) {
		for err := error(nil); err == nil; {
			_, err = w.Write(make([]byte, 4096))
		}
	}, public)
	wantFailure(t, s.flow, get("http://api.example/v1/"), cell.FlowFailed, "1000 bytes")
}

func TestFetchLosesNoByteOfABinaryBody(t *testing.T) {
	s := newStandIn(t, v1, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "\xff\x00") }, public)
	if got := s.fetch(t, get("http://api.example/v1/")); got.Body != "/wA=" || got.Encoding != "base64" {
		t.Errorf("got %+v", got)
	}
}

func TestFetchRefusesNamesOfPrivateAddresses(t *testing.T) {
	for _, addr := range []string{
		"127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.0.1", "169.254.7.7", "100.64.0.1", "0.0.0.0", "224.0.0.1",
		"::1", "::", "fe80::1%lo", "fd12::1", "::ffff:10.1.2.3", "64:ff9b::a01:203", "2002:a01:203::1",
	} {
		s := newStandIn(t, v1, mirror, addr)
		wantFailure(t, s.flow, get("http://api.example/v1/"), cell.CapabilityRefused, "private")
		s.wantDialed(t)
	}
}

func TestFetchDialsAPrivateAddressOnlyIfListed(t *testing.T) {
	o := FetchOptions{Allow: []string{"http://api.example", "http://api.example:81", "http://10.1.2.3/v1"}}
	s := newStandIn(t, o, mirror, "10.9.9.9", "::ffff:10.1.2.3")
	s.fetch(t, get("http://api.example/"))
	s.fetch(t, get("http://10.1.2.3/v1"))
	wantFailure(t, s.flow, get("http://api.example:81/"), cell.CapabilityRefused, "private")
	s.wantDialed(t, "10.1.2.3:80", "10.1.2.3:80")
}

func TestFetchRefusesBadOptions(t *testing.T) {
	for _, o := range []FetchOptions{
		{Allow: []string{"api.example"}}, {Allow: []string{"https://*.example/"}}, {Allow: []string{"https://a.example/*"}},
		{Allow: []string{"https://u:p@a.example/"}}, {Allow: []string{"https://a.example/?q"}},
		{Methods: []string{"CONNECT"}}, {MaxBodyBytes: -1},
	} {
		if _, err := Fetch(o); err == nil {
			t.Errorf("%+v was accepted", o)
		}
	}
}

// FuzzAllowlist holds what would be sent against how a lax server might read it.
func FuzzAllowlist(f *testing.F) {
	for _, seed := range append(refusedURLs, "http://api.example/v1/a/../b%2Fc?q= #x") {
		f.Add(seed)
	}
	list, err := parseAllowlist(v1.Allow)
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		target, err := parseTarget(raw)
		if err != nil || !list.allows(target) {
			return
		}
		sent, err := url.Parse(target.String())
		if err != nil || sent.Scheme != "http" || sent.Host != "api.example" || sent.User != nil {
			t.Fatalf("would send %s: %v", target, err)
		}
		for read := sent.Path; err == nil; read, err = url.PathUnescape(read) {
			if !strings.HasPrefix(path.Clean(strings.ReplaceAll(read, `\`, "/"))+"/", "/v1/") {
				t.Fatalf("%s may be read as %s", target, read)
			}
			if !strings.Contains(read, "%") {
				break
			}
		}
	})
}
