package otlp

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"go.opentelemetry.io/otel/sdk/trace/tracetest"
)

// The integration tests hold what is sent to the Collector's own receiver.

func exporterWith(t *testing.T, variables ...string) (*Exporter, error) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, prefix) {
			t.Setenv(name, "")
		}
	}
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(prefix+name, value)
	}
	return FromEnvironment()
}

// Nothing is sent here.
func TestTheVariablesAreRead(t *testing.T) {
	for variables, want := range map[string]string{
		"ENDPOINT=http://a.example":                                     "http://a.example/v1/traces",
		"ENDPOINT=https://a.example/otlp/":                              "https://a.example/otlp/v1/traces",
		"ENDPOINT=http://a.example TRACES_ENDPOINT=http://b.example/in": "http://b.example/in",
		"PROTOCOL=other TRACES_PROTOCOL=grpc":                           "http://localhost:4317/opentelemetry.proto.collector.trace.v1.TraceService/Export",
		"PROTOCOL=http/json":                                            prefix + "PROTOCOL must be http/protobuf or grpc",
		"TRACES_ENDPOINT=a.example:4317":                                prefix + "TRACES_ENDPOINT must start with http",
		"ENDPOINT=http://a:secret@[":                                    prefix + "ENDPOINT must",
		"HEADERS=secret":                                                prefix + "HEADERS must",
		"HEADERS=a=%secret":                                             prefix + "HEADERS must",
		"HEADERS=a=secret%0Ab:c":                                        prefix + "HEADERS must",
		"TIMEOUT=5s":                                                    prefix + "TIMEOUT must",
		"COMPRESSION=zstd":                                              prefix + "COMPRESSION must",
		"CERTIFICATE=otlp.go":                                           prefix + "CERTIFICATE must",
		"CLIENT_CERTIFICATE=otlp.go":                                    prefix + "CLIENT_CERTIFICATE must",
	} {
		e, err := exporterWith(t, strings.Fields(variables)...)
		got := fmt.Sprint(err)
		if err == nil {
			got = e.endpoint
		}
		if !strings.HasPrefix(got, want) || strings.Contains(got, "secret") {
			t.Errorf("%s: got %s, want %s", variables, got, want)
		}
	}
}

func TestOnlyPassingFailuresAreTriedAgain(t *testing.T) {
	for _, c := range []struct {
		protocol   string
		status     int
		grpcStatus string
		tries      int64
	}{{"http/protobuf", 503, "", 2}, {"http/protobuf", 400, "", 1}, {"http/protobuf", 307, "", 1}, {"grpc", 200, "14", 2}, {"grpc", 200, "16", 1}, {"grpc", 200, "", 1}} {
		var tries atomic.Int64
		server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if got := r.Header.Get("Authorization") + "|" + r.Header.Get("X-B"); got != "Basic a+b==|c,d" {
				t.Errorf("the headers are %s", got)
			}
			if tries.Add(1) > 1 {
				w.Header().Set(http.TrailerPrefix+"Grpc-Status", "0")
				return
			}
			w.Header().Set("Location", "/again")
			w.Header().Set("Grpc-Status", c.grpcStatus)
			w.WriteHeader(c.status)
		}))
		server.EnableHTTP2, server.TLS = true, &tls.Config{ClientAuth: tls.RequireAnyClientCert}
		server.StartTLS()
		key, _ := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
		file := filepath.Join(t.TempDir(), "both.pem")
		both := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
		if err := os.WriteFile(file, both, 0o600); err != nil {
			t.Fatal(err)
		}
		e, err := exporterWith(t, "ENDPOINT="+server.URL, "PROTOCOL="+c.protocol, "HEADERS=Authorization=Basic%20a+b==, x-b = c%2Cd", "TIMEOUT=0",
			"CERTIFICATE="+file, "CLIENT_CERTIFICATE="+file, "CLIENT_KEY="+file)
		if err != nil {
			t.Fatal(err)
		}
		if err := e.ExportSpans(t.Context(), tracetest.SpanStubs{{Name: "a"}}.Snapshots()); tries.Load() != c.tries || (err == nil) != (c.tries == 2) {
			t.Errorf("%v: %d tries, and %v", c, tries.Load(), err)
		}
		_ = e.Shutdown(t.Context())
		server.Close()
	}
}
