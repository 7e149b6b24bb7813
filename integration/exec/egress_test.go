package exec

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cellblock-run/cellblock/internal/testing/testrig"
)

// tunnel is how Node's agents use a proxy. Node 20's own fetch uses none.
const tunnel = `const to = new URL(process.argv[1]), { hostname, port } = new URL(process.env.HTTPS_PROXY);
require("http").request({ hostname, port, method: "CONNECT", path: to.host }).on("connect", (answer, socket) => {
  if (answer.statusCode !== 200) process.exit(1);
  require(to.protocol.slice(0, -1)).get(to, to.protocol === "http:" ? { createConnection: () => socket } : { socket }, (r) => r.pipe(process.stdout));
}).end()`

// clients each print "1.2.3" from the server at $URL.
var clients = map[string]string{
	"curl":    `curl -fsS "$URL/version"`,
	"git":     `git clone -q "$URL/repo" && cat repo/version`,
	"python3": `python3 -c 'import os, urllib.request as r; print(r.urlopen(os.environ["URL"] + "/version").read().decode(), end="")'`,
	"npm":     `npm view --no-update-notifier --fetch-retries 0 --cafile "$SSL_CERT_FILE" --registry "$URL" thing version`,
	"node":    `node -e '` + tunnel + `' "$URL/version"`,
}

// certificate has the name localhost too, against which npm checks an address behind any proxy.
func certificate(u user) *tls.Config {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		u.Fatal(err)
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "localhost"}, DNSNames: []string{"localhost"}, IPAddresses: []net.IP{{127, 0, 0, 1}},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true,
	}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		u.Fatal(err)
	}
	return &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{signed}, PrivateKey: key}}}
}

func TestRealProgramsReachOnlyAllowedHosts(t *testing.T) {
	eachUser(t, func(u user) {
		u.want(u.shell(`echo 1.2.3 > version && echo '{"name":"thing","dist-tags":{"latest":"1.2.3"},"versions":{"1.2.3":{"name":"thing","version":"1.2.3"}}}' > thing &&
			git init -q -b main && git add version && git -c user.name=a -c user.email=a@example.com commit -qm a && git update-server-info && ln -s .git repo`), 0, "")
		plain, secure := httptest.NewServer(http.FileServer(http.Dir(u.dir))), httptest.NewUnstartedServer(http.FileServer(http.Dir(u.dir)))
		secure.TLS = certificate(u)
		secure.StartTLS()
		var reached atomic.Bool
		other := httptest.NewUnstartedServer(nil)
		other.Config.ConnState = func(net.Conn, http.ConnState) { reached.Store(true) }
		other.StartTLS()
		for _, server := range []*httptest.Server{plain, secure, other} {
			defer server.Close()
		}
		ca := filepath.Join(u.dir, "ca.pem")
		if err := os.WriteFile(ca, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw}), 0o644); err != nil {
			u.Fatal(err)
		}
		host := func(s *httptest.Server) string { return s.Listener.Addr().String() }
		run := func(url, script string, flags ...string) testrig.Result {
			flags = append(flags, "--ro", ca, "--cwd", "/tmp", "--env", systemPath, "--env", "URL="+url)
			for _, name := range []string{"CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"} {
				flags = append(flags, "--env", name+"="+ca)
			}
			cmd := u.command(append(flags, "sh", "-c", script)...)
			cmd.Env = append(cmd.Env, "http_proxy="+other.URL, "https_proxy="+other.URL)
			return testrig.Exec(u, cmd)
		}
		both := []string{"--allow-host", host(plain), "--allow-host", host(secure)}
		for name, script := range clients {
			if u.exec("sh", "-c", "command -v "+name).Code != 0 {
				u.Logf("%s is not among the system's programs, and is not tried", name)
				continue
			}
			if name == "npm" && u.credential != nil && !testrig.Long() {
				continue // it takes seconds
			}
			u.want(run(plain.URL, script, both...), 0, "1.2.3\n")
			u.want(run(secure.URL, script, both...), 0, "1.2.3\n")
			u.want(run(other.URL, script+" || exit 9", both...), 9, "", "supervisor: refused: "+host(other)+" is not an allowed host")
		}

		curl := clients["curl"]
		u.want(run(plain.URL, curl), 7, "", "connect")
		u.want(run(plain.URL, curl+` --noproxy '*'`, both...), 7, "", "connect")
		byName := strings.Replace(plain.URL, "127.0.0.1", "localhost", 1)
		name := []string{"--allow-host", strings.TrimPrefix(byName, "http://")}
		u.want(run(byName, curl, name...), 22, "", "resolves to a private address")
		u.want(run(byName, curl, append(name, both...)...), 0, "1.2.3\n")
		want := fmt.Sprintf(`"refused":[{"host":%q,"reason":"not_allowed","count":2}]}`, host(other))
		if got := run(other.URL, curl+";"+curl, append(both, "--json")...); !strings.Contains(got.Stdout, want) || got.Stderr != "" {
			u.Errorf("got %+v, want %s", got, want)
		}
		if reached.Load() {
			u.Error("a server that was not allowed was reached")
		}
	})
}
