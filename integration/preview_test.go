package integration

import (
	"bufio"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/coder/websocket"

	"github.com/cellblock-run/cellblock/internal/testing/testrig"
)

func TestPreviewServesCallsAndReloads(t *testing.T) {
	file := testrig.File(t, "a.tsx", `export default function App({ who }) {
		useEffect(() => void tools.echo({ who }).then((reply) => emit("echoed", reply)), []);
		return <button autoFocus>first</button>;
	}`)
	cmd := testrig.Command(t, "preview", file, "--flow", "echo=cat", "--props", testrig.File(t, "props.json", `{"who":"me"}`), "--boot-time", "2m")
	pipe, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	stdout := bufio.NewScanner(pipe)
	stdout.Scan()
	url := stdout.Text()
	origin, _, _ := strings.Cut(url, "/?token=")
	var page *websocket.Conn
	connect := func() {
		if page, _, err = websocket.Dial(t.Context(), url, &websocket.DialOptions{HTTPHeader: map[string][]string{"Origin": {origin}}}); err != nil {
			t.Fatal(err)
		}
	}
	expect := func(wants ...string) {
		_, message, err := page.Read(t.Context())
		for _, want := range wants {
			if err != nil || !strings.Contains(string(message), want) {
				t.Fatalf("got %s, %v; want %s", message, err, want)
			}
		}
	}

	connect()
	expect(`"first"`, `"focus":2`) // a move of the focus is passed on by default
	if stdout.Scan(); stdout.Text() != `{"name":"echoed","data":{"who":"me"}}` {
		t.Errorf("got %q", stdout.Text())
	}
	// As editors save: by renaming a new file over the old one.
	if err := os.Rename(testrig.File(t, "b.tsx", `export default () => <p>second</p>`), file); err != nil {
		t.Fatal(err)
	}
	expect(`"reload":true`)
	_ = page.CloseNow()
	connect()
	defer page.CloseNow() //nolint:errcheck // the server has gone by then
	expect(`"second"`)
	if err := cmd.Process.Signal(syscall.SIGINT); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Wait(); err != nil {
		t.Errorf("after Ctrl-C: %v", err)
	}
}

func TestPreviewRefusesWrongUsage(t *testing.T) {
	file := testrig.File(t, "a.tsx", `export default () => null`)
	for want, args := range map[string][]string{
		"missing.tsx":        {"missing.tsx"},
		"loopback":           {file, "--listen", ":0"},
		"want a JSON object": {file, "--props", testrig.File(t, "props.json", `[1]`)},
		"invalid CPU share":  {file, "--cpu-share", "50"},
		"invalid origin":     {file, "--image-origin", "img.example"},
	} {
		if got := testrig.CLI(t, append([]string{"preview"}, args...)...); got.Code != 2 || got.Stdout != "" || !strings.Contains(got.Stderr, want) {
			t.Errorf("%q: got %+v, want exit 2 and %q", args, got, want)
		}
	}
}
