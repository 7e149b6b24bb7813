package integration

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/cellblock-run/cellblock/internal/app/server/jails"
	"github.com/cellblock-run/cellblock/internal/app/server/refusal"
	"github.com/cellblock-run/cellblock/internal/host/jail/spawn"
	"github.com/cellblock-run/cellblock/internal/testing/testrig"
)

func TestAJailCanOnlyNarrowItsGrant(t *testing.T) {
	t.Parallel()
	dir := hostTree(t, map[string]string{
		"data/a.txt": "data", "work/sub/b.txt": "work", "workshop/c.txt": "beside", "secret/key": "secret", "real/d.txt": "real",
		"work/out": "->$D/secret", "work/up": "->..", "work/dangling": "->$D/absent", "work/planted": "->$D/secret", "alias": "->real",
	})
	at := func(text string) string { return strings.ReplaceAll(text, "$D", dir) }
	d := grantedDaemon(t, at(`{"ro":["$D/data","$D/alias"],"rw":["$D/work","$D/work/planted"],"allowHosts":["a.example:443"],
		"limits":{"timeMs":600000,"cpuMs":60000,"memoryBytes":134217728,"procs":32,"outputBytes":1000000,"tmpBytes":8388608}}`), "")

	d.as("cy").refused("POST", "/v1/jails", `{}`, refusal.NotGranted, `"jails" grant`)
	for body, says := range map[string]string{
		`{"ro":["$D/secret"]}`: "not in this tenant's grant", `{"ro":["$D/absent"]}`: "not in this tenant's grant",
		`{"rw":["$D/workshop"]}`: "not in this tenant's grant", `{"ro":["$D"]}`: "not in this tenant's grant",
		`{"rw":["$D/data"]}`: `only as "ro"`, `{"ro":["$D/work/../secret"]}`: `".."`,
		`{"ro":["$D/work/out"]}`: "symlink", `{"rw":["$D/work/up/secret"]}`: "symlink", `{"ro":["$D/work/dangling"]}`: "symlink",
		`{"rw":["$D/work/planted"]}`:   "symlink",
		`{"allowHosts":["b.example"]}`: "b.example", `{"allowHosts":["a.example"]}`: "a.example",
	} {
		d.refused("POST", "/v1/jails", at(body), refusal.NotGranted, says)
	}
	for name, over := range map[string][]int{
		"timeMs": {600001, -1}, "cpuMs": {60001, -1}, "outputBytes": {1000001, -1}, "memoryBytes": {134217729}, "procs": {33}, "tmpBytes": {8388609},
	} {
		for _, n := range over {
			d.refused("POST", "/v1/jails", fmt.Sprintf(`{"limits":{%q:%d}}`, name, n), refusal.OverCeiling, name)
		}
	}
	for body, says := range map[string]string{
		`{"ro":["work"]}`: "absolute", `{"ro":["$D/work/absent"]}`: "no such file", `{"allowHosts":["https://a.example"]}`: "no scheme",
		`{"metadata":{"a b":"c"}}`: "metadata key", `{"limits":{"steps":1}}`: "steps", `{"limits":{"memoryBytes":-1}}`: "memoryBytes", `{"r":[]}`: `"r"`,
	} {
		d.refused("POST", "/v1/jails", at(body), refusal.InvalidRequest, says)
	}
	d.refused("POST", "/v1/jails", `{"ro":[`+strings.Repeat(`"",`, 5000)+`""]}`, refusal.TooLarge, "values")

	d.scriptPrints(d.openJail(`{}`), at("cat $D/data/a.txt $D/work/sub/b.txt || echo nothing"), "nothing\n")
	jail := d.openJail(at(`{"ro":["$D/data/","$D/alias"],"rw":["$D/work/sub"],"allowHosts":["A.example:443"],"limits":{"procs":16}}`))
	p := d.jailView(jail).Policy
	if got := fmt.Sprint(p.ReadOnly, p.ReadWrite, p.AllowHosts, p.Limits.Procs, p.Limits.MemoryBytes); got != at("[$D/data $D/real] [$D/work/sub] [a.example:443] 16 134217728") {
		t.Errorf("in force: %s", got)
	}
	d.scriptPrints(jail, at("cat $D/data/a.txt $D/real/d.txt $D/secret/key; touch $D/data/new || echo new > $D/work/sub/new"), "datareal")
	if text, err := os.ReadFile(at("$D/work/sub/new")); string(text) != "new\n" {
		t.Errorf("the host got %q, %v", text, err)
	}
}

