package integration

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cellblock-run/cellblock/internal/app/server/refusal"
	"github.com/cellblock-run/cellblock/internal/testing/testrig"
	"github.com/cellblock-run/cellblock/module"
)

var servedModules = map[string]string{
	"app.ts":                        "import { env } from 'cellblock:params'\nimport { port } from '@/port'\nimport pad from 'pad'\nconsole.log('hi')\nexport default { env, port, pad, at: Date.now(), dice: Math.random() }",
	"tsconfig.json":                 `{"compilerOptions":{"paths":{"@/*":["./lib/*"]}}}`,
	"lib/port/index.ts":             "\ufeffexport const port: number = 80\r\n",
	"lib/bad.ts":                    "\r\nthrow new Error('no region')",
	"node_modules/pad/package.json": `{"main":"pad.js"}`,
	"node_modules/pad/pad.js":       "module.exports = '<&>'",
	".secret.json":                  "1",
	"throws.ts":                     "import './lib/bad'",
	"missing.ts":                    "import './lib/none'",
	"dot.ts":                        "import './.secret.json'",
	"up.ts":                         "import '../beside.json'",
	"builtin.ts":                    "import 'node:fs'",
	"syntax.ts":                     "export default {",
	"offends.ts":                    "export default { f() {} }",
	"stalls.ts":                     "await new Promise(() => {})",
	"spins.ts":                      "for (;;);",
	"ssh.ts": "export const a = { id: 'no-ssh', check: (i) => i.ports.includes(22) ? [{ severity: 'error', message: 'open' }] : [] }\n" +
		"export const b = { id: 'fine', check: () => [] }\nexport const c = { id: 'broken', check: (i) => i.none.x }",
}

func modulesBody(files map[string]string, more string, entries ...string) string {
	body, _ := json.Marshal(map[string]any{"files": files, "entries": entries})
	return strings.TrimSuffix(string(body), "}") + more + "}"
}

