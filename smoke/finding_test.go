package smoke_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/cellblock-run/cellblock/internal/testing/testrig"
	"github.com/cellblock-run/cellblock/smoke"
)

// unreached is a component with a function, on line 2, that nothing calls.
func unreached(body string) string { return app("const never = () => {" + body + "};\nreturn 'fine'") }

func TestFindings(t *testing.T) {
	const lucide = "import {Star} from 'lucide-react'; Star; "
	for _, c := range []struct{ name, source, want string }{
		{"a.tsx", unreached("formatError(1)"), "undefined-name:2"},
		{"a.tsx", lucide + unreached("return [<Bell />,\n<Lock />,\n<Image />]"), "undefined-name:2 undefined-name:3 undefined-name:4"},
		{"a.tsx", unreached("return [<Bell />, <Lock />, <Image />, useMemo, indexedDB, new Map<Key, Value>() as Shape, typeof gtag === 'function' && gtag]"), ""},
		{"a.tsx", "declare const HOST: string; " + unreached("HOST"), ""},
		{"a.md", "Here:\n\n```jsx\n" + unreached("nope") + "\n```", "undefined-name:5"},
		{"a.html", "<p id=out>a</p><script>const n = 1; function f() { g(n, out) }</script>\n<script>function g() {\nreturn nope }</script>", "undefined-name:3"},
		{"a.html", "<form hidden><b onclick='if (a) b()'></b><b onclick='reset()'></b><!-- <b onclick='old()'> -->\n<b onclick='gone()'></b></form>a" +
			"<script>const row = () =>\n`<b onclick=\"drop(1)\">`</script>", "undefined-name:2 undefined-name:3"},
		{"a.html", "<p>a</p><script>function f(s = document.createElement('script')) { s.onload = () => Papa.parse(d3, Later,\nnope) }</script>", "undefined-name:2"},
		{"a.tsx", unreached("document.createElement(`script`).onload = () => Later.start(\n<Nope />)"), "undefined-name:3"},
		{"a.html", "<!doctype html><style>.screen { display: none }</style><div class=screen>a</div><div id=app></div>", "blank-page:0"},
		{"a.html", "<!doctype html>\n<p id=sum>0</p><div onclick='sum.textContent = +sum.nope'>Add</div>", "junk-text:2"},
		{"a.html", "<!doctype html><p>What is NaN?</p><p id=a></p><script>a.textContent = 0 / 0</script>", ""},
		{"a.tsx", app("<p>Forgot</p>"), "blank-page:1"},
		{"a.tsx", app("return <div className='min-h-screen bg-white'><p hidden>a</p> </div>"), "blank-page:1"},
		{"a.tsx", app("const [on, set] = useState(true); return on &&\n<button onClick={() => set(false)} />"), "blank-page:3"},
		{"a.tsx", app("const [on, set] = useState(true); return on && <button onClick={() => { set(false); setTimeout(set, 4000, true) }} />"), ""},
		{"a.tsx", "import init from 'sql.js'; " + app("useEffect(() => { init() }, []); return null"), ""},
		{"a.tsx", app("return <div className='h-8 w-8 animate-spin' />"), ""},
		{"a.tsx", app("return useQuery(tools.a.b.queryOptions({})).data ?? null"), ""},
		{"a.tsx", app("const o = {}; return <Card>{`${o.a}`}\n<b>{o + ''}</b>\n<i>${0 / 0 + 'kg'}</i>\n<p>{new Date(o.a).toDateString()}</p></Card>"), "junk-text:2 junk-text:3 junk-text:4 junk-text:5"},
		{"a.tsx", app("const o = {}; return typeof o === 'undefined' ? 1 : <input readOnly value={`${o.a}`} />"), "junk-text:2"},
		{"a.tsx", app("const o = {}; return <p>Reading it gives undefined: {String(o.a)}</p>"), ""},
		{"a.tsx", app("const o = {}; return <p>a<b className='hidden'>{`${o.a}`}</b><code>{String(o.a)}</code>{JSON.stringify({a: null, b: [null]})}</p>"), ""},
	} {
		v, err := smoke.Check(t.Context(), testrig.Open(t), smoke.Artifact{Name: c.name, Source: c.source}, smoke.Options{Interact: true, Time: patient})
		var got []string
		for _, f := range v.Findings {
			got = append(got, fmt.Sprintf("%s:%d", f.Kind, f.Line))
		}
		if err != nil || v.Status != smoke.OK || v.Findings == nil || strings.Join(got, " ") != c.want {
			t.Errorf("%s\ngot %+v, %v; want %q", c.source, v, err, c.want)
		}
	}
}