// Root's jail acts as the owner of what is granted, and a request must not choose who that is.
func TestAPartOfAGrantGivesNoMoreRightsThanTheWhole(t *testing.T) {
	t.Parallel()
	if os.Geteuid() != 0 {
		t.Skip("only root's jails change owners")
	}
	dir := hostTree(t, map[string]string{"own/f": "own", "others/f": "others"})
	if err := errors.Join(os.Chmod(dir+"/own", 0o700), os.Chmod(dir+"/others", 0o700), os.Chown(dir+"/others", 4321, 4321)); err != nil {
		t.Fatal(err)
	}
	d := grantedDaemon(t, fmt.Sprintf(`{"ro":[%q]}`, dir), "")
	for _, paths := range []string{`["$D"]`, `["$D/own","$D/others"]`, `["$D/own/f"]`} {
		jail := d.openJail(`{"ro":` + strings.ReplaceAll(paths, "$D", dir) + `}`)
		d.scriptPrints(jail, "cat "+dir+"/own/f "+dir+"/others/f", "own")
	}
	d.refused("POST", "/v1/jails", fmt.Sprintf(`{"ro":[%q]}`, dir+"/others/f"), refusal.InvalidRequest, "permission denied")
}

func TestAPathThatBecomesASymlinkGivesNothingMore(t *testing.T) {
	t.Parallel()
	dir := hostTree(t, map[string]string{"work/sub/who": "granted", "secret/who": "secret", "work/link": "->$D/secret"})
	d := grantedDaemon(t, fmt.Sprintf(`{"rw":[%q]}`, dir+"/work"), "")
	var swapping sync.WaitGroup
	stop := make(chan struct{})
	defer swapping.Wait()
	defer close(stop)
	swapping.Go(func() {
		for {
			select {
			case <-stop:
				return
			case <-time.After(100 * time.Microsecond):
				_ = unix.Renameat2(unix.AT_FDCWD, dir+"/work/sub", unix.AT_FDCWD, dir+"/work/link", unix.RENAME_EXCHANGE)
			}
		}
	})
	for opened, refused := 0, 0; opened < 10 || refused < 10; {
		a := d.do("POST", "/v1/jails", fmt.Sprintf(`{"ro":[%q]}`, dir+"/work/sub"))
		if refused++; a.status/100 == 4 && !strings.Contains(a.body, "secret") {
			continue
		} else if a.status != http.StatusCreated {
			t.Fatalf("%d %s", a.status, a.body)
		}
		opened, refused = opened+1, refused-1
		d.scriptPrints(a.header.Get("Location"), "cat "+dir+"/work/sub/who "+dir+"/secret/who", "granted")
		d.ok("DELETE", a.header.Get("Location"), "")
	}
}

func TestABadGrantStopsTheService(t *testing.T) {
	t.Parallel()
	for grant, says := range map[string]string{
		`{"rw":["/srv"],"ro":["/srv/x"]}`: "could write it", `{"allowHosts":["*.example"]}`: "wildcards", `{"ro":[""]}`: "empty path",
		`{"maxJail":1}`: `"maxJails"`, `{"maxJails":-1}`: "negative", `{"limits":{"steps":1}}`: "steps",
	} {
		r := testrig.CLI(t, "serve", "--listen", "unix:"+socketPath(t), "--config", testrig.File(t, "config.json", `{"jails":`+grant+`}`))
		if r.Code != 2 || !strings.Contains(r.Stderr, says) {
			t.Errorf("%s: %+v", grant, r)
		}
	}
}

