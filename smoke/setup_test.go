package smoke_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/cellblock-run/cellblock/smoke"
)

func TestEachExportedComponentIsChecked(t *testing.T) {
	const first = "export const A = () => <i>a</i>\n"
	expect(t, smoke.OK, smoke.Options{}, []expectation{
		{name: "all", source: first + "export const Theme = createContext(1); export class Oops extends Error {}\nexport const B = memo(() => <b>b</b>)", markup: "<i>a</i><b>b</b>"},
		{name: "parts", markup: "<u>in</u>", source: `const Open = createContext(null)
			export const Menu = ({ children }) => <Open value={{ word: "in" }}>{children}</Open>
			export const MenuItem = () => <u>{useContext(Open).word}</u>`},
	})
	expect(t, smoke.Failed, smoke.Options{}, []expectation{
		{name: "second", source: first + "export const B = () => null.x\nexport const C = ({ rows }) => rows.map(String)", line: 2, message: "<B>: TypeError", warning: "<C> was not judged"},
		{name: "beside a prop", source: first + "export function B({ title }) { const [rows] = useState()\nreturn <p>{title}{rows.map(String)}</p> }", line: 3, message: "<B>: TypeError"},
	})
	expect(t, smoke.Inconclusive, smoke.Options{}, []expectation{
		{name: "router", source: "import { Link } from 'react-router-dom'\n" + first + "export const B = () => <Link to='/' />", message: "A Router is missing"},
	})
}

func TestAFailureThatMissingPropsCauseIsInconclusive(t *testing.T) {
	expect(t, smoke.Inconclusive, smoke.Options{Interact: true}, []expectation{
		{name: "pattern", source: "export default ({ title, user, size = 1 }) =>\n<p>{title}{user.name}</p>", message: "needs the prop user, which it was not given. Use --props"},
		{name: "member", source: "export default memo(function A(props) { return props.rows.map(String) })", message: "the prop rows,"},
		{name: "class", source: "export default class A extends React.Component { render() { const { rows } = this.props; return rows.length } }", message: "the prop rows,"},
		{name: "key", source: "const all = { a: {} }\nexport default ({ kind }) => all[kind].text", message: "the prop kind,"},
		{name: "tag", source: "export default ({ icon: Icon }) => <Icon />", message: "the prop icon,"},
		{name: "callback", source: "export default ({ onPick }) => <button onClick={() => onPick(1)}>Pick</button>", message: "the prop onPick,"},
	})
	expect(t, smoke.Failed, smoke.Options{}, []expectation{
		{name: "other value", source: "export default function A({ loading }) { const [rows] = useState()\nif (loading) return 'wait'\nreturn rows.length }", line: 3},
		{name: "default", source: "export default ({ rows = [] }) => rows[0].name"},
		{name: "optional", source: "export default ({ user }: { user?: User }) => user.name"},
		{name: "router", source: "import { useNavigate } from 'react-router-dom'\nexport default () => { useNavigate() }", message: "A Router is missing"},
		{name: "provider", source: "const C = createContext()\nexport default () => useContext(C).user", message: "A provider is missing"},
	})
}

func TestWrapperPropsAndEnvReachTheComponent(t *testing.T) {
	options := smoke.Options{
		Props: json.RawMessage(`{"user": {"name": "Zoë"}}`), Env: map[string]string{"VITE_A": `"quoted" ${x}`, "B": "b"},
		Wrapper: &smoke.Artifact{Source: `import { MemoryRouter } from "react-router-dom"
			class Guard extends React.Component { state = {}; static getDerivedStateFromError = () => ({ hit: true })
				render() { return this.state.hit ? "hidden" : this.props.children } }
			export default ({ children }) => <MemoryRouter initialEntries={["/here"]}><Guard>{children}</Guard></MemoryRouter>`},
	}
	expect(t, smoke.OK, options, []expectation{{name: "all", markup: `Zoë /here &#34;quoted&#34; ${x} b`, source: `import { useLocation } from "react-router-dom"
		export default ({ user }) => [user.name, useLocation().pathname, import.meta.env.VITE_A, process.env.B].join(" ")`}})
	expect(t, smoke.Failed, options, []expectation{{name: "under a boundary", source: "export default ({ user }) =>\nuser.address.town", line: 2}})

	options.Wrapper = &smoke.Artifact{Source: "export default () => <p>Sign in</p>"}
	expect(t, smoke.Inconclusive, options, []expectation{{name: "hidden", source: "export default () => null.x", message: "never rendered its children"}})
	options.Wrapper = &smoke.Artifact{Name: "w.tsx", Source: "import { Name } from './a'\nexport default ({ children }) => <Name value='one'>{children}</Name>"}
	expect(t, smoke.OK, options, []expectation{{name: "a.tsx", source: "export const Name = createContext()\nexport default () => useContext(Name)", markup: "one"}})
}

func TestNextsFilesNeedNoKit(t *testing.T) {
	expect(t, smoke.OK, smoke.Options{}, []expectation{
		{name: "app/page.tsx", source: "export default async function Page() { return <p>{await 'late'}</p> }", markup: "<p>late</p>"},
		{name: "global-error.tsx", source: "'use client'\nexport default () => <html><body>Oops</body></html>", markup: "Oops"},
	})
}

func TestBadSetupIsRefused(t *testing.T) {
	for want, options := range map[string]smoke.Options{
		"must be a JSON object": {Props: json.RawMessage(`[1]`)},
		"line 2: JSON allows":   {Props: json.RawMessage("{\n\"a\": 1,}")},
		"needs a name":          {Env: map[string]string{"A B": ""}},
		"cap is 256 KiB":        {Env: map[string]string{"A": strings.Repeat("x", 1<<18)}},
		"wrapper is empty":      {Wrapper: &smoke.Artifact{}},
	} {
		if err := options.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
