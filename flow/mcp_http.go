package flow

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func httpOpener(o MCPOptions) (func() (*mcpLink, error), error) {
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
	headers := maps.Clone(o.Headers)
	return func() (*mcpLink, error) {
		base := &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, IdleConnTimeout: 90 * time.Second}
		link := &mcpLink{release: base.CloseIdleConnections}
		link.tap.transport = &mcp.StreamableClientTransport{
			Endpoint:             o.URL,
			HTTPClient:           &http.Client{Transport: &mcpRoundTripper{base, endpoint, headers, &link.tap}},
			DisableStandaloneSSE: true,
			MaxEventSize:         maxMessageBytes,
		}
		return link, nil
	}, nil
}

func isLoopback(host string) bool {
	addr, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && addr.IsLoopback()
}

// mcpRoundTripper adds the configured headers, keeps them on their origin, and caps bodies.
type mcpRoundTripper struct {
	base     http.RoundTripper
	endpoint *url.URL
	headers  map[string]string
	tap      *tap
}

func (t *mcpRoundTripper) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != t.endpoint.Scheme || !strings.EqualFold(request.URL.Host, t.endpoint.Host) {
		if request.Body != nil {
			request.Body.Close()
		}
		return nil, errors.New("a redirect to another origin is not followed")
	}
	request = request.Clone(request.Context())
	for name, value := range t.headers {
		request.Header.Set(name, strings.TrimSpace(value))
	}
	// The SDK tells only its own connection the agreed version, and the tap hides that.
	const versionHeader = "Mcp-Protocol-Version"
	if version, _ := t.tap.version.Load().(string); version != "" {
		request.Header.Set(versionHeader, cmp.Or(request.Header.Get(versionHeader), version))
	}
	response, err := t.base.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxMessageBytes)
	}
	return response, err
}