func TestFailOnNamesTheKindsThatFail(t *testing.T) {
	source := unreached("nope")
	if v := check(t, source, smoke.Options{Time: patient, FailOn: []smoke.FindingKind{smoke.JunkText}}); v.Status != smoke.OK || len(v.Findings) != 1 {
		t.Errorf("another kind: %+v", v)
	}
	options := smoke.Options{Time: patient, FailOn: []smoke.FindingKind{smoke.JunkText, smoke.UndefinedName}}
	if v := check(t, source, options); v.Status != smoke.Failed || v.Line != 2 || !strings.HasPrefix(v.Message, "undefined-name: nope") {
		t.Errorf("its kind: %+v", v)
	}
	if v := check(t, app("return nope"), options); !strings.HasPrefix(v.Message, "ReferenceError") || len(v.Findings) != 0 {
		t.Errorf("a name that was reached: %+v", v)
	}
	if _, err := smoke.Check(t.Context(), testrig.Open(t), smoke.Artifact{}, smoke.Options{FailOn: []smoke.FindingKind{"blank"}}); err == nil {
		t.Error("an unknown kind was accepted")
	}
}

func TestBrowserClassesAsTagsFail(t *testing.T) {
	var cases []expectation
	for _, name := range strings.Fields("Lock History Keyboard Text Map File Option Clipboard Notification Infinity") {
		cases = append(cases, expectation{name: name + ".jsx", line: 2, message: "<" + name + "> is the browser's own",
			source: "import {Star} from 'lucide-react'; import {Bar} from 'recharts'; const row = {Bar, icon: " + name + "};\nexport default () => <p><Star /><row.icon /></p>"})
	}
	expect(t, smoke.Failed, smoke.Options{}, cases)
}