func TestJailsAreKeyedListedAndPrivate(t *testing.T) {
	t.Parallel()
	d := grantedDaemon(t, `{"maxJails":2,"limits":{"memoryBytes":67108864,"tmpBytes":1048576}}`, "")
	const body = `{"metadata":{"user":"a&b=c é","job":"1"}}`
	answers := make([]served, 6)
	var all sync.WaitGroup
	for i := range answers {
		all.Go(func() { answers[i] = d.do("POST", "/v1/jails", body, "Idempotency-Key", "k") })
	}
	all.Wait()
	first, firsts := answers[0].header.Get("Location"), 0
	for _, a := range answers {
		if a.header.Get("Idempotent-Replayed") == "" {
			firsts++
		}
		if a.status != http.StatusCreated || a.header.Get("Location") != first || firsts > 1 {
			t.Fatalf("a repeat got %d %v %s", a.status, a.header, a.body)
		}
	}
	d.refused("POST", "/v1/jails", `{}`, refusal.Conflict, "another body", "Idempotency-Key", "k")
	second := d.openJail(`{"metadata":{"job":"2"}}`)
	d.refused("POST", "/v1/jails", `{}`, refusal.TooManyRuns, "maxJails")
	if got := d.metric("cellblock_reserved_bytes"); got != 2*64<<20 {
		t.Errorf("two jails are promised %v bytes", got)
	}

	listed := func(d *daemon, query string, want ...string) {
		t.Helper()
		var got []string
		for _, view := range decoded[struct{ Jails []jails.View }](d, d.ok("GET", "/v1/jails"+query, "")).Jails {
			got = append(got, "/v1/jails/"+view.ID)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s lists %v, want %v", query, got, want)
		}
	}
	listed(d, "", first, second)
	listed(d, "?meta.user=a%26b%3Dc+%C3%A9&meta.job=1", first)
	listed(d, "?meta.job=3")
	d.refused("GET", "/v1/jails?job=1", "", refusal.InvalidRequest, "meta.KEY")

	bob := d.as("bob")
	listed(bob, "")
	process := d.startIn(first, shell("echo ours > f", ""))
	d.waitFor(process)
	for _, route := range []string{
		"GET " + first, "DELETE " + first, "GET " + first + "/files/tmp/f", "PUT " + first + "/files/tmp/f", "GET " + first + "/processes", "POST " + first + "/processes",
		"GET " + process, "DELETE " + process, "GET " + process + "/output", "POST " + process + "/stdin", "POST " + process + "/wait", "POST " + process + "/kill",
	} {
		method, path, _ := strings.Cut(route, " ")
		bob.refused(method, path, "", refusal.NotFound, "no such jail")
	}
	d.scriptPrints(second, "ls /tmp", "")
	if a := bob.ok("POST", "/v1/jails", body, "Idempotency-Key", "k"); a.header.Get("Location") == first {
		t.Error("bob's key found ann's jail")
	} else {
		bob.ok("DELETE", a.header.Get("Location"), "")
	}

	_, mark := d.startSleeper(first)
	d.ok("DELETE", first, "")
	d.ok("DELETE", second, "")
	d.refused("GET", first, "", refusal.NotFound, "no such jail")
	if hostSees(mark) || d.metric("cellblock_reserved_bytes") != 0 || d.metric("cellblock_jails") != 0 || d.metric("cellblock_jail_processes") != 0 {
		t.Error("something is left of a jail that was destroyed")
	}
	d.ok("POST", "/v1/jails", `{}`, "Idempotency-Key", "k")
}

func TestAJailsFiles(t *testing.T) {
	t.Parallel()
	dir := hostTree(t, map[string]string{"data/a.txt": "data", "secret": "secret"})
	d := grantedDaemon(t, fmt.Sprintf(`{"ro":[%q],"limits":{"tmpBytes":1048576}}`, dir+"/data"), "")
	jail := d.openJail(fmt.Sprintf(`{"ro":[%q]}`, dir+"/data"))
	files := jail + "/files"
	d.ok("PUT", files+"/tmp/new/run%20me?mode=750", "#!/bin/sh\necho ran\n")
	d.scriptPrints(jail, "'./new/run me'; stat -c %a new/*", "ran\n750\n")
	if a := d.ok("GET", files+"/%2Ftmp%2Fnew%2Frun%20me", ""); a.header.Get("Cellblock-Mode") != "750" {
		t.Errorf("got %v", a.header)
	}
	for _, key := range []string{"1", "2", "1"} {
		d.ok("PUT", files+"/tmp/keyed", key, "Idempotency-Key", key)
	}
	d.scriptPrints(jail, "cat keyed", "2")
	large := strings.Repeat("\x00\xff\r\n", 50_000)
	d.ok("PUT", files+"/tmp/large", large)
	for _, query := range []string{"", "?maxBytes=200000", "?maxBytes=99999999999"} {
		if a := d.ok("GET", files+"/tmp/large"+query, ""); a.body != large {
			t.Errorf("%s gave %d bytes", query, len(a.body))
		}
	}
	for _, most := range []string{"199999", "10", "0"} {
		d.refused("GET", files+"/tmp/large?maxBytes="+most, "", refusal.TooLarge, most+" bytes")
	}
	d.refused("PUT", files+"/tmp/large", strings.Repeat("x", 2<<20), refusal.TooLarge, "no space")
	if d.ok("GET", files+"/tmp/large", "").body != large {
		t.Error("a write that was refused spoilt the file")
	}
	d.refused("PUT", files+"/tmp/x?mode=4755", "", refusal.InvalidRequest, "octal")
	d.refused("GET", files+"/tmp/x?maxbytes=1", "", refusal.InvalidRequest, "maxBytes")
	d.refused("PUT", files+dir+"/data/a.txt", "changed", refusal.InvalidRequest, "read-only")

	d.scriptPrints(jail, "ln -s "+dir+"/secret link && mkfifo fifo && echo made", "made\n")
	outside := []string{dir + "/secret", "/tmp/link", "/" + url.PathEscape(dir+"/data/../secret"), "/" + url.PathEscape("/../.."+dir+"/secret")}
	for _, path := range outside {
		d.refused("GET", files+path, "", refusal.NotFound, "no such file")
	}
	for _, path := range outside {
		d.do("PUT", files+path, "changed") // this may make a file of that name in the jail's own /tmp
	}
	for _, path := range []string{"/tmp/fifo", "/tmp/new", "/dev/zero"} {
		d.refused("GET", files+path, "", refusal.InvalidRequest, path)
	}
	if text, _ := os.ReadFile(dir + "/secret"); string(text) != "secret" {
		t.Errorf("a file outside the jail now has %q", text)
	}
}

