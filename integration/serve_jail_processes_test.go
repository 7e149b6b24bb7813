package integration

import (
	"bufio"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/cellblock-run/cellblock/internal/app/server/jails"
	"github.com/cellblock-run/cellblock/internal/app/server/refusal"
)

func TestJailedProcesses(t *testing.T) {
	t.Parallel()
	shared := grantedDaemon(t, `{"maxProcesses":2,"limits":{"memoryBytes":67108864,"tmpBytes":1048576}}`, `,"maxKeptBytes":33554432`)
	for name, test := range map[string]func(*testing.T, *daemon, string){
		"launch": exactLaunch, "keys": keyedStart, "stdin": keyedStdin, "latest": latestOutput, "lossless": losslessOutput,
		"stream": streamedOutput, "kill": killedTree, "forgotten": forgottenProcesses,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := *shared
			d.t = t
			test(t, &d, d.openJail(`{}`))
		})
	}
}

func exactLaunch(t *testing.T, d *daemon, jail string) {
	r := d.readAll(d.startIn(jail, `{"argv":["sh","-c","printf '%s|' \"$@\" \"$A\" $PWD; cat; echo err >&2; exit 3","sh","private a $b","","*"],
		"env":{"A":"x=y"},"cwd":"/usr","stdin":{"$bytes":"AP8="}}`))
	if outcome, _ := json.Marshal(r.Outcome); r.stdout != "private a $b||*|x=y|/usr|\x00\xff" || r.stderr != "err\n" || !strings.HasPrefix(string(outcome), `{"type":"exited","code":3`) {
		t.Errorf("got %+v, %s", r, outcome)
	}
	d.scriptPrints(jail, "pwd; cat", "/tmp\n")
	for body, says := range map[string]string{
		`{}`: "argv", `{"argv":"ls"}`: "a list", `{"argv":["private-absent"]}`: "private-absent", `{"argv":["/etc"]}`: "/etc", `{"argv":["a\u0000"]}`: "NUL",
		shell("", `,"cwd":"absent"`): "enter absent", shell("", `,"env":{"a=b":""}`): "a=b", shell("", `,"timeMs":-1`): "timeMs",
		shell("", `,"keepBytes":1`): "keepBytes", shell("", `,"stdin":1`): "$bytes", shell(strings.Repeat("x", 1<<20), ""): "on stdin",
	} {
		d.refused("POST", jail+"/processes", body, refusal.InvalidRequest, says)
	}
	if list := decoded[struct{ Processes []jails.ProcessView }](d, d.ok("GET", jail+"/processes", "")).Processes; len(list) != 2 || list[0].ID != r.ID {
		t.Errorf("the list is %+v", list)
	}
	d.until("it is logged", func() bool { return strings.Contains(d.log(), r.ID) })
	if strings.Contains(d.log(), "private") {
		t.Error("the log has an argument, or output")
	}
}

func keyedStart(t *testing.T, d *daemon, jail string) {
	start := func() served {
		return d.ok("POST", jail+"/processes", shell("echo once >> f", ""), "Idempotency-Key", "k")
	}
	d.refused("POST", jail+"/processes", `{"argv":["absent"]}`, refusal.InvalidRequest, "absent", "Idempotency-Key", "k")
	process := start().header.Get("Location")
	d.waitFor(process)
	if again := start().header; again.Get("Location") != process || again.Get("Idempotent-Replayed") != "true" {
		t.Errorf("a repeat got %v", again)
	}
	d.refused("POST", jail+"/processes", shell("true", ""), refusal.Conflict, "another body", "Idempotency-Key", "k")
	d.ok("DELETE", process, "")
	d.refused("POST", jail+"/processes", shell("echo once >> f", ""), refusal.Conflict, "no longer kept", "Idempotency-Key", "k")
	d.scriptPrints(jail, "cat f", "once\n")
}

func keyedStdin(t *testing.T, d *daemon, jail string) {
	process := d.startIn(jail, `{"argv":["cat"],"stdin":"a","openStdin":true}`)
	for _, key := range []string{"1", "1", "2", "1"} {
		d.ok("POST", process+"/stdin", `{"data":"`+key+`"}`, "Idempotency-Key", key)
	}
	d.ok("POST", process+"/stdin", `{"data":"z","close":true}`, "Idempotency-Key", "3")
	if r := d.readAll(process); r.stdout != "a12z" {
		t.Errorf("got %+v", r)
	}
	d.ok("POST", process+"/stdin", `{"data":"z","close":true}`, "Idempotency-Key", "3")
	d.refused("POST", process+"/stdin", `{"data":"z"}`, refusal.Conflict, "has ended")
	d.refused("POST", d.startIn(jail, shell("sleep 999", ""))+"/stdin", `{"data":"z"}`, refusal.Conflict, "openStdin")
	// A program may end while its stdin is open, and full.
	d.waitFor(d.startIn(jail, shell("true", `,"openStdin":true,"stdin":"`+strings.Repeat("x", 1<<20)+`"`)))
}

func counted(to int) string {
	var text strings.Builder
	for n := range to {
		fmt.Fprintln(&text, n+1)
	}
	return text.String()
}

