package flow_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/flow"
	"github.com/cellblock-run/cellblock/internal/testing/testrig"
	"github.com/cellblock-run/cellblock/jail"
)

// folder is made by a script, which spares a test's own programs "text file busy".
func folder(t *testing.T, script string) string {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, _ = filepath.EvalSymlinks(t.TempDir())
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return cmd.Dir
}

func command(t *testing.T, o flow.CommandOptions) cell.Flow {
	t.Helper()
	f, err := flow.Command(o)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func script(t *testing.T, policy jail.Policy, text string) cell.Flow {
	t.Helper()
	return command(t, flow.CommandOptions{Argv: []string{"sh", "-c", text}, Jail: &policy})
}

func answers(t *testing.T, f cell.Flow, input, want string) {
	t.Helper()
	if got, err := f.Run(t.Context(), cell.Call{Input: json.RawMessage(input), Key: "k"}); string(got) != want || err != nil {
		t.Errorf("got %.500s, %v; want %.500s", got, err, want)
	}
}

func fails(t *testing.T, f cell.Flow, input string, says ...string) string {
	t.Helper()
	got, err := f.Run(t.Context(), cell.Call{Input: json.RawMessage(input)})
	for _, part := range says {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got %.500s, %v; want an error with %q", got, err, part)
		}
	}
	return err.Error()
}

func TestJailedFilesystemServerHasOnlyItsFolder(t *testing.T) {
	t.Parallel()
	dir := folder(t, "mkdir notes; echo hidden > beside; ln -s ../beside notes/link")
	argv := referenceServer(t, "filesystem", dir) // its own arguments allow all of dir
	gives(t, open(t, flow.MCPOptions{Argv: argv}), "read_text_file", `{"path":"`+dir+`/beside"}`, "hidden")

	s := open(t, flow.MCPOptions{Argv: argv, Jail: &jail.Policy{ReadOnly: []string{testrig.NPM(t, serversFolder)}, ReadWrite: []string{dir + "/notes"}}})
	gives(t, s, "write_file", `{"path":"`+dir+`/notes/a","content":"héllo"}`, "Successfully")
	gives(t, s, "read_text_file", `{"path":"`+dir+`/notes/a"}`, "héllo")
	if got, err := os.ReadFile(dir + "/notes/a"); string(got) != "héllo" {
		t.Errorf("the host has %q, %v", got, err)
	}
	gives(t, s, "list_allowed_directories", "{}", dir+`"`)
	gives(t, s, "list_directory", `{"path":"`+dir+`"}`, `{"content":"[DIR] notes"}`)
	for path, says := range map[string]string{"/beside": "ENOENT", "/notes/../beside": "ENOENT", "/notes/link": "not exist"} {
		fails(t, s.Flows()["s.read_text_file"], `{"path":"`+dir+path+`"}`, says)
	}
}

func TestJailedCommandHasOnlyWhatItWasGiven(t *testing.T) {
	t.Parallel()
	dir := folder(t, `mkdir in out; echo 1 > in/a; echo 2 > beside
		printf '#!/bin/sh\ntouch /tmp/seen; cat in/a > out/a; echo "\\"$(echo * $A $HOME $CELLBLOCK_CALL_KEY)\\""' > tool; chmod 700 tool`)
	policy := jail.Policy{ReadOnly: []string{dir + "/in"}, ReadWrite: []string{dir + "/out"}}
	answers(t, command(t, flow.CommandOptions{Argv: []string{"./tool"}, Dir: dir, Env: map[string]string{"A": "a"}, Jail: &policy}), "", `"in out tool a k"`)
	if got, _ := os.ReadFile(dir + "/out/a"); string(got) != "1\n" || len(policy.ReadOnly) != 1 {
		t.Errorf("the host has %q, and the caller's policy is %v", got, policy)
	}
	fails(t, script(t, policy, "cat '"+dir+"/beside'"), "", "exit code 1", "No such file")
	fails(t, script(t, policy, "touch '"+dir+"/in/b'"), "", "Read-only")

	fresh := script(t, jail.Policy{}, `mkdir once && echo "\"$PWD\""`)
	answers(t, fresh, "", `"/tmp"`)
	answers(t, fresh, "", `"/tmp"`)
	large := `"` + strings.Repeat("é", 1<<20) + `"`
	answers(t, script(t, jail.Policy{}, "cat"), large, large)
	answers(t, script(t, jail.Policy{}, "setsid sleep 1000 & echo 1"), large, "1")
}

