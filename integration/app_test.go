package integration

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cellblock-run/cellblock/internal/testing/testrig"
	"github.com/cellblock-run/cellblock/smoke"
)

// An appFile is checked as src/pages/page.tsx. text is a part of its message, warnings or markup.
type appFile struct {
	source string
	status smoke.Status
	text   string
	line   int
}

func checkAppFiles(t *testing.T, dir string, options smoke.Options, files []appFile) {
	t.Helper()
	sup := testrig.Open(t)
	options.Markup, options.Time = true, time.Minute
	for _, f := range files {
		artifact := smoke.Artifact{Name: "page.tsx", Path: filepath.Join(dir, "src/pages/page.tsx"), Source: f.source}
		v, err := smoke.Check(t.Context(), sup, artifact, options)
		if err != nil || v.Status != f.status || !strings.Contains(fmt.Sprint(v.Message, v.Warnings, v.Markup), f.text) || f.line != 0 && v.Line != f.line {
			t.Errorf("%s\ngot %+v, %v\nwant %s on line %d with %q", f.source, v, err, f.status, f.line, f.text)
		}
	}
}

func buildAppKit(t *testing.T, packages string, files map[string]string) (string, *smoke.Kit) {
	t.Helper()
	dir := kitApp(t, packages)
	writeUnder(t, dir, files)
	kit, err := smoke.BuildKit(t.Context(), testrig.Open(t), smoke.KitOptions{Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	return dir, kit
}

const appSecret = "not-for-a-verdict"

var viteFiles = map[string]string{
	"vite.config.ts":             `export default { resolve: { alias: { "~pages": path.resolve(__dirname, "src/pages") } } }`,
	"src/components/ui/card.css": "",
	"src/pages/page.tsx":         "",
	".env":                       "KEY=" + appSecret,
	"server.pem":                 appSecret,
	"public/logo.svg":            "<svg/>",
	"src/private.json":           `{"key": "` + appSecret + `"}`,
	"src/pages/a.module.css":     ".wide {}",
	"src/pages/notes.md":         "Some notes",
	"src/pages/word.ts":          "export const word = 'old'\nexport let count = 0\nexport function bump() { count++ }",
	"src/pages/Lazy.tsx":         "export default () => <i>lazy</i>",
	"src/pages/Row.tsx":          "export function Row({ order }) {\n  return <p>{order.total.toFixed(2)}</p>\n}\nexport const Odd = () =>\n  <p>{{}}</p>",
	"src/pages/Child.tsx":        "import { useContext } from 'react'\nimport { Shared } from './page'\nexport const Child = () => <b>{useContext(Shared)}</b>",
	"src/pages/broken.ts":        "export const a = 1\nconst = 2",
	"src/pages/wanting.ts":       "\nimport { wordy } from './word'\nexport const b = () => wordy",
	"src/lib/settings.ts":        "export const api = import.meta.env.VITE_API\nif (!api) throw new Error('Bad settings')",
	"src/components/user.tsx":    "import { createContext, useContext } from 'react'\nexport const User = createContext(null)\nexport const Name = () => useContext(User).name",
	"src/components/hello.tsx":   "const greeting = process.env.GREETING\nexport const Hello = () => <p>{greeting}!</p>",
	"wrapper.tsx":                "import { User } from './src/components/user'\nexport default ({ children }) => <User.Provider value={{ name: 'Ann' }}>{children}</User.Provider>",
}

func TestAFileOfAnAppIsLinkedToItsNeighbours(t *testing.T) {
	dir, kit := buildAppKit(t, "react19", viteFiles)
	writeUnder(t, dir, map[string]string{"brand/tokens.ts": "export const brand = 'Edited'"})
	checkAppFiles(t, dir, smoke.Options{Kit: kit}, []appFile{
		{`import styles from './a.module.css'; import notes from './notes.md?raw'; import logo from '/logo.svg'; import Logo from '/logo.svg?react'
			import { word, count, bump } from '~pages/word'; import { lazy } from 'react'; import 'react-dom/test-utils'
			const Lazy = lazy(() => import('./Lazy')); bump()
			export default () => <p className={styles.wide}>{[notes, logo, word, count].join()}<Lazy /><Logo /></p>`, smoke.OK, `<p class="wide">Some notes,/logo.svg,old,1<i>lazy</i><svg`, 0},
		{"import { CardRibbon } from '../components/ui/card'; import { Card } from '@/components/ui/card'; export default () => <Card><CardRibbon /></Card>", smoke.OK, `title="Edited"><b>new`, 0},
		{"import { Child } from './Child'; export const Shared = React.createContext(0); export default () => <Shared value={5}><Child /></Shared>", smoke.OK, "<b>5</b>", 0},
		{"export default function useWord() { return useState().x.y }", smoke.OK, "has no component", 0},
		{"\nimport Gone from './Gone'; export default Gone", smoke.Failed, `"./Gone" does not exist`, 2},
		{"import '@/gone.css'; export default () => 1", smoke.Failed, `"@/gone.css" does not exist`, 1},
		{"\n\nconst later = () => import('./Gone'); export default () => 1", smoke.Failed, `"./Gone" does not exist`, 3},
		{"export * from './Gone'", smoke.Failed, `"./Gone" does not exist`, 1},
		{"import { format } from '@/lib/utils'; export default () => format()", smoke.Failed, `no export named "format"`, 1},
		{"import { b } from './wanting'; export default () => b()", smoke.Failed, `src/pages/wanting.ts:2: "./word" has no export named "wordy"`, 1},
		{"\nimport { a } from './broken'; export default () => a", smoke.Failed, "src/pages/broken.ts:2: SyntaxError", 2},
		{"import { Row } from './Row'\nexport default () => <Row order={{}} />", smoke.Failed, "src/pages/Row.tsx:2: TypeError", 2},
		{"import { Odd } from './Row'\nexport default () => <Odd />", smoke.Failed, "src/pages/Row.tsx:5: Objects are not valid", 2},
		{"export { Row as default } from './Row'", smoke.Inconclusive, "needs the prop order", 0},
		{"import { Name } from '@/components/user'; export default () => <Name />", smoke.Inconclusive, "A provider is missing", 0},
		{"import { api } from '@/lib/settings'; export default () => api", smoke.Inconclusive, "read VITE_API, which is not set", 1},
		{"import x from 'virtual:routes'; export default x", smoke.Inconclusive, "virtual:routes", 1},
		{"import text from '../../.env?raw'; export default () => text", smoke.Inconclusive, "never served", 1},
		{"import text from '/server.pem?raw'; export default () => text", smoke.Inconclusive, "server.pem is not", 1},
		{"import text from '../../../beside.txt?raw'; export default () => text", smoke.Inconclusive, "is outside", 1},
	})

	props := testrig.File(t, "props.json", "\ufeff{\"mark\": \"?\"}\r\n")
	page := filepath.Join(dir, "src/pages/Page.tsx")
	const source = "import { Name } from '@/components/user'; import { api } from '@/lib/settings'; export default ({ mark }) => <p><Name /> {api}{mark}</p>"
	writeUnder(t, dir, map[string]string{"src/pages/Page.tsx": source, "brand/tokens.ts": "export const brand = 'Harbour'"})
	flags := []string{"smoke", "--kit", dir, "--json", "--markup", "--time", "1m", "--props", props, "--env", "VITE_API=a=b"}
	result := testrig.CLI(t, append(flags, "--wrapper", filepath.Join(dir, "wrapper.tsx"), page, testrig.File(t, "outside.tsx", source))...)
	if strings.Count(result.Stdout, "Ann a=b?") != 2 || result.Code != 0 {
		t.Errorf("got %+v", result)
	}
	for want, more := range map[string][]string{
		"w.tsx:2: SyntaxError": {"--wrapper", testrig.File(t, "w.tsx", "\nconst = 1")},
		"takes children":       {"--wrapper", testrig.File(t, "w.tsx", "export const a = 1")},
		"want NAME=VALUE":      {"--env", "A"},
	} {
		if result := testrig.CLI(t, append(append(flags, more...), page)...); result.Code != 2 || !strings.Contains(result.Stderr, want) {
			t.Errorf("got %+v, want exit code 2 and %q", result, want)
		}
	}
}

// With no components folder, as in Vite's template, the build loads all of src.
func TestAnAppsEntryMountsNothingInItsKit(t *testing.T) {
	const entry = "import { createRoot } from 'react-dom/client'\ncreateRoot(document.getElementById('root')).render(<p>The whole app</p>)"
	for _, packages := range []string{"react18", "react19"} {
		dir := kitApp(t, packages)
		if err := os.RemoveAll(filepath.Join(dir, "src/components")); err != nil {
			t.Fatal(err)
		}
		writeUnder(t, dir, map[string]string{"src/main.tsx": entry, "src/admin.tsx": entry, "src/pages/page.tsx": ""})
		kit, err := smoke.BuildKit(t.Context(), testrig.Open(t), smoke.KitOptions{Dir: dir})
		if err != nil || slices.Contains(kit.Modules, "@/main") || !slices.Contains(kit.Modules, "@/admin") {
			t.Fatalf("got %+v, %v", kit, err)
		}
		checkAppFiles(t, dir, smoke.Options{Kit: kit}, []appFile{
			{"export default () => <p>{missing}</p>", smoke.Failed, "missing is not defined", 1},
			{"export default () => <p>Its own</p>", smoke.OK, "[]<p>Its own</p>", 0},
			{"import '../main'\nexport default () => <p>{missing}</p>", smoke.Failed, "missing is not defined", 2},
			{entry, smoke.OK, "[]<p>The whole app</p>", 0},
		})
	}
}

func TestATenantsKitGivesSentSourceNoFiles(t *testing.T) {
	dir := kitApp(t, "react18")
	writeUnder(t, dir, viteFiles)
	d := startDaemon(t, daemonOptions{config: fmt.Sprintf(`{"limits":{"timeMs":60000},"tenants":{
		"ann":{"token":"token-of-ann-0123456789","kit":%q},"bob":{"token":"token-of-bob-0123456789"}}}`, dir)})
	render := func(tenant string, request map[string]any) string {
		request["markup"] = true
		body, _ := json.Marshal(request)
		return d.as(tenant).ok("POST", "/v1/smoke", string(body)).body
	}
	const greets = "import { Hello } from '@/components/hello'; import { Name } from '@/components/user'; export default ({ n }) => <><Hello /><Name />{n}</>"
	request := map[string]any{
		"source": greets, "env": map[string]string{"GREETING": "Ahoy"}, "props": map[string]int{"n": 7},
		"wrapper": strings.Replace(viteFiles["wrapper.tsx"], "./src", "@", 1),
	}
	if got := render("ann", request); !strings.Contains(got, "Ahoy!") || !strings.Contains(got, "Ann7") {
		t.Errorf("got %s", got)
	}
	if got := render("bob", map[string]any{"source": greets}); !strings.Contains(got, `"inconclusive"`) {
		t.Errorf("another tenant got %s", got)
	}
	callTool(t, d.as("ann").connectMCP(), "smoke_render", `{"source":"export default ({ n }) => <Card>{n}</Card>","props":{"n":"given"},"markup":true}`, false, `own-card`)

	// The answer is the same whether or not the file is there.
	for _, specifier := range []string{"./private.json", "@/private.json?raw", "./gone.json"} {
		reads := fmt.Sprintf("import text from %q; export default () => JSON.stringify(text)", specifier)
		for _, request := range []map[string]any{
			{"source": reads, "name": filepath.Join(dir, "src/main.tsx"), "env": map[string]string{"A": ""}},
			{"source": "export default () => 1", "wrapper": reads},
		} {
			if got := render("ann", request); strings.Contains(got, appSecret) || !strings.Contains(got, "is not in the render kit") {
				t.Errorf("%v got %s", request, got)
			}
		}
	}
}

func TestNextsFilesRenderWithoutItsServer(t *testing.T) {
	dir, kit := buildAppKit(t, "react19", map[string]string{
		"package.json":       `{"dependencies": {"next": "16"}}`,
		"src/pages/hero.png": "",
		"src/pages/List.tsx": "import 'server-only'\nexport async function List({ fail }) {\n  await null\n  return <i>{fail ? fail.a.b : 'list'}</i>\n}",
	})
	checkAppFiles(t, dir, smoke.Options{Kit: kit}, []appFile{
		{`import { List } from './List'; import Image from 'next/image'; import hero from './hero.png'; export const metadata = {}
			export default async function Page({ searchParams }) { const { q } = await searchParams; return <html><body>{q}{hero.width}<List /><Image src={hero} /></body></html> }`, smoke.OK, "100<i>list</i><img", 0},
		{`"use client"; import { usePathname } from 'next/navigation'; import { Open_Sans } from 'next/font/google'; const font = Open_Sans({})
			export default () => <p className={font.className}>at {usePathname()}</p>`, smoke.OK, "at /", 0},
		{"import { List } from './List'; export default () => <List fail={{}} />", smoke.Failed, "src/pages/List.tsx:4: TypeError", 1},
		{"export default async function Page({ params }) { return (await params).id.length }", smoke.Inconclusive, "needs the prop params", 0},
		{"export default async function Page() { return fetch('/rates') }", smoke.Inconclusive, "<Page> awaits", 0},
		{"import { cookies } from 'next/headers'; export default async () => String(await cookies())", smoke.Inconclusive, "next/headers", 1},
	})
}