func latestOutput(t *testing.T, d *daemon, jail string) {
	process, all := d.startIn(jail, shell("seq 100000", `,"keepBytes":65536`)), counted(100_000)
	size := d.waitFor(process).OutputBytes
	r := d.readAll(process)
	if size != int64(len(all)) || r.stdout != all[r.dropped:] || len(r.stdout) > 65536 || len(r.stdout) < 65000 {
		t.Errorf("of %d bytes, %d were dropped and %d kept", size, r.dropped, len(r.stdout))
	}
	if out := d.outputAt(process, size-3); string(out.Chunks[0].Data) != "00\n" || out.Dropped != 0 || out.Process == nil {
		t.Errorf("got %+v", out)
	}
	d.refused("GET", fmt.Sprintf("%s/output?offset=%d", process, size+1), "", refusal.InvalidRequest, "past")
	d.refused("GET", process+"/output?offset=-1", "", refusal.InvalidRequest, "offset")
}

func losslessOutput(t *testing.T, d *daemon, jail string) {
	const small = `,"keepBytes":65536,"lossless":true`
	if r := d.readAll(d.startIn(jail, shell("seq 200000 & seq 100000 >&2; wait", small))); r.stdout != counted(200_000) || r.stderr != counted(100_000) {
		t.Errorf("got %d and %d bytes, and lost %d", len(r.stdout), len(r.stderr), r.dropped)
	}
	// Its last output waits for room after the program itself has gone.
	process := d.startIn(jail, shell("seq 18000; touch done", small))
	d.until("it has written all", func() bool { return d.do("GET", jail+"/files/tmp/done", "").status == 200 })
	if r := d.readAll(process); r.stdout != counted(18_000) {
		t.Errorf("got %d bytes, and lost %d", len(r.stdout), r.dropped)
	}
	process = d.startIn(jail, shell("yes", small))
	d.outputAt(process, 0)
	d.ok("POST", process+"/kill", "")
	if r := d.readAll(process); r.dropped != 0 || r.Outcome.Type != "killed" {
		t.Errorf("a kill lost %d bytes, and gave %+v", r.dropped, r.Outcome)
	}
}

func streamedOutput(t *testing.T, d *daemon, jail string) {
	process := d.startIn(jail, shell("printf ab; read -r line; printf $line >&2", `,"openStdin":true`))
	d.outputAt(process, 0)
	if a := d.ok("GET", process+"/output?offset=2&waitMs=1", ""); a.body != `{"chunks":[],"next":2}`+"\n" {
		t.Errorf("got %s", a.body)
	}
	stream, err := d.send(t.Context(), "GET", process+"/output?offset=1", "", "Accept", "application/x-ndjson")
	if err != nil {
		t.Fatal(err)
	}
	defer stream.Body.Close()
	lines := bufio.NewScanner(stream.Body)
	if lines.Scan(); lines.Text() != `{"chunks":[{"stream":"stdout","offset":1,"data":"Yg=="}],"next":2}` {
		t.Errorf("got %s", lines.Text())
	}
	d.ok("POST", process+"/stdin", `{"data":"c\n"}`)
	rest := ""
	for lines.Scan() {
		rest += lines.Text()
	}
	if !strings.Contains(rest, `{"stream":"stderr","offset":2,"data":"Yw=="}`) || !strings.Contains(rest, `"state":"ended"`) {
		t.Errorf("got %s", rest)
	}
}

func killedTree(t *testing.T, d *daemon, jail string) {
	process, mark := d.startSleeper(jail)
	other := d.startIn(jail, shell("trap 'echo bye; exit' TERM; echo up; while sleep 0.05; do :; done", ""))
	d.refused("POST", jail+"/processes", shell("true", ""), refusal.TooManyRuns, "maxProcesses")
	if v := decoded[jails.ProcessView](d, d.ok("POST", process+"/wait", `{"waitMs":1}`)); v.State != "running" {
		t.Errorf("got %+v", v)
	}
	for range 2 {
		if v := decoded[jails.ProcessView](d, d.ok("POST", process+"/kill", "")); v.Outcome.Type != "killed" || hostSees(mark) {
			t.Errorf("got %+v, and its child lives: %v", v.Outcome, hostSees(mark))
		}
	}
	d.outputAt(other, 0)
	d.refused("POST", other+"/kill", `{"signal":"SIGNOPE"}`, refusal.InvalidRequest, "SIGNOPE")
	d.ok("POST", other+"/kill", `{"signal":"SIGTERM"}`)
	if r := d.readAll(other); r.stdout != "up\nbye\n" {
		t.Errorf("got %+v", r)
	}
	if o := d.waitFor(d.startIn(jail, shell("sleep 999", `,"timeMs":20`))).Outcome; o.Reason != "deadline" || d.jailView(jail).State != "open" {
		t.Errorf("got %+v", o)
	}
}

// Together they would be far over maxKeptBytes, if each kept its room.
func forgottenProcesses(t *testing.T, d *daemon, jail string) {
	var processes []string
	for range 257 {
		processes = append(processes, d.startIn(jail, `{"argv":["true"]}`))
		d.waitFor(processes[len(processes)-1])
	}
	d.refused("GET", processes[0], "", refusal.NotFound, "last 256")
	if r := d.readAll(processes[1]); r.Outcome.Type != "exited" {
		t.Errorf("got %+v", r)
	}
}

func TestJailsGiveBackTheBytesThatTheyKept(t *testing.T) {
	t.Parallel()
	d := grantedDaemon(t, `{}`, `,"maxKeptBytes":1500000`)
	fill := func(jail string) (process string) {
		process = d.startIn(jail, shell("head -c 1000000 /dev/zero", `,"openStdin":true`))
		d.waitFor(process)
		d.refused("POST", jail+"/processes", shell("true", ""), refusal.TooManyRuns, "maxKeptBytes")
		return process
	}
	jail := d.openJail(`{}`)
	d.ok("DELETE", fill(jail), "")
	fill(jail)
	d.ok("DELETE", jail, "")
	fill(d.openJail(`{}`))
}