func TestJailedProgramIsFound(t *testing.T) {
	dir := folder(t, `mkdir shims real data; printf '#!/bin/sh\necho 1' > real/tool; printf '#!/absent' > shims/cat; chmod +x real/tool shims/cat
		ln -s ../real/tool shims/tool; ln -s ../real data/link; ln -s ../data/link/tool shims/indirect`)
	t.Setenv("PATH", dir+"/shims")
	answers(t, command(t, flow.CommandOptions{Argv: []string{"tool"}, Jail: &jail.Policy{}}), "", "1")
	answers(t, command(t, flow.CommandOptions{Argv: []string{"cat"}, Jail: &jail.Policy{}}), "2", "2")
	fails(t, command(t, flow.CommandOptions{Argv: []string{dir + "/shims/cat"}, Jail: &jail.Policy{}}), "", "interpreter")
	for _, program := range []string{dir + "/data/link/tool", "indirect"} {
		_, err := flow.Command(flow.CommandOptions{Argv: []string{program}, Jail: &jail.Policy{ReadWrite: []string{dir + "/data"}}})
		if err == nil || !strings.Contains(err.Error(), "a link that the jail may rewrite") {
			t.Errorf("%s: got %v", program, err)
		}
	}
}

func TestJailedFlowsFailClosed(t *testing.T) {
	t.Parallel()
	dir := folder(t, "mkdir data")
	argv := []string{"touch", dir + "/ran"}
	for _, policy := range []jail.Policy{{ReadOnly: []string{dir + "/absent"}}, {AllowHosts: []string{"*"}}} {
		_, commandErr := flow.Command(flow.CommandOptions{Argv: argv, Jail: &policy})
		_, serverErr := flow.MCP(t.Context(), flow.MCPOptions{Name: "s", Argv: argv, Jail: &policy})
		if !errors.Is(commandErr, jail.ErrPolicy) || !errors.Is(serverErr, jail.ErrPolicy) {
			t.Errorf("%v: got %v and %v", policy, commandErr, serverErr)
		}
	}
	f := command(t, flow.CommandOptions{Argv: argv, Jail: &jail.Policy{ReadWrite: []string{dir + "/data"}}})
	if err := errors.Join(os.Remove(dir+"/data"), os.Symlink(".", dir+"/data")); err != nil {
		t.Fatal(err)
	}
	fails(t, f, "", "could not start", "symbolic link")
	if _, err := os.Stat(dir + "/ran"); err == nil {
		t.Error("the program ran")
	}
}

func TestJailedCommandNamesItsLimits(t *testing.T) {
	t.Parallel()
	fails(t, script(t, jail.Policy{Limits: jail.Limits{Time: 20 * time.Millisecond}}, "sleep 1000"), "", "was killed (deadline")
	fails(t, script(t, jail.Policy{Limits: jail.Limits{MemoryBytes: 32 << 20}}, "echo last words >&2; tail /dev/zero"), "", "was killed (memory", "last words")
	fails(t, command(t, flow.CommandOptions{Argv: []string{"yes"}, MaxOutputBytes: 1000, Jail: &jail.Policy{}}), "", "cap of 1000 bytes")

	var charged time.Duration
	fails(t, command(t, flow.CommandOptions{
		Argv: []string{"sh", "-c", "(while :; do :; done &); sleep 1000"}, OnCPU: func(cpu time.Duration) { charged = cpu },
		Jail: &jail.Policy{Limits: jail.Limits{CPU: 200 * time.Millisecond}},
	}), "", "was killed (cpu")
	if charged < 200*time.Millisecond {
		t.Errorf("an orphan that used 200 ms was charged %v", charged)
	}
}

