package integration

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/app/server/refusal"
	"github.com/cellblock-run/cellblock/internal/app/server/runs"
	"github.com/cellblock-run/cellblock/internal/testing/testrig"
)

// daemon is a real `supervisor serve`. Every exchange with it is held to its OpenAPI document.
type daemon struct {
	t                *testing.T
	cmd              *exec.Cmd
	logPath          string
	exited           chan struct{}
	network, address string
	url, token       string
	client           *http.Client
}

type daemonOptions struct {
	config    string
	args, env []string
	tcp       bool
}

const twoTenants = `"tenants":{"ann":{"token":"token-of-ann-0123456789"},"bob":{"token":"token-of-bob-0123456789"}}`

// socketPath is short enough for a socket, which a test's own folder may not be.
func socketPath(t *testing.T) string {
	dir, err := os.MkdirTemp("", "sock")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	return filepath.Join(dir, "s")
}

func startDaemon(t *testing.T, o daemonOptions) *daemon {
	t.Helper()
	listen := "unix:" + socketPath(t)
	if o.tcp {
		listen = "127.0.0.1:0"
	}
	args := []string{"serve", "--listen", listen, "--pool", "2"}
	if o.config != "" {
		args = append(args, "--config", testrig.File(t, "config.json", o.config))
	}
	d := &daemon{t: t, cmd: testrig.Command(t, append(args, o.args...)...), exited: make(chan struct{})}
	d.cmd.Env = append(append(d.cmd.Env, "CELLBLOCK_TOKEN="), o.env...)
	d.logPath = filepath.Join(t.TempDir(), "log")
	log, err := os.Create(d.logPath)
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	d.cmd.Stderr = log
	if err := d.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = d.cmd.Wait()
		close(d.exited)
	}()
	t.Cleanup(func() {
		if <-d.exited; t.Failed() {
			t.Logf("the daemon's log ends:\n%s", d.log()[max(0, len(d.log())-3000):])
		}
	})
	d.until("it listens", func() bool {
		match := regexp.MustCompile(`"url":"([^"]+)"`).FindStringSubmatch(d.log())
		if match != nil {
			d.url = match[1]
		}
		return match != nil
	})
	d.network, d.address = "tcp", d.url[strings.LastIndex(d.url, "/")+1:]
	if path, ok := strings.CutPrefix(d.url, "unix:"); ok {
		d.network, d.address, d.url = "unix", path, "http://cellblock"
	}
	d.client = &http.Client{Timeout: 5 * time.Minute, Transport: &http.Transport{
		DialContext: func(context.Context, string, string) (net.Conn, error) { return net.Dial(d.network, d.address) },
	}}
	return d
}

func (d *daemon) log() string {
	text, _ := os.ReadFile(d.logPath)
	return string(text)
}

// as returns a client with the token of one of twoTenants.
func (d *daemon) as(tenant string) *daemon {
	other := *d
	other.token = "token-of-" + tenant + "-0123456789"
	return &other
}