func TestServeEvaluatesModulesAsTheCLIDoes(t *testing.T) {
	t.Parallel()
	d := startDaemon(t, daemonOptions{config: "{" + patientLimits + "}"})
	root := filepath.Join(t.TempDir(), "root")
	for name, text := range servedModules {
		path := filepath.Join(root, name)
		_ = os.MkdirAll(filepath.Dir(path), 0o755) // the write would fail too
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	input := testrig.File(t, "input.json", `{"ports":[22]}`)
	for _, c := range []struct {
		command, field, more, has string
		flags, entries            []string
	}{
		{
			"eval", "results", `,"params":{"env":"prod"},"now":"2030-01-02T00:00:00Z","seed":7,"limits":{"steps":200}`, `"env":"prod","port":80,"pad":"<&>"`,
			[]string{"--param", "env=prod", "--clock=2030-01-02T00:00:00Z", "--seed", "7", "--steps", "200"},
			[]string{"./app.ts", "throws.ts", "missing.ts", "dot.ts", "up.ts", "builtin.ts", "syntax.ts", "offends.ts", "stalls.ts", "spins.ts", "tsconfig.json"},
		},
		{"policy", "findings", `,"input":{"ports":[22]}`, `"checkId":"no-ssh"`, []string{"--input", input}, []string{"ssh.ts", "throws.ts", "offends.ts"}},
	} {
		cli := testrig.Command(t, append(append([]string{c.command, "--json", "--time", "10m"}, c.flags...), c.entries...)...)
		cli.Dir = root
		want := "[" + strings.ReplaceAll(strings.TrimSpace(testrig.Exec(t, cli).Stdout), "\n", ",") + "]"
		var answer map[string]json.RawMessage
		_ = json.Unmarshal([]byte(d.ok("POST", "/v1/"+c.command, modulesBody(servedModules, c.more, c.entries...)).body), &answer)
		if got := string(answer[c.field]); got != want || !strings.Contains(got, c.has) {
			t.Errorf("%s gave\n%s\nand the CLI\n%s", c.command, got, want)
		}
		if got := string(answer["prints"]); c.command == "eval" && got != `[{"file":"./app.ts","text":"hi\n"}]` {
			t.Errorf("the prints are %s", got)
		}
	}

	for _, c := range [][3]string{
		{"policy", "export default { id: 'a', check: () => [] }", `{"findings":[]}`},
		{"eval", "export { input as default } from 'cellblock:params'", `{"results":[{"file":"a.ts","ok":true,"value":[1]}]}`},
	} {
		if got := d.ok("POST", "/v1/"+c[0], modulesBody(map[string]string{"a.ts": c[1]}, `,"input":[1]`, "a.ts")).body; got != c[2]+"\n" {
			t.Errorf("%s: got %s, want %s", c[1], got, c[2])
		}
	}
}

func TestServeBoundsModules(t *testing.T) {
	t.Parallel()
	d := startDaemon(t, daemonOptions{config: `{"limits":{"timeMs":600000,"totalMs":600000,"steps":1000000000000},"service":{"queueMs":1},
		"tenants":{"ann":{"token":"token-of-ann-0123456789","maxConcurrent":1,"operator":true},"bob":{"token":"token-of-bob-0123456789","cpuShare":0.00001}}}`})
	ann, bob := d.as("ann"), d.as("bob")
	one := func(source, more string, entries ...string) string {
		return modulesBody(map[string]string{"a.ts": source}, more, append(entries, "a.ts")...)
	}
	results := func(d *daemon, body string) []module.Result {
		var answer struct{ Results []module.Result }
		_ = json.Unmarshal([]byte(d.ok("POST", "/v1/eval", body).body), &answer)
		return answer.Results
	}

	// Neither the daemon's working directory nor an absolute path leads to a file.
	for _, path := range []string{"../guest/package.json", "./serve_modules_test.go", testrig.File(t, "host.json", `"the host's"`)} {
		if r := results(ann, one(fmt.Sprintf("export { default } from %q", path), ""))[0]; r.OK || r.Error.File != "a.ts" || !strings.Contains(r.Error.Message, "outside") && !strings.Contains(r.Error.Message, "does not exist") {
			t.Errorf("importing %s gave %s %v", path, r.Value, r.Error)
		}
	}
	if r := results(ann, one("for (;;);", `,"limits":{"timeMs":20,"totalMs":10}`, "a.ts")); !strings.Contains(r[0].Error.Message, "timeMs") ||
		r[1].Error.Type != module.Limit || !strings.Contains(r[1].Error.Message, "totalMs") {
		t.Errorf("past totalMs: %v; %v", r[0].Error, r[1].Error)
	}
	loud := "export default Array.from({length: 80}, (_, i) => ({id: 'c' + i, check() { console.log('x'.repeat(40000)); return [] }}))"
	if body := ann.ok("POST", "/v1/policy", one(loud, `,"input":1`)).body; len(body) > 1<<20+100 || !strings.HasSuffix(body, `"printsCut":true}`+"\n") {
		t.Errorf("a loud policy gave %d bytes", len(body))
	}
	long := strings.Repeat("./", 2000) + "a.ts"
	ann.refused("POST", "/v1/policy", one("export default {id: 'a', check: () => Array(20000).fill({severity: 'info', message: 'm'})}", `,"input":1`, long), refusal.TooLarge, "64 MiB")

	var params strings.Builder
	for i := range 10000 {
		fmt.Fprintf(&params, `"param%d":0,`, i)
	}
	for body, says := range map[string]string{
		`{"files":{"a.ts":""}}`:                                 `"entries"`,
		`{"entries":["a.ts"]}`:                                  `"a.ts" is not one of the "files"`,
		one("", "", "../a.ts"):                                  `"../a.ts" is not one of`,
		one("", "", make([]string, 100000)...):                  "from 1 to 256",
		`{"files":{"../a.ts":""},"entries":["../a.ts"]}`:        `"../a.ts"`,
		`{"files":{"a":"","a.ts":"","a/b":""},"entries":["a"]}`: "both a file and a folder",
		one("", `,"limits":{"calls":1}`):                        "make no calls",
		one("", `,"now":"soon"`):                                `"now"`,
		one("", `,"now":"1900-01-01T00:00:00Z"`):                `"now"`,
		one("", `,"input":1,"params":{"input":2}`):              "Give one",
		one("", `,"params":{`+params.String()+`"z":0}`):         "4096 names",
		one("", `,"root":"."`):                                  `"root"`,
	} {
		ann.refused("POST", "/v1/eval", body, refusal.InvalidRequest, says)
	}
	ann.refused("POST", "/v1/policy", one("", ""), refusal.InvalidRequest, `"input"`)

	results(bob, one("for (;;);", `,"limits":{"timeMs":500}`))
	stop := ann.spin()
	defer stop()
	ann.untilMetric(`cellblock_tenant_running{tenant="ann"}`, 1)
	for _, path := range []string{"/v1/eval", "/v1/policy"} {
		body := one("", `,"input":1`)
		d.refused("POST", path, body, refusal.Unauthorized, "")
		ann.refused("POST", path, one("", `,"input":1,"limits":{"timeMs":600001}`), refusal.OverCeiling, "timeMs")
		ann.refused("POST", path, body, refusal.TooManyRequests, "")
		bob.refused("POST", path, body, refusal.OverCPUShare, "")
	}
}