func TestAJailReportsWhatItsEgressRefused(t *testing.T) {
	t.Parallel()
	host := func() string {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "hello") }))
		t.Cleanup(server.Close)
		return server.Listener.Addr().String()
	}
	asked, other := host(), host()
	d := grantedDaemon(t, fmt.Sprintf(`{"allowHosts":[%q,%q]}`, asked, other), "")
	jail := d.openJail(fmt.Sprintf(`{"allowHosts":[%q]}`, asked))
	r := d.readAll(d.startIn(jail, shell(`for host in `+asked+" "+other+`; do
		python3 -c 'import sys, urllib.request as u; print(u.urlopen(sys.argv[1]).read().decode())' http://$host/; done`, "")))
	want := fmt.Sprintf("[%s is not an allowed host]", other)
	if r.stdout != "hello\n" || fmt.Sprint(r.Refused) != want || fmt.Sprint(d.jailView(jail).Refused) != want || d.metric("cellblock_jail_refusals_total") != 1 {
		t.Errorf("got %+v, and the jail refused %v", r, d.jailView(jail).Refused)
	}
}

func TestAJailEndsAtItsLimitsAndCanStillBeRead(t *testing.T) {
	t.Parallel()
	d := grantedDaemon(t, `{"maxJails":1}`, "")
	jail := d.openJail(`{"limits":{"timeMs":100}}`)
	d.until("its lifetime is over", func() bool { return d.jailView(jail).State == "ended" })
	if v := d.jailView(jail); v.Outcome.Reason != "deadline" || v.Expires.Sub(v.Created) != 100*time.Millisecond {
		t.Errorf("got %+v, %+v", v, v.Outcome)
	}
	d.refused("POST", jail+"/processes", shell("true", ""), refusal.Conflict, "has ended")
	d.refused("GET", jail+"/files/tmp/x", "", refusal.Conflict, "has ended")

	// Nobody reads the first process, and that must not hold up the jail's end.
	jail = d.openJail(`{"limits":{"memoryBytes":33554432}}`)
	stuck := d.startIn(jail, shell("yes", `,"lossless":true,"keepBytes":65536`))
	d.outputAt(stuck, 0)
	r := d.readAll(d.startIn(jail, shell("echo before; exec python3 -c 'import time; b = b\"x\" * 200_000_000; time.sleep(999)'", "")))
	if v := d.jailView(jail); r.stdout != "before\n" || r.Outcome.Reason != "memory" || v.State != "ended" || d.waitFor(stuck).Outcome.Type != "killed" {
		t.Errorf("got %+v, %+v, and the jail is %+v", r, r.Outcome, v)
	}
	if got := d.metric(`cellblock_jails_total{reason="memory",type="killed"}`); got != 1 || d.metric("cellblock_reserved_bytes") != 0 {
		t.Errorf("%v jails were counted, and %v bytes are still promised", got, d.metric("cellblock_reserved_bytes"))
	}
}

func TestJailsCountAgainstTheHostAndTheTenant(t *testing.T) {
	t.Parallel()
	config := strings.Replace(jailConfig(`{"limits":{"memoryBytes":268435456,"tmpBytes":1048576}}`, `,"cpuShare":0.00003,"maxKeptBytes":1500000`),
		"{", `{"service":{"memoryBytes":419430400,"queueMs":50,"cpuWindowMs":3600000},`, 1)
	d := startDaemon(t, daemonOptions{config: config, args: []string{"--pool", "0"}, env: []string{"GOMAXPROCS=2"}}).as("ann")
	jail := d.openJail(`{}`)
	d.refused("POST", "/v1/jails", `{}`, refusal.Overloaded, "no room")

	d.refused("POST", jail+"/processes", shell("true", `,"keepBytes":2000000`), refusal.TooManyRuns, "maxKeptBytes")
	d.startIn(jail, shell("while :; do :; done", ""))
	d.until("a process that still runs has used the share", func() bool {
		return d.do("POST", jail+"/processes", shell("true", "")).Error.Code == refusal.OverCPUShare
	})
	d.refused("POST", "/v1/run", `{"cells":["1"]}`, refusal.OverCPUShare, "cpuShare")
}

