package live

import (
	"slices"
	"strings"
	"testing"
	"time"
)

func awaitViolation(t *testing.T, c *Component, want string) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !strings.Contains(strings.Join(c.Violations(), "\n"), want); time.Sleep(5 * time.Millisecond) {
		if c.Err() != nil || time.Now().After(deadline) {
			t.Fatalf("got %q (%v), want %q", c.Violations(), c.Err(), want)
		}
	}
}

// None of these clicks changes what the page is sent.
func TestAHandlerThatIsAddedLaterIsReported(t *testing.T) {
	t.Parallel()
	const script = `const f = () => {}, p = document.querySelector("p");
		p.addEventListener("copy", f); document.addEventListener("cut", f); addEventListener("paste", f);
		p.addEventListener("select", f.bind(null)); window.addEventListener("devicemotion", { handleEvent: f });
		p.onanimationend = null; p.onanimationend = f; document.onselectionchange = f; window.ontransitionend = f;
		document.querySelector("svg").onanimationstart = f;
		p.onauxclick = null; new EventTarget().addEventListener("selectstart", f); p.addEventListener("keydown", f);
		let ran; p.oncopy = () => (ran = true); p.dispatchEvent(new Event("copy"));
		if (!ran || window.ontransitionend !== f || document.body.oncopy !== null) p.addEventListener("beforeinput", f);`
	const byScript = "animationend animationstart copy cut devicemotion paste select selectionchange transitionend"
	for source, want := range map[string]string{
		`export default () => <><p /><svg /><button onClick={() => {` + script + `}} /></>`:                                byScript,
		`<!doctype html><p></p><svg></svg><button onclick="go()"></button><script>function go() {` + script + `}</script>`: byScript,
		`<!doctype html><button onclick="this.setAttribute('onpaste', 'f()')"></button>`:                                   "paste",
		`export default function App() { const [late, set] = useState({});
			return <><input {...late} /><button onClick={() => set({ onPaste() {}, onCutCapture: set, onCopy: undefined })} /></> }`: "cut paste",
	} {
		c := mounted(t, Options{Source: source})
		if refused := c.Violations(); len(refused) > 0 {
			t.Errorf("before the click: got %q", refused)
		}
		do(t, c, "button", click)
		var types []string
		for _, text := range c.Violations() {
			types = append(types, strings.TrimSuffix(strings.TrimPrefix(text, "The "), " event is not relayed, so its handler never runs"))
		}
		if slices.Sort(types); strings.Join(types, " ") != want {
			t.Errorf("%s: got %q, want %q", source, types, want)
		}
	}
}
