package live

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/testing/testrig"
)

// roomy keeps a loaded machine from killing an honest component.
var roomy = Budgets{Boot: 2 * time.Minute, Entry: time.Minute, CPUShare: 1}

func source(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func mounted(t *testing.T, options Options) *Component {
	t.Helper()
	if options.Budgets == (Budgets{}) {
		options.Budgets = roomy
	}
	c, err := Mount(t.Context(), testrig.Open(t), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { c.Close() })
	return c
}

// find takes a tag or "#id".
func find(t *testing.T, c *Component, what string) *Node {
	t.Helper()
	n := c.Tree().Find(func(n *Node) bool { return n.Tag == what || n.Attrs["id"] == strings.Replace(what, "#", "cb-", 1) })
	if n == nil {
		t.Fatalf("no %s in %s", what, c.HTML())
	}
	return n
}

func do(t *testing.T, c *Component, what string, event Event) {
	t.Helper()
	event.Target = find(t, c, what).ID
	if err := c.Dispatch(t.Context(), event); err != nil {
		t.Fatal(err)
	}
}

func await(t *testing.T, c *Component, want string) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); c.Tree().TextContent() != want; time.Sleep(5 * time.Millisecond) {
		if c.Err() != nil || time.Now().After(deadline) {
			t.Fatalf("got %q (%v), want %q", c.Tree().TextContent(), c.Err(), want)
		}
	}
}

// onClick is a component whose button runs code, and shows what that passes to show.
func onClick(code string) string {
	return "export default function App() { const [text, show] = useState('');\nreturn <button onClick={async () => {" + code + "}}>{text}</button> }"
}

var click = Event{Type: "click"}

func TestPropsInAndEventsOut(t *testing.T) {
	var emitted []string
	c := mounted(t, Options{
		Source: source(t, "testdata/counter.tsx"), Props: map[string]int{"step": 2},
		OnEmit: func(c *Component, e Emitted) {
			emitted = append(emitted, e.Name+"="+string(e.Data))
			if err := c.SetProps(t.Context(), map[string]int{"step": 10}); err != nil {
				t.Error(err)
			}
		},
	})
	do(t, c, "button", click)
	do(t, c, "button", click)
	if got := find(t, c, "button").TextContent(); got != "Count: 12" || !slices.Equal(emitted, []string{"count=2", "count=12"}) {
		t.Errorf("got %q and %q", got, emitted)
	}
	for want, err := range map[string]error{
		"want a JSON object": c.SetProps(t.Context(), []int{1}),
		"the cap is 64 KiB":  c.SetProps(t.Context(), map[string]string{"a": strings.Repeat("a", 64<<10)}),
		"unknown event type": c.Dispatch(t.Context(), Event{Type: "load", Target: 1}),
		"no element 999":     c.Dispatch(t.Context(), Event{Type: "click", Target: 999}),
	} {
		if err == nil || !strings.Contains(err.Error(), want) || c.Err() != nil {
			t.Errorf("got %v, want %q and a live component", err, want)
		}
	}
	c.Close()
	if why, ok := errors.AsType[*Stopped](c.SetProps(t.Context(), nil)); !ok || why.Outcome.Reason != cell.KilledCancelled {
		t.Errorf("after Close: got %v", why)
	}
}

func TestAComponentHasTheLocales(t *testing.T) {
	await(t, mounted(t, Options{Source: `export default () => <p>{(1234.5).toLocaleString("de")}</p>`}), "1.234,5")
}