func TestInteractionDoesWhatAPersonCould(t *testing.T) {
	const bad = "const bad = () => null.x, [n, set] = useState(0); "
	expect(t, smoke.Failed, smoke.Options{Interact: true}, []expectation{
		{name: "callee", source: app("const {pick} = {}; return <button onClick={() => pick(parseInt('2'))} />"), message: "TypeError: pick is not a function"},
		{name: "form without a button", source: app(bad + "return <form onSubmit={bad}><input required pattern='[0-9]{5}' /></form>"), message: "pressing Enter"},
		{name: "last option", source: app(bad + "return <select onChange={e => e.target.value === 'd' && bad()}>{[...'abcd'].map(v => <option key={v}>{v}</option>)}</select>"), message: `choosing "d"`},
		{name: "tooltip", source: app(bad + "const Bad = bad; return <Tooltip><TooltipTrigger>Hint</TooltipTrigger><TooltipContent><Bad /></TooltipContent></Tooltip>"), message: "null"},
		{name: "slider", source: app(bad + "return <Slider max={5} onValueChange={([v]) => v === 5 && bad()} />"), message: "pressing End"},
		{name: "listener", source: effect("ref.current.addEventListener('mouseenter', () => null.x)"), message: "hovering"},
		{name: "delegation", source: effect("ref.current.innerHTML = '<b>1</b><b data-bad>2</b>'; ref.current.onclick = e => e.target.hasAttribute('data-bad') && null.x"), message: `<b> "2"`},
		{name: "key code", source: effect("addEventListener('keyup', e => e.code === 'KeyW' && null.x)"), message: "pressing w"},
		{name: "inline.html", source: "<input onkeydown=\"if (event.key === 'Enter') null.x\">", line: 1, message: "pressing Enter"},
		{name: "wizard.html", source: "<h1>0</h1><button onclick='next()'>Next</button>\n<script>let at = 0; function next() { document.querySelector('h1').textContent = ['a', 'b', 'c'][at++].trim() }</script>", line: 2, message: "Step 4"},
		{name: "details", source: app(bad + "return <details><summary>More</summary><button onClick={bad} /></details>"), message: "Step 2"},
	})
	expect(t, smoke.OK, smoke.Options{Interact: true}, []expectation{
		{name: "invalid form", source: app(bad + "return <form onSubmit={bad}><input type='file' required /><input /><button /></form>")},
		{name: "disabled submit", source: app(bad + "return <form onSubmit={bad}><input /><button disabled /></form>")},
		{name: "under a modal", source: app(bad + "return <><div className='fixed inset-0 z-50'>Wait</div><button onClick={bad} /><input onChange={bad} /></>")},
		{name: "under a dialog", source: app(bad + "return <><dialog ref={d => d?.showModal()} onCancel={e => e.preventDefault()}>Wait</dialog><button onClick={bad} /></>")},
		{name: "sheets.html", source: "<style>.modal { display: none } .veil { position: fixed; inset: 0 }</style><div class=modal><button onclick='null.x'>A</button></div>" +
			"<button onclick='null.x'>B</button><div class=veil>Wait</div>"},
		{name: "closed drawer", source: app(bad + "return <p>a<b className='fixed -translate-x-full' onClick={bad} /><b style={{pointerEvents: 'none'}} onClick={bad} /></p>")},
		{name: "limits of a field", source: app(bad + "return <><input maxLength={2} onChange={e => e.target.value[2] && bad()} /><input onKeyDown={e => e.preventDefault()} onChange={bad} />" +
			"<input type='range' min={1} max={8} step={3} onChange={e => ({1: '', 4: '', 7: ''})[e.target.value].length} /></>")},
		{name: "hover comes first", source: app("const at = useRef(null); return <b onMouseEnter={() => at.current = 'a'} onClick={() => at.current.length}>b</b>")},
	})
}

func TestInteractionEndsWellUnlessAStepNeverDoes(t *testing.T) {
	// Far more work than any limit here allows, in steps that each end.
	slow := app("const [n, set] = useState(0); return React.createElement('x-' + n, {onClick() { for (let i = 0; i < 3e6; i++); set(n + 1) }}, n)")
	endless := app("return <button onClick={() => { for (;;); }}>Go</button>")
	const work = "for (let i = 0; i < 3e6; i++);"
	stopped := func(v smoke.Verdict) bool {
		return v.Status == smoke.OK && strings.Contains(fmt.Sprint(v.Warnings), "before all of the page's timers")
	}
	for source, ended := range map[string]func(smoke.Verdict) bool{
		slow: func(v smoke.Verdict) bool {
			return v.Status == smoke.OK && strings.Contains(fmt.Sprint(v.Warnings), "no time for more")
		},
		effect("for (let n = 0; n < 900; n++) setTimeout(() => {" + work + "}, n)"): stopped,
		effect("for (let n = 0; n < 900; n++) setTimeout(() => {" + work + "})"):    stopped,
		endless: func(v smoke.Verdict) bool {
			return v.Status == smoke.Inconclusive && strings.HasPrefix(v.Message, `Step 1, clicking <button> "Go"`)
		},
	} {
		var v smoke.Verdict
		for limit := 500 * time.Millisecond; limit < 20*time.Second && !ended(v); limit *= 3 { // a loaded machine needs longer to get there
			v = check(t, source, smoke.Options{Interact: true, Time: limit})
		}
		if !ended(v) {
			t.Errorf("%s\ngot %+v", source, v)
		}
	}
}