func (d *daemon) until(what string, holds func() bool) {
	d.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		select {
		case <-d.exited:
			d.t.Fatalf("the daemon exited before %s", what)
		default:
		}
		if time.Now().After(deadline) {
			d.t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func (d *daemon) signal(signal syscall.Signal) {
	if err := d.cmd.Process.Signal(signal); err != nil {
		d.t.Error(err)
	}
}

func (d *daemon) exitCode() int {
	<-d.exited
	return d.cmd.ProcessState.ExitCode()
}

// served has the fields of every kind of answer.
type served struct {
	runs.View
	status  int
	header  http.Header
	body    string
	Error   refusal.Error
	Runs    []runs.Summary
	listing []cell.Frame
}

func (d *daemon) send(ctx context.Context, method, path, body string, header ...string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, d.url+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	if d.token != "" {
		request.Header.Set("Authorization", "Bearer "+d.token)
	}
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	return d.client.Do(request)
}

// do may be called on any goroutine.
func (d *daemon) do(method, path, body string, header ...string) (a served) {
	d.t.Helper()
	response, err := d.send(d.t.Context(), method, path, body, header...)
	if err != nil {
		d.t.Errorf("%s %s: %v", method, path, err)
		return a
	}
	defer response.Body.Close()
	data, _ := io.ReadAll(response.Body)
	a.status, a.header, a.body = response.StatusCode, response.Header, string(data)
	d.holdToDocument(method, path, body, a)
	if bytes.HasPrefix(data, []byte(`{"frames":`)) {
		_ = json.Unmarshal(data, &struct{ Frames *[]cell.Frame }{&a.listing})
	} else {
		_ = json.Unmarshal(data, &a)
	}
	return a
}

func (d *daemon) ok(method, path, body string, header ...string) served {
	d.t.Helper()
	a := d.do(method, path, body, header...)
	if a.status/100 != 2 {
		d.t.Fatalf("%s %s %.200s: %d %s", method, path, body, a.status, a.body)
	}
	return a
}

func (d *daemon) refused(method, path, body string, code refusal.Code, says string, header ...string) served {
	d.t.Helper()
	a := d.do(method, path, body, header...)
	if a.status != code.Status() || a.Error.Code != code || !strings.Contains(a.Error.Message, says) {
		d.t.Errorf("%s %s %.200s: got %d %.300s, want %s with %q", method, path, body, a.status, a.body, code, says)
	}
	return a
}

// open returns the path of a new run.
func (d *daemon) open(body string) string {
	d.t.Helper()
	return d.ok("POST", "/v1/runs", body).header.Get("Location")
}

func (d *daemon) feed(run, source string) served {
	d.t.Helper()
	body, _ := json.Marshal(map[string]string{"source": source})
	return d.ok("POST", run+"/cells", string(body))
}

func (d *daemon) answer(run string, call cell.Call, value string) served {
	d.t.Helper()
	return d.ok("POST", run+"/results", `{"results":[{"key":"`+call.Key+`","value":`+value+`}]}`)
}

// completes checks the value of an answer's last frame.
func (d *daemon) completes(a served, want string) {
	d.t.Helper()
	frame := a.Frame
	if n := len(a.listing); n > 0 {
		frame = &a.listing[n-1]
	}
	if frame == nil || string(frame.Outcome.Value) != want {
		d.t.Errorf("got %d %.600s, want the value %s", a.status, a.body, want)
	}
}

// metric returns a series' value, or -1.
func (d *daemon) metric(series string) float64 {
	_, rest, found := strings.Cut(d.do("GET", "/metrics", "").body, "\n"+series+" ")
	if !found {
		return -1
	}
	line, _, _ := strings.Cut(rest, "\n")
	value, _ := strconv.ParseFloat(line, 64)
	return value
}

func (d *daemon) untilMetric(series string, want float64) {
	d.t.Helper()
	d.until(series+" is "+strconv.Itoa(int(want)), func() bool { return d.metric(series) == want })
}

// spin keeps a runaway cell going until stop.
func (d *daemon) spin() (stop func()) {
	ctx, cancel := context.WithCancel(d.t.Context())
	go func() {
		if response, err := d.send(ctx, "POST", "/v1/run", `{"cells":["for(;;);"]}`); err == nil {
			response.Body.Close()
		}
	}()
	return cancel
}

// patient ceilings keep a runaway cell going however slow the machine is.
const patientLimits = `"limits":{"timeMs":600000,"steps":1000000000000}`

var serviceDocument = sync.OnceValues(func() (*openapi3.T, error) {
	return openapi3.NewLoader().LoadFromFile(filepath.Join(testrig.Root(), "internal/app/server/openapi.json"))
})

func (d *daemon) holdToDocument(method, path, body string, a served) {
	d.t.Helper()
	doc, err := serviceDocument()
	if err != nil {
		d.t.Error(err)
		return
	}
	check := func(what string, content *openapi3.MediaType, text string) {
		var value any
		if content == nil {
			d.t.Errorf("%s %s: the document has no such %s", method, path, what)
		} else if err := json.Unmarshal([]byte(text), &value); err != nil {
			d.t.Errorf("%s %s: the %s is not JSON: %.200s", method, path, what, text)
		} else if err := content.Schema.Value.VisitJSON(value); err != nil {
			d.t.Errorf("%s %s: the %s does not match the document: %.600v", method, path, what, err)
		}
	}
	if a.status >= 400 {
		check("refusal", doc.Components.Responses["Refused"].Value.Content.Get(a.header.Get("Content-Type")), a.body)
		if busy := a.status == 429 || a.status == 503; busy != (a.header.Get("Retry-After") != "") {
			d.t.Errorf("%s %s: a %d has Retry-After %q", method, path, a.status, a.header.Get("Retry-After"))
		}
		return
	}
	path, _, _ = strings.Cut(path, "?")
	if strings.Contains(path, "/files/") {
		return // raw bytes, both ways
	}
	path = regexp.MustCompile(`/processes/\w+`).ReplaceAllString(regexp.MustCompile(`^/v1/jails/\w+`).ReplaceAllString(path, "/v1/jails/{id}"), "/processes/{process}")
	operation := doc.Paths.Value(regexp.MustCompile(`^/v1/runs/\w+`).ReplaceAllString(path, "/v1/runs/{id}")).GetOperation(method)
	if body != "" {
		check("request", operation.RequestBody.Value.Content.Get("application/json"), body)
	}
	if response := operation.Responses.Status(a.status); response == nil {
		d.t.Errorf("%s %s: the document has no status %d", method, path, a.status)
	} else if a.body != "" && path != "/metrics" && path != "/v1/declarations" {
		check("answer", response.Value.Content.Get(a.header.Get("Content-Type")), a.body)
	}
}
