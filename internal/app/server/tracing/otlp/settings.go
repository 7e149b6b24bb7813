package otlp

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
)

const prefix = "OTEL_EXPORTER_OTLP_"

// setting prefers the variable for traces to that for all signals.
func setting(key string) (name, value string) {
	for _, name = range []string{prefix + "TRACES_" + key, prefix + key} {
		if value = strings.TrimSpace(os.Getenv(name)); value != "" {
			break
		}
	}
	return name, value
}

// HasEndpoint reports whether the environment names a collector.
func HasEndpoint() bool {
	_, endpoint := setting("ENDPOINT")
	return endpoint != ""
}

// FromEnvironment reads the OTEL_EXPORTER_OTLP_* variables. An error quotes none, since they may hold secrets.
func FromEnvironment() (*Exporter, error) {
	e := &Exporter{header: http.Header{}, timeout: 10 * time.Second, transport: &http.Transport{
		Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, IdleConnTimeout: 90 * time.Second, TLSClientConfig: new(tls.Config),
	}}
	for _, s := range []struct {
		key, want string
		read      func(name, value string) bool
	}{
		{"PROTOCOL", "be http/protobuf or grpc", e.readProtocol},
		{"ENDPOINT", "start with http:// or https:// and a host", e.readEndpoint},
		{"HEADERS", "be like name=value,name=value, with % written as %25", e.readHeaders},
		{"TIMEOUT", "be a number of milliseconds", e.readTimeout},
		{"COMPRESSION", "be gzip or none", e.readCompression},
		{"CERTIFICATE", "name a readable PEM file of certificates", e.readRoots},
		{"CLIENT_CERTIFICATE", "name a readable PEM file, and " + prefix + "CLIENT_KEY that of its key", e.readIdentity},
	} {
		if name, value := setting(s.key); (value != "" || s.key == "ENDPOINT") && !s.read(name, value) {
			return nil, fmt.Errorf("%s must %s", name, s.want)
		}
	}
	return e, nil
}

func (e *Exporter) readProtocol(_, value string) bool {
	if e.grpc = strings.EqualFold(value, "grpc"); e.grpc {
		e.transport.Protocols = new(http.Protocols)
		e.transport.Protocols.SetHTTP2(true)
		e.transport.Protocols.SetUnencryptedHTTP2(true)
		// All exports share one connection, so a dead one must be found out.
		e.transport.HTTP2 = &http.HTTP2Config{WriteByteTimeout: time.Minute, SendPingTimeout: 5 * time.Minute}
	}
	return e.grpc || strings.EqualFold(value, "http/protobuf")
}

func (e *Exporter) readEndpoint(name, value string) bool {
	fallback := "http://localhost:4318"
	if e.grpc {
		fallback = "http://localhost:4317"
	}
	u, err := url.Parse(cmp.Or(value, fallback))
	switch {
	case err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https":
		return false
	case e.grpc:
		u.Path = "/opentelemetry.proto.collector.trace.v1.TraceService/Export"
	case name == prefix+"ENDPOINT":
		u = u.JoinPath("v1/traces")
	}
	e.endpoint = u.String()
	return true
}

func (e *Exporter) readHeaders(_, list string) bool {
	for pair := range strings.SplitSeq(strings.TrimSuffix(list, ","), ",") {
		name, value, found := strings.Cut(pair, "=")
		value, err := url.PathUnescape(strings.TrimSpace(value))
		if name = strings.TrimSpace(name); !found || err != nil || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return false
		}
		e.header.Set(name, value)
	}
	return true
}

func (e *Exporter) readTimeout(_, value string) bool {
	ms, err := strconv.ParseUint(value, 10, 31)
	e.timeout = cmp.Or(time.Duration(ms)*time.Millisecond, 24*time.Hour) // 0 stands for no limit
	return err == nil
}

func (e *Exporter) readCompression(_, value string) bool {
	e.gzip = strings.EqualFold(value, "gzip")
	return e.gzip || strings.EqualFold(value, "none")
}

func (e *Exporter) readRoots(_, path string) bool {
	pem, err := os.ReadFile(path)
	e.transport.TLSClientConfig.RootCAs = x509.NewCertPool()
	return err == nil && e.transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(pem)
}

func (e *Exporter) readIdentity(_, path string) bool {
	_, key := setting("CLIENT_KEY")
	certificate, err := tls.LoadX509KeyPair(path, key)
	e.transport.TLSClientConfig.Certificates = []tls.Certificate{certificate}
	return err == nil
}
