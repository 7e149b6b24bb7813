package integration

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/cellblock-run/cellblock/internal/testing/balancer"
	"github.com/cellblock-run/cellblock/internal/testing/testpg"
	"github.com/cellblock-run/cellblock/internal/testing/testrig"
)

// No lease lapses under longLease. Under shortLease one may, on a slow machine, so its tests send requests again.
const longLease, shortLease = `"leaseMs":600000`, `"leaseMs":2000`

// fleet is daemons that share a database, and a site that their cells may fetch from.
type fleet struct {
	*testing.T
	store, config string
	site          *httptest.Server

	mu   sync.Mutex
	hits map[string]int
	// release lets the site answer for /held.
	release chan struct{}
}

// newFleet takes keys for the service section, and for the tenant ann.
func newFleet(t *testing.T, store, service, ann string) *fleet {
	f := &fleet{T: t, store: store, hits: map[string]int{}, release: make(chan struct{})}
	f.site = httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		f.mu.Lock()
		f.hits[r.URL.Path]++
		f.mu.Unlock()
		if r.URL.Path == "/held" {
			select {
			case <-f.release:
			case <-t.Context().Done():
			}
		}
	}))
	t.Cleanup(f.site.Close)
	f.config = fmt.Sprintf(`{"profile":"standard",%s,"service":{%s},"tenants":{
		"ann":{%s"token":"token-of-ann-0123456789","fetch":{"allow":["%s/"],"methods":["POST"]}},"bob":{"token":"token-of-bob-0123456789"}}}`,
		patientLimits, service, ann, f.site.URL)
	return f
}

// start adds a host, and returns a client of it for ann.
func (f *fleet) start(args ...string) *daemon {
	f.Helper()
	return startDaemon(f.T, daemonOptions{tcp: true, config: f.config, args: append(args, "--pool", "0"), env: []string{"CELLBLOCK_STORE=" + f.store}}).as("ann")
}

// balance returns a client whose requests go to the hosts in turn.
func (f *fleet) balance(hosts ...*daemon) *daemon {
	var addresses []string
	for _, host := range hosts {
		addresses = append(addresses, host.address)
	}
	front := httptest.NewServer(balancer.RoundRobin(addresses...))
	f.Cleanup(front.Close)
	client := *hosts[0]
	client.url, client.client = front.URL, front.Client()
	return &client
}

// post is a statement that has an effect on the site.
func (f *fleet) post(name string) string {
	return fmt.Sprintf("await ctx.call('fetch', {url: '%s/%s', method: 'POST'});", f.site.URL, name)
}

func (f *fleet) count(name string) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.hits["/"+name]
}

// column reads one of a run's row.
func (f *fleet) column(run, name string) string {
	f.Helper()
	value, err := testpg.Query(f.store, fmt.Sprintf("SELECT %s FROM cellblock.runs WHERE id LIKE '%%/%s'", name, path.Base(run)))
	if err != nil {
		f.Fatal(err)
	}
	return value
}

// owner is the HOST:PORT of the host that has the run's lease, or "".
func (f *fleet) owner(run string) string {
	address, _ := url.Parse(f.column(run, "address"))
	return address.Host
}

// insist sends a request until it is not refused with 503.
func (d *daemon) insist(method, path, body string, header ...string) (a served) {
	d.t.Helper()
	d.until(method+" "+path+" is answered", func() bool {
		a = d.do(method, path, body, header...)
		return a.status != http.StatusServiceUnavailable
	})
	return a
}

// later sends a request, and gives its answer when that is wanted.
func (d *daemon) later(method, path, body string, header ...string) func() served {
	answer := make(chan served, 1)
	go func() { answer <- d.do(method, path, body, header...) }()
	return func() served { return <-answer }
}

// python runs a program of the SDK's with the URL and the token, and any further arguments.
func (d *daemon) python(program string, args ...string) {
	d.t.Helper()
	python := filepath.Join(testrig.Root(), ".tools/python/bin/python")
	if _, err := os.Stat(python); err != nil {
		python = "python3"
	}
	cmd := exec.CommandContext(d.t.Context(), python, append([]string{"-B", filepath.Join(testrig.Root(), "sdk/python/tests", program), d.url, d.token}, args...)...)
	cmd.Env = append(os.Environ(), "PYTHONPATH="+filepath.Join(testrig.Root(), "sdk/python/src"))
	if result := testrig.Exec(d.t, cmd); result.Code != 0 {
		d.t.Error(result.Stderr)
	}
}

func cellBody(statements ...string) string {
	return fmt.Sprintf(`{"source":%q}`, strings.Join(statements, " "))
}