func TestFormWithoutABrowser(t *testing.T) {
	c := mounted(t, Options{Source: source(t, "testdata/form.tsx")})
	do(t, c, "#name", Event{Type: "input", Value: "a <b>"})
	do(t, c, "#code", Event{Type: "change", Value: "x1y"})
	do(t, c, "select", Event{Type: "change", Value: "team"})
	do(t, c, "label", click)
	do(t, c, "#send", click)
	if got, want := find(t, c, "output").TextContent(), `{"name":"a <b>","code":"XY","plan":"team","terms":true,"note":"none"}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got := find(t, c, "#code").Attrs["value"]; got != "XY" || !strings.Contains(c.HTML(), `<p id="cb-echo">a &lt;b&gt;</p>`) {
		t.Errorf("got %q in %s", got, c.HTML())
	}
}

func TestAnArtifactMayMountItself(t *testing.T) {
	c := mounted(t, Options{
		Source: `import { createRoot } from "react-dom/client";
			const App = ({ text }) => <p>{text}</p>;
			createRoot(document.getElementById("root")).render(<App text="own" />);`,
		OnLog: func(_ *Component, l Log) { t.Errorf("logged %q", l) },
	})
	await(t, c, "own")
}

func TestOneRowOfAThousandIsOneElement(t *testing.T) {
	var sent []pageMessage
	c, err := mount(t.Context(), testrig.Open(t), Options{Budgets: roomy, Source: `export default ({ hot }) =>
		<ul>{Array.from({ length: 1000 }, (_, i) => <li key={i}>Row {i}{i === hot && "!"}</li>)}</ul>`,
	}, func(m pageMessage) { sent = append(sent, m) })
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	if err := c.SetProps(t.Context(), map[string]int{"hot": 500}); err != nil {
		t.Fatal(err)
	}
	if len(sent) != 2 || len(sent[0].Set) != 1002 || len(sent[1].Set) != 1 || sent[1].Set[0].Kids[0].Text != "Row 500!" {
		t.Errorf("got %d messages, the last %.200v", len(sent), sent[len(sent)-1])
	}
}

func TestWhyAComponentStops(t *testing.T) {
	sup := testrig.Open(t)
	quick := Budgets{Boot: roomy.Boot, Entry: time.Second}
	for name, c := range map[string]struct {
		source  string
		budgets Budgets
		want    string
	}{
		"syntax":       {"\nexport default () => <p>", roomy, "rejected   2"},
		"nesting":      {strings.Repeat("[", 1<<20), roomy, "rejected   0"},
		"render":       {"export default function App({ a }) {\n\nreturn a.b }", roomy, "raised   3"},
		"later render": {onClick("show({})"), roomy, "raised   0"},
		"no component": {"const a = 1", roomy, "raised   0"},
		"boot":         {"for (;;);", Budgets{Boot: 2 * time.Second}, "killed deadline bootMs 1"},
		"loop":         {onClick("for (;;);"), quick, "killed deadline entryMs 2"},
		"method":       {onClick("({ while(a) { for (;;); } }).while()"), quick, "killed deadline entryMs 0"},
		"built-in":     {onClick(`"a".repeat(3e6).indexOf("a".repeat(1e5) + "b")`), quick, "killed deadline entryMs 0"},
		"promises":     {onClick("for (;;) await 0"), quick, "killed deadline entryMs 2"},
		"timer":        {onClick("setTimeout(() => { for (;;); })"), quick, "killed deadline entryMs 2"},
		"share": {onClick("for (;;);"),
			Budgets{Boot: roomy.Boot, Entry: roomy.Entry, CPUShare: 0.01, Window: time.Second}, "killed cpu cpuShare 0"},
		"memory": {onClick("for (const all = [];;) all.push(new ArrayBuffer(1e6))"),
			Budgets{Boot: roomy.Boot, Entry: roomy.Entry, MemoryBytes: 16 << 20}, "killed memory memoryBytes 0"},
		"nodes":   {onClick(`document.body.append(...Array.from({ length: 5000 }, () => document.createElement("i")))`), roomy, "killed protocol nodes 0"},
		"depth":   {onClick(`for (let at = document.body, i = 0; i < 300; i++) at = at.appendChild(document.createElement("i"))`), roomy, "killed protocol depth 0"},
		"message": {onClick(`show("a".repeat(2 ** 20))`), roomy, "killed protocol messageBytes 0"},
	} {
		t.Run(name, func(t *testing.T) {
			component, err := Mount(t.Context(), sup, Options{Source: c.source, Budgets: c.budgets})
			if err == nil {
				defer component.Close()
				_ = component.Dispatch(t.Context(), Event{Type: "click", Target: find(t, component, "button").ID})
				select {
				case <-component.Done():
				case <-time.After(time.Minute):
				}
				err = component.Err()
			}
			why, ok := errors.AsType[*Stopped](err)
			if !ok {
				t.Fatalf("got %v", err)
			}
			if o := why.Outcome; fmt.Sprintf("%s %s %s %d", o.Type, o.Reason, o.Limit, o.Line) != c.want || o.Message == "" {
				t.Errorf("got %+v, want %s", o, c.want)
			}
		})
	}
}

func TestAThrowInAHandlerIsLogged(t *testing.T) {
	var logs []Log
	c := mounted(t, Options{
		Source: onClick(`console.warn("%d of", 1, { a: 2 }); show("on"); throw new RangeError("no")`),
		OnLog:  func(_ *Component, l Log) { logs = append(logs, l) },
	})
	do(t, c, "button", click)
	if want := []Log{{"warn", `1 of {"a":2}`}, {"uncaught", "line 2: RangeError: no"}}; !slices.Equal(logs, want) {
		t.Errorf("got %q, want %q", logs, want)
	}
	await(t, c, "on")
}

func TestEmitsAndLogsAreCapped(t *testing.T) {
	var emits, logs int
	c := mounted(t, Options{
		Source: onClick(`emit("big", "a".repeat(65535));
			for (let i = 0; i < 70; i++) { emit("full", "a".repeat(65534)); console.log(i) }`),
		OnEmit: func(*Component, Emitted) { emits++ },
		OnLog:  func(*Component, Log) { logs++ },
	})
	do(t, c, "button", click)
	do(t, c, "button", click)
	if emits != 128 || logs != 100 || len(c.Violations()) != 3 {
		t.Errorf("got %d events, %d lines and %q", emits, logs, c.Violations())
	}
}

func TestTimersAreCappedAndSpaced(t *testing.T) {
	c := mounted(t, Options{Source: onClick(`
		const start = performance.now();
		for (let i = 0; i < 25; i++) await new Promise((next) => setTimeout(next, 0));
		const spaced = performance.now() - start >= 99;
		let set = 0;
		try { for (;;) { setTimeout(() => {}, 1e6); set++ } } catch { show(spaced + " " + set) }`)})
	do(t, c, "button", click)
	await(t, c, "true 64")
}

func TestCallsGoThroughFlowsFourAtATime(t *testing.T) {
	var running, most atomic.Int32
	four := make(chan struct{})
	c := mounted(t, Options{
		Source: onClick(`
			const all = await Promise.all(Array.from({ length: 10 }, (_, i) => tools.math.echo(i)));
			const page = await (await fetch("https://api.example/a", { method: "POST", body: "b" })).json();
			const codes = await Promise.all([tools.nope(), tools.math.echo("x"), tools.pay(), tools.big()].map((p) => p.catch((e) => e.code)));
			show([all, page.method, page.url, codes].join(" "))`),
		Flows: cell.Catalog{
			"math.echo": {Concurrent: true, Input: []byte(`{"type":"number"}`), Run: func(_ context.Context, call cell.Call) (json.RawMessage, error) {
				defer running.Add(-1)
				if n := running.Add(1); n > 4 {
					most.Store(n)
				} else if n == 4 && most.CompareAndSwap(0, 4) {
					close(four)
				}
				<-four
				return call.Input, nil
			}},
			"fetch": {Run: func(_ context.Context, call cell.Call) (json.RawMessage, error) {
				return json.Marshal(map[string]any{"status": 200, "headers": map[string]string{}, "body": string(call.Input)})
			}},
			"pay": {Approval: true, Run: func(context.Context, cell.Call) (json.RawMessage, error) { return nil, nil }},
			"big": {Run: func(context.Context, cell.Call) (json.RawMessage, error) {
				return json.Marshal(strings.Repeat("a", 1<<20))
			}},
		},
	})
	do(t, c, "button", click)
	await(t, c, "0,1,2,3,4,5,6,7,8,9 POST https://api.example/a unknown_flow,invalid_input,capability_refused,flow_failed")
	if most.Load() != 4 {
		t.Errorf("%d calls ran at once", most.Load())
	}
}

func TestInvalidOptions(t *testing.T) {
	for want, options := range map[string]Options{
		"invalid origin":       {ImageOrigins: []string{"https://img.example/only/this"}},
		"invalid CPU share":    {Budgets: Budgets{CPUShare: 50}},
		"invalid entry budget": {Budgets: Budgets{Entry: -1}},
		"memoryBytes":          {Budgets: Budgets{MemoryBytes: 1}},
		"the cap is 4 MiB":     {Source: strings.Repeat(" ", 4<<20+1)},
		"has no Run":           {Flows: cell.Catalog{"a": {}}},
	} {
		if _, err := Mount(t.Context(), nil, options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAComponentHasTheKitsPackages(t *testing.T) {
	c := mounted(t, Options{Source: `import {create} from "zustand"; import Markdown from "react-markdown"; import {FiSun} from "react-icons/fi";
		import {toast} from "sonner"; import {Toaster} from "@/components/ui/sonner"; import {Kbd} from "@/components/ui/kbd";
		const useCount = create(() => 1);
		export default () => <><button onClick={() => { useCount.setState(2); toast("Saved", {duration: Infinity}) }}><FiSun /></button>
			<Kbd>{useCount()}</Kbd><Markdown>*and*</Markdown><Toaster /></>`})
	await(t, c, "1and")
	do(t, c, "button", click)
	await(t, c, "2andSaved")
}
