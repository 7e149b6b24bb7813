// Package balancer is the plainest load balancer, for tests and the soak: each request goes to the
// next host, whether that is up or not, and is never sent again.
package balancer

import (
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"sync/atomic"
)

// RoundRobin takes the hosts as HOST:PORT. It answers 502 for one that fails.
func RoundRobin(hosts ...string) http.Handler {
	var next atomic.Int64
	return &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme, r.Out.URL.Host = "http", hosts[next.Add(1)%int64(len(hosts))]
		},
		Transport: &http.Transport{DisableKeepAlives: true},
		ErrorLog:  log.New(io.Discard, "", 0),
	}
}
