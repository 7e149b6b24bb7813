package flow

import (
	"crypto/x509"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/cellblock-run/cellblock/cell"
)

var trustOnce sync.Once

// serveTLS starts a loopback server whose certificate, which names 127.0.0.1 and
// not localhost, is the only one that this process trusts.
func serveTLS(t *testing.T, handler http.Handler) *httptest.Server {
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.EnableHTTP2 = true
	server.StartTLS()
	t.Cleanup(server.Close)
	t.Setenv("GODEBUG", "x509usefallbackroots=1")
	trustOnce.Do(func() {
		roots := x509.NewCertPool()
		roots.AddCert(server.Certificate())
		x509.SetFallbackRoots(roots)
	})
	return server
}

func TestFetchOverHTTPSChecksTheCertificate(t *testing.T) {
	server := serveTLS(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "private") }))
	misnamed := strings.Replace(server.URL, "127.0.0.1", "localhost", 1)
	f, err := Fetch(FetchOptions{Allow: []string{server.URL, misnamed}})
	if err != nil {
		t.Fatal(err)
	}
	if got, err := call(t.Context(), f, get(server.URL)); err != nil || !strings.Contains(got, `"body":"private"`) {
		t.Errorf("got %s, %v", got, err)
	}
	wantFailure(t, f, get(misnamed), cell.FlowFailed, "certificate")
}

func TestMCPOverHTTPSChecksTheCertificate(t *testing.T) {
	tools := testServer()
	server := serveTLS(t, mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return tools }, nil))
	s := connect(t, MCPOptions{URL: server.URL, Secrets: []string{token}})
	wantResult(t, s.Flows()["s.text"], "{}", `"a\nb [redacted]"`)

	_, err := MCP(t.Context(), MCPOptions{Name: "s", URL: strings.Replace(server.URL, "127.0.0.1", "localhost", 1)})
	if err == nil || !strings.Contains(err.Error(), "certificate") {
		t.Errorf("a certificate for another name gave %v", err)
	}
}
