package integration

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cellblock-run/cellblock/internal/testing/testrig"
)

func TestAConfigsJailsStartFromItsFolder(t *testing.T) {
	t.Parallel()
	servers := testrig.NPM(t, "flow/testdata/servers")
	dir := filepath.Dir(testrig.File(t, "config.json", fmt.Sprintf(`{%s, "profile": "standard",
		"flows": {"look": {"command": ["sh", "-c", "echo \"\\\"$(echo * notes/*)\\\"\""], "jail": {"ro": ["notes"]}}},
		"checkpoint": {"command": ["sh", "-c", "echo \"\\\"$(hostname)\\\"\""], "jail": {}},
		"mcpServers": {"files": {"command": %q, "args": ["."], "jail": {"ro": [%q], "rw": ["./notes"], "limits": {"procs": 64}}}}}`,
		patientLimits, servers+"/node_modules/.bin/mcp-server-filesystem", servers)))
	link := filepath.Join(t.TempDir(), "link")
	for _, err := range []error{os.Mkdir(dir+"/notes", 0o700), os.Symlink(dir, link)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	got := testrig.CLI(t, "run", "--config", link+"/config.json", "-e", `await tools.files.write_file({path: "notes/a", content: "1"});
		const beside = await tools.files.read_text_file({path: "config.json"}).catch((e) => /ENOENT/.test(e.message));
		return [await tools.look(), beside, (await ctx.checkpoint()).checkpoint].join()`)
	if got.Code != 0 || !strings.Contains(got.Stdout, "notes notes/a,true,jail") {
		t.Errorf("got %+v", got)
	}
}

func TestATenantsJailsAreReloadedAndCharged(t *testing.T) {
	t.Parallel()
	file := testrig.File(t, "a", "1")
	config := func(jail string) string {
		return tenantsConfig(tenantEntry("ann", "ann", fmt.Sprintf(`,"operator":true,"flows":{"read":{"command":["cat",%q],"jail":%s},
			"burn":{"command":["sh","-c","while :; do :; done"],"jail":{"limits":{"cpuMs":500}}}}`, file, jail)))
	}
	d := startDaemon(t, daemonOptions{config: config(fmt.Sprintf(`{"ro":[%q]}`, file))}).as("ann")
	run := d.open("")
	call := func(source string) served { return d.ok("POST", "/v1/run", `{"cells":[{"source":"`+source+`"}]}`) }
	d.completes(call("ctx.done(await ctx.call('read'))"), "1")
	d.reload(config(`{"ro":["absent"]}`), "the old one stays in use", "absent")
	d.reload(config(`{}`), `"newFlows":["ann"]`)
	d.completes(d.feed(run, "ctx.done(/No such file/.test((await ctx.call('read')).error.message))"), "true")

	d.completes(call("ctx.done(/killed .cpu/.test((await ctx.call('burn')).error.message))"), "true")
	if used := d.metric(`cellblock_tenant_cpu_seconds_total{tenant="ann"}`); used < 0.5 {
		t.Errorf("the tenant was charged %v s for a command that used 0.5 s", used)
	}
}
