package config

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/cellblock-run/cellblock/flow"
)

func TestFilesOfOtherClientsGiveTheSameServers(t *testing.T) {
	read := func(text string) string {
		c, err := parse(text, "/project/.vscode", variables)
		if err != nil {
			t.Fatalf("%v in\n%s", err, text)
		}
		servers := map[string]any{"secrets": c.Secrets()}
		for name, s := range c.MCPServers {
			if !s.Disabled {
				servers[name] = []any{s.argv(), s.Env["PORT"], s.URL, s.Headers["Authorization"]}
			}
		}
		plain, _ := json.Marshal(servers)
		return string(plain)
	}
	const want = `{"crm":[null,"","https://crm.example//*a*/,]","Bearer tok-123"],"files":[["npx","/project"],"80","",""],"secrets":["Bearer tok-123","tok-123"]}`
	for client, text := range map[string]string{
		"Claude Desktop": `{"globalShortcut":"", "preferences":{"menuBarEnabled":false}, "mcpServers":{
			"files":{"command":"npx","args":["/project"],"env":{"PORT":"${PORT:-80}"}},
			"crm":{"type":"streamable-http","url":"${BASE:-https://crm.example}//*a*/,]","headers":{"Authorization":"Bearer ${CRM_TOKEN:-none}"}}}}`,
		"Cursor": `{"mcpServers":{
			"files":{"name":"Files","command":"npx","args":["${workspaceFolder}"],"env":{"PORT":"80"},"headers":{},"disabled":false,"autoApprove":["a"],"timeout":60},
			"off":{"command":"${ABSENT}","env":{"KEY":"${input:key}"},"type":"ws","envFile":".env","disabled":true},
			"bare":{"disabled":true},
			"crm":{"url":"https://crm.example//*a*/,]","env":{},"disabledTools":[],"headers":{"Authorization":"Bearer ${env:CRM_TOKEN}"}}}}`,
		"VS Code": `// It's "mine".
			{"inputs":[{"type":"promptString","id":"key","password":true,},], /* a
			// b */ "servers":{
				"files":{"type":"stdio","command":"npx","args":["${/}${workspaceFolderBasename}", /**/ ],"env":{"PORT":80},"dev":{"watch":"*"},"sandboxEnabled":false},
				// "old":{"command":"x"},
				"crm":{"type":"sse","url":"https://crm.example//*a*/,]","headers":{"Authorization":"Bearer ${env:CRM_TOKEN}"},"gallery":true,"version":"1"}, // last
			},} // end`,
		"VS Code's settings, and ours": `{"mcp":{"inputs":[],"servers":{"files":{"command":["npx","/project"],"env":{"PORT":"80"}}}},
			"mcpServers":{"crm":{"url":"https://crm.example//*a*/,]","headers":{"Authorization":"Bearer ${CRM_TOKEN}"}}}}`,
	} {
		if got := read(text); got != want {
			t.Errorf("%s:\ngot  %s\nwant %s", client, got, want)
		}
	}
}

func TestFaultsInServers(t *testing.T) {
	for keys, says := range map[string]string{
		`"denny":["a"]`:                  `unknown key "denny" in servers.a; did you mean "deny"?`,
		`"trusthints":true`:              `did you mean "trustHints"?`,
		`"disable":true`:                 `did you mean "disabled"?`,
		`"disabled":true,"alow":[]`:      `did you mean "allow"?`,
		`"disabled":"true"`:              "must be true or false",
		`"tools":{"x":{"approve":true}}`: `in servers.a.tools.x; did you mean "approval"?`,
		`"tools":{"x":{"timeout":1}}`:    `unknown key "timeout"`,
		`"deny":"x"`:                     "servers.a.deny must be a list",
		`"jail":true`:                    "servers.a.jail must be an object",
		`"jail":{"allowhosts":[]}`:       `did you mean "allowHosts"?`,
		`"jail":{"allowHosts":["*"]}`:    "no wildcards",
		`"jail":{"rw":[""]}`:             "servers.a.jail has an empty path",
		`"jail":{"limits":{"procs":-1}}`: "servers.a.jail.limits must",
		`"jail":{"limits":{"time":1}}`:   `did you mean "timeMs"?`,
		`"sandboxEnabled":true`:          "write \"jail\"",
		`"disabledTools":["x"]`:          `list those tools in "deny"`,
		`"includeTools":[]`:              `list those tools in "allow"`,
		`"envFile":".env"`:               "servers.a.envFile is not supported",
		`"type":"sse"`:                   `has the type "sse"`,
		`"env":{"A":"${input:api-key}"}`: "servers.a.env.A: ${input:api-key} has an editor ask",
		`"args":["-k=${input:api-key}"]`: "${input:api-key} has an editor ask",
		`"env":{"A":"${env:ABSENT}"}`:    "ABSENT is not set",
		`"env":{"A":"${config:a.b}"}`:    "${config:a.b} is not supported",
		`"env":{"A":"${A:?why}"}`:        "${A:?why} is not supported",
		`"env":{"A":"${env:A"}`:          "lacks its }",
		`"env":{"A":[]}`:                 "must be a string",
		`"cwd":"${env:HOME}"`:            "write ${HOME}",
		`"env":{"A":"` + strings.Repeat("${A:-", 20) + strings.Repeat("}", 20) + `"}`: "nested",
		`"args":[]}},"mcpServers":{"a":{"command":"y"`:                                `the name "a" in mcpServers is taken already`,
		`"args":[]}},"flows":{"a":{"command":"y","jail":{"ro":"."}`:                   "flows.a.jail.ro must be a list",
		`"args":[]},"b":{"url":"https://a.example","jail":{}`:                         "no program for its",
		`"args":[]}},"flows":{"a":{"command":"y","output":{"type":"list"}`:            `flows.a has, as its "output", an invalid JSON Schema`,
		`"args":[]}},"tenants":{"a":{"token":"${env:CRM_TOKEN}"`:                      "write ${CRM_TOKEN}",
	} {
		_, err := parse("/* one\ntwo */\n"+`{"servers":{"a":{"command":"x",`+keys+"}}}", "/", variables)
		if err == nil || !strings.HasPrefix(err.Error(), "line 3: ") || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: got %v, want line 3 and %q", keys, err, says)
		}
	}
}

