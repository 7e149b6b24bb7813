package server

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/hex"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/cellblock-run/cellblock/internal/app/server/tenant"
)

// forwardedHeader marks a request that one host passes to another, which passes it no further. It
// holds the client's uid, or "-" if it sent a token, and a proof. On an answer, it says that the
// request came to the wrong process, and had no effect.
const forwardedHeader = "Cellblock-Forwarded"

// vouch is the value of forwardedHeader for a request that goes to the process at an address.
func vouch(to Address, request *http.Request, user string) string {
	mac := hmac.New(sha256.New, []byte(to.key()))
	fmt.Fprintf(mac, "%q %q %q", user, request.Method, request.URL.Path)
	return user + " " + hex.EncodeToString(mac.Sum(nil))
}

// clientOf names the request's client for vouch. A token speaks for itself.
func clientOf(request *http.Request) string {
	if uid, ok := request.Context().Value(peerKey{}).(peer); ok && request.Header.Get("Authorization") == "" {
		return strconv.FormatUint(uint64(uid), 10)
	}
	return "-"
}

func isForwarded(request *http.Request) bool { return request.Header[forwardedHeader] != nil }

// vouched returns the client that a forwarded request names, and whether a host named it, for this very process.
func (s *Server) vouched(request *http.Request) (user string, ok bool) {
	header := request.Header.Get(forwardedHeader)
	user, _, _ = strings.Cut(header, " ")
	return user, s.options.Address != "" && hmac.Equal([]byte(header), []byte(vouch(s.options.Address, request, user)))
}

// vouchedTenant is that of a forwarded request without a token. The socket's own peer is only a host.
func (s *Server) vouchedTenant(request *http.Request) *tenant.Tenant {
	user, ok := s.vouched(request)
	if uid, err := strconv.ParseUint(user, 10, 32); ok && err == nil {
		return s.tenants.ByUID(uint32(uid))
	}
	return nil
}

// unixSuffix ends a host name that is a socket's path, in hex. No such name is in the DNS.
const unixSuffix = ".unix.invalid"

// target is the scheme and host by which peerTransport reaches an address.
func (a Address) target() (scheme, host string) {
	if path, ok := strings.CutPrefix(a.URL(), "unix:"); ok {
		return "http", hex.EncodeToString([]byte(path)) + unixSuffix
	}
	scheme, host, _ = strings.Cut(a.URL(), "://")
	return scheme, host
}

// peerTransport reaches other hosts directly, whatever proxy the environment names, and follows no redirect.
func peerTransport(own *Listener) *http.Transport {
	dial := func(ctx context.Context, network, address string) (net.Conn, error) {
		host, _, _ := net.SplitHostPort(address)
		if name, ok := strings.CutSuffix(host, unixSuffix); ok {
			path, _ := hex.DecodeString(name)
			network, address = "unix", string(path)
		}
		return (&net.Dialer{Timeout: maxHeaderTime}).DialContext(ctx, network, address)
	}
	return &http.Transport{
		DialContext: dial, DisableCompression: true, MaxIdleConnsPerHost: 64, IdleConnTimeout: keepAliveTime / 2,
		// A body is sent only once the owner asks for it, however long that takes.
		ExpectContinueTimeout: 24 * time.Hour,
		DialTLSContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			plain, err := dial(ctx, network, address)
			if err != nil {
				return nil, err
			}
			host, _, _ := net.SplitHostPort(address)
			conn := tls.Client(plain, &tls.Config{
				MinVersion: tls.VersionTLS12, ServerName: host,
				InsecureSkipVerify: true, // verifyHost does it, with more names
				VerifyConnection:   func(state tls.ConnectionState) error { return own.verifyHost(host, state.PeerCertificates) },
			})
			ctx, cancel := context.WithTimeout(ctx, maxHeaderTime)
			defer cancel()
			if err := conn.HandshakeContext(ctx); err != nil {
				plain.Close()
				return nil, err
			}
			return conn, nil
		},
	}
}

// verifyHost accepts our own certificate, or a trusted one for that host or for a name in ours. Hosts
// often share the certificate of the service's public name, and are reached by their own addresses.
func (l *Listener) verifyHost(host string, chain []*x509.Certificate) error {
	names := []string{host}
	if own := l.certificate.Load(); own != nil && bytes.Equal(own.Certificate[0], chain[0].Raw) {
		return nil
	} else if own != nil && own.Leaf != nil {
		names = append(names, own.Leaf.DNSNames...)
	}
	options := x509.VerifyOptions{Intermediates: x509.NewCertPool()}
	for _, certificate := range chain[1:] {
		options.Intermediates.AddCert(certificate)
	}
	if _, err := chain[0].Verify(options); err != nil {
		return err
	}
	for _, name := range names {
		if chain[0].VerifyHostname(name) == nil {
			return nil
		}
	}
	return chain[0].VerifyHostname(host)
}