// shellServer is an MCP server whose one tool runs the script {"sh": ...}.
const shellServer = `require("readline").createInterface(process.stdin).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  let result = { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "a", version: "1" }, tools: [{ name: "sh", inputSchema: { type: "object" } }] };
  if (method === "tools/call") {
    const { status, stdout, stderr } = require("child_process").spawnSync("sh", ["-c", params.arguments.sh]);
    result = { isError: status !== 0, content: [{ type: "text", text: "" + stdout + stderr }] };
  }
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
})`

func TestJailedServerStartsAgainInANewJail(t *testing.T) {
	t.Parallel()
	policy := jail.Policy{Limits: jail.Limits{MemoryBytes: 128 << 20}}
	sh := open(t, flow.MCPOptions{Argv: []string{"node", "-e", shellServer}, Env: map[string]string{"A": "a"}, Jail: &policy}).Flows()["s.sh"]
	const look = `{"sh":"mkdir /tmp/once && echo $(hostname) $(env | grep -v PWD)"}`
	answers(t, sh, look, `"jail A=a\n"`)
	fails(t, sh, look, "File exists")
	fails(t, sh, `{"sh":"tail /dev/zero"}`, "it was killed (memory")
	answers(t, sh, look, `"jail A=a\n"`)
	fails(t, sh, `{"sh":"kill -9 $PPID"}`, "it was killed by signal SIGKILL")
	answers(t, sh, look, `"jail A=a\n"`)
}

func TestJailedFlowsNameRefusedHosts(t *testing.T) {
	t.Parallel()
	handler := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, 7) })
	allowed, other := httptest.NewServer(handler), httptest.NewServer(handler)
	defer allowed.Close()
	defer other.Close()
	policy := jail.Policy{AllowHosts: []string{allowed.Listener.Addr().String()}}
	refusal := "(its jail refused: " + other.Listener.Addr().String() + " is not an allowed host)"
	answers(t, script(t, policy, "curl -fs "+allowed.URL), "", "7")
	fails(t, script(t, policy, "curl -fs "+other.URL), "", "exit code 22", refusal)

	sh := open(t, flow.MCPOptions{Argv: []string{"node", "-e", shellServer}, Jail: &policy}).Flows()["s.sh"]
	answers(t, sh, `{"sh":"curl -fs `+allowed.URL+`"}`, `"7"`)
	for range 2 {
		fails(t, sh, `{"sh":"curl -fs `+other.URL+`"}`, refusal)
	}
	if message := fails(t, sh, `{"sh":"false"}`, "failed"); strings.Contains(message, "refused") {
		t.Errorf("an earlier call's refusal is blamed: %s", message)
	}
	_, err := flow.MCP(t.Context(), flow.MCPOptions{Name: "s", Argv: []string{"curl", "-fs", other.URL}, Jail: &policy})
	if err == nil || !strings.Contains(err.Error(), "exit code 22 "+refusal) {
		t.Errorf("got %v", err)
	}
}

func TestAnOrdinaryUserJailsFlowsToo(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("the other tests have shown that")
	}
	t.Parallel()
	asUser := func(argv ...string) ([]byte, error) {
		cmd := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
		cmd.Dir, cmd.SysProcAttr = "/", &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 4321, Gid: 4321}}
		return cmd.CombinedOutput()
	}
	if _, err := asUser("ls", testrig.NPM(t, serversFolder)); err != nil {
		t.Skip("only root may read this checkout")
	}
	// The test's own folder is closed to others, but this link leads past it.
	if output, err := asUser("/proc/self/exe", "-test.v", "-test.run", "^TestJailed"); err != nil || !strings.Contains(string(output), "PASS: TestJailedFilesystem") {
		t.Errorf("%v\n%s", err, output)
	}
}