func TestTheOtherFormsAreExpandedInSettingsAndNotInCommands(t *testing.T) {
	lookup := func(name string) (string, bool) {
		value, ok := map[string]string{"SET": "s3cret", "EMPTY": "", "ODD": "${SET}"}[name]
		return value, ok
	}
	for _, c := range []struct{ text, setting, command, secret string }{
		{"${env:SET}", "s3cret", "${env:SET}", "s3cret"},
		{"${SET:-no}", "s3cret", "${SET:-no}", "s3cret"},
		{"${A:-https://a/b:-c}${EMPTY:-e}${A:-}${env:EMPTY}", "https://a/b:-ce", "${A:-https://a/b:-c}${EMPTY:-e}${A:-}${env:EMPTY}", ""},
		{"${A:-{a}}", "{a}", "${A:-{a}}", ""},
		{"${A:-${SET}}!", "s3cret!", "${A:-s3cret}!", "s3cret"},
		{"${env:ODD}", "${SET}", "${env:ODD}", "${SET}"},
		{"$${env:SET} $${A:-b}", "${env:SET} ${A:-b}", "$${env:SET} $${A:-b}", ""},
		{"${CELLBLOCK_AT:-base} ${1} ${a.b}", "${CELLBLOCK_AT:-base} ${1} ${a.b}", "${CELLBLOCK_AT:-base} ${1} ${a.b}", ""},
	} {
		got, err := parse(strings.ReplaceAll(`{"checkpoint":{"command":"@","args":["@","${input:1:2}"],"env":{"A":"@"}},
			"fetch":{"allow":["@"]},"servers":{"a":{"url":"@","headers":{"A":"@"}}}}`, "@", c.text), "/", lookup)
		if err != nil {
			t.Fatal(err)
		}
		settings := []string{got.Checkpoint.Env["A"], got.Fetch.Allow[0], got.MCPServers["a"].URL, got.MCPServers["a"].Headers["A"]}
		if !slices.Equal(slices.Compact(settings), []string{c.setting}) || strings.Join(got.Secrets(), "") != c.secret ||
			!slices.Equal(got.Checkpoint.argv(), []string{c.command, c.command, "${input:1:2}"}) {
			t.Errorf("%s: got %q and %q, with the secrets %q", c.text, settings, got.Checkpoint.argv(), got.Secrets())
		}
	}
}

func TestRulesAndOutputAreRead(t *testing.T) {
	const text = `{"flows":{"a":{"command":"cat","output":{"type":"array"}}},"mcpServers":{"off":{"command":"./absent","disabled":true,
		"allow":["r*"],"deny":["rm"],"trustHints":true,"approval":false,"tools":{"rw":{"approval":true}}}}}`
	c, err := parse(text, "/", variables)
	if err != nil {
		t.Fatal(err)
	}
	want := flow.Rules{
		Allow: []string{"r*"}, Deny: []string{"rm"}, TrustHints: true, Marks: flow.Marks{Approval: new(false)},
		Tools: map[string]flow.Marks{"rw": {Approval: new(true)}},
	}
	if got := c.MCPServers["off"].Rules; !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
	if flows, err := open(t, "/", text); err != nil || len(flows.Catalog) != 1 || string(flows.Catalog["a"].Output) != `{"type":"array"}` {
		t.Errorf("got %+v, %v", flows, err)
	}
}

func TestAnEditorsServerRunsInItsWorkspace(t *testing.T) {
	project := t.TempDir()
	write(t, project, "server", "#!/bin/sh\necho started; exit 3")
	if _, err := open(t, project+"/.vscode", `{"servers":{"a":{"command":"./server"}}}`); err == nil || !strings.HasSuffix(err.Error(), "code 3: started") {
		t.Errorf("got %v", err)
	}
}

// A comment after valid JSON must change nothing in it.
func FuzzComments(f *testing.F) {
	f.Add(`{"a//":["/*\"",",]"],"b":"*/\\"}`)
	f.Fuzz(func(t *testing.T, text string) {
		if got, err := plainJSON(text + "//"); json.Valid([]byte(text)) && (got != text+" " || err != nil) {
			t.Fatalf("got %q, %v", got, err)
		}
	})
}