func TestJailsEndWhenTheirGrantNoLongerCoversThem(t *testing.T) {
	t.Parallel()
	dir := hostTree(t, map[string]string{"a/f": "", "b/f": ""})
	const small = `"limits":{"memoryBytes":67108864}`
	grant := func(text string) string { return jailConfig(strings.ReplaceAll(text, "$D", dir), "") }
	d := startDaemon(t, daemonOptions{config: grant(`{"rw":["$D"],"allowHosts":["a.example"]}`), args: []string{"--pool", "0"}}).as("ann")
	reloads := 0.0
	reload := func(config string) {
		if err := os.WriteFile(d.cmd.Args[slices.Index(d.cmd.Args, "--config")+1], []byte(config), 0o600); err != nil {
			t.Fatal(err)
		}
		reloads++
		d.signal(syscall.SIGHUP)
		d.untilMetric(`cellblock_reloads_total{result="ok",what="config"}`, reloads)
	}
	stays := d.openJail(fmt.Sprintf(`{"ro":[%q],%s}`, dir+"/a", small))
	var doomed []string
	for _, body := range []string{`"rw":["$D/a"],` + small, `"ro":["$D/b"],` + small, `"allowHosts":["a.example"],` + small, ``} {
		doomed = append(doomed, d.openJail("{"+strings.ReplaceAll(body, "$D", dir)+"}"))
	}
	process, _ := d.startSleeper(doomed[0])
	_, bobs := d.as("bob").startSleeper(d.as("bob").openJail(`{}`))
	reload(grant(`{"ro":["$D/a"],` + small + `}`))
	for _, jail := range doomed {
		if v := d.jailView(jail); v.State != "ended" || !strings.Contains(v.Outcome.Message, "grant") {
			t.Errorf("got %+v", v)
		}
	}
	if o := d.waitFor(process).Outcome; o.Type != "killed" || !strings.Contains(o.Message, "grant") {
		t.Errorf("got %+v", o)
	}
	d.scriptPrints(stays, "echo here", "here\n")

	reload(`{"tenants":{"ann":{"token":"token-of-ann-0123456789"}}}`)
	d.untilMetric("cellblock_jails", 0)
	if hostSees(bobs) {
		t.Error("a tenant that was removed still has a process")
	}
}

func TestJailsEndWithTheService(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		d := grantedDaemon(t, `{}`, "")
		process, mark := d.startSleeper(d.openJail(`{}`))
		stream, err := d.send(t.Context(), "GET", process+"/output", "", "Accept", "application/x-ndjson")
		if err != nil {
			t.Fatal(err)
		}
		d.signal(signal)
		text, _ := io.ReadAll(stream.Body)
		stream.Body.Close()
		if code := d.exitCode(); signal == syscall.SIGTERM && (code != 0 || hostSees(mark) || !strings.Contains(string(text), `"message":"the service is shutting down"`)) {
			t.Errorf("a drain exited with %d, and the reader got %s", code, text)
		}
		for deadline := time.Now().Add(time.Minute); hostSees(mark); time.Sleep(10 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("a jailed process outlived %v", signal)
			}
		}
	}
}

func TestTheDropInAllowsAJailsNamespacesAndNoOthers(t *testing.T) {
	t.Parallel()
	var allowed, needed []string
	for _, name := range []string{"cellblock.service", "jails.conf"} {
		text, err := os.ReadFile(filepath.Join(testrig.Root(), "deploy", name))
		if err != nil {
			t.Fatal(err)
		}
		allowed = append(allowed, strings.Fields(string(regexp.MustCompile(`(?m)^RestrictNamespaces=(.*)`).FindSubmatch(text)[1]))...)
	}
	for _, ns := range spawn.JailNamespaces {
		needed = append(needed, ns.Name)
	}
	if slices.Sort(allowed); !slices.Equal(allowed, slices.Sorted(slices.Values(needed))) {
		t.Errorf("the unit allows %v, and a jail has %v", allowed, needed)
	}
}
