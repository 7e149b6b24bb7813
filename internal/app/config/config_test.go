package config

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/flow"
)

const sample = `{"limits":{"timeMs":5000,"calls":0},
 "flows":{"lookup":{"command":["./lookup","--fast"],"env":{},"description":"Costs ${PRICE} é","input":{"type":"object"},
                    "concurrent":true,"idempotent":true,"approval":false,"pausesClock":false}},
 "checkpoint":{"command":["./pin"]},
 "mcpServers":{"files":{"command":"mcp-files","args":[]},
               "crm":{"url":"https://crm.example/mcp","headers":{"Authorization":"Bearer ${CRM_TOKEN}"}}},
 "fetch":{"allow":["https://api.example/v1/"],"methods":["GET"]}}`

func variables(name string) (string, bool) {
	value, ok := map[string]string{"CRM_TOKEN": "tok-123", "HOME": "/home/me"}[name]
	return value, ok
}

func write(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestEveryKeyIsRead(t *testing.T) {
	c, err := parse(sample, "/etc", variables)
	if err != nil {
		t.Fatal(err)
	}
	want := Section{
		Limits: cell.Limits{Time: 5 * time.Second, Calls: cell.NoCalls},
		Flows: map[string]Flow{"lookup": {
			Program:     Program{Command: Argv{"./lookup", "--fast"}, Env: map[string]string{}},
			Marks:       flow.Marks{Concurrent: new(true), Idempotent: new(true), Approval: new(false), PausesClock: new(false)},
			Description: "Costs ${PRICE} é", Input: []byte(`{"type":"object"}`),
		}},
		Checkpoint: &Program{Command: Argv{"./pin"}},
		MCPServers: map[string]MCPServer{
			"files": {Program: Program{Command: Argv{"mcp-files"}, Args: []string{}}},
			"crm":   {URL: "https://crm.example/mcp", Headers: map[string]string{"Authorization": "Bearer tok-123"}},
		},
		Fetch: &Fetch{Allow: []string{"https://api.example/v1/"}, Methods: []string{"GET"}},
		file:  &file{dir: "/etc", secrets: []string{"tok-123"}},
	}
	if !reflect.DeepEqual(c.Section, want) {
		t.Errorf("got  %+v\nwant %+v", c.Section, want)
	}
}

func TestEncodingsGiveTheSameConfig(t *testing.T) {
	t.Setenv("CRM_TOKEN", "tok-123")
	dir := t.TempDir()
	want, err := Load(write(t, dir, "clean.json", sample))
	if err != nil {
		t.Fatal(err)
	}
	windows := "\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n")
	wide, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune(windows)))
	for _, text := range []string{windows, string(wide), string(wide[2:])} {
		if got, err := Load(write(t, dir, "other.json", text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%.12q: got %+v, %v", text, got, err)
		}
	}
}

func TestFaultsNameTheirKeyAndLine(t *testing.T) {
	for rest, says := range map[string]string{
		`"flow":{}`:                         `unknown key "flow"; did you mean "flows"?`,
		`"Limits":{}`:                       `unknown key "Limits"`,
		`"limits":{"timeout":1}`:            `unknown key "timeout" in limits`,
		`"limits":{"timeMs":0}`:             "timeMs",
		`"limits":{"timeMs":"5s"}`:          "limits.timeMs must be a whole number",
		`"fetch":{"allow":"x"}`:             "fetch.allow must be a list",
		`"fetch":{},"fetch":{}`:             `"fetch" appears twice`,
		`"fetch":{},,`:                      "invalid character ','",
		`"fetch":{,}`:                       "invalid character ','",
		`# note`:                            "a comment begins with //",
		`/* note`:                           "a comment begins with //",
		`/* a */ “fetch”:{}`:                "straight double quotes",
		`"checkpoint":{}`:                   `checkpoint needs a "command"`,
		`"flows":{"a":null}`:                "flows.a must be an object",
		`"mcpServers":{"a":{}}`:             `mcpServers.a needs either`,
		`"flows":{"a":{"comand":1}}`:        `unknown key "comand" in flows.a`,
		`"flows":{"a":{"command":["x",1]}}`: "flows.a.command[1] must be a string",
		`"flows":{"a":{"command":"x","approval":"yes"}}`:        "flows.a.approval must be true or false",
		`"flows":{"a":{"command":"x","input":{"type":"text"}}}`: "flows.a has an invalid JSON Schema",
		`"checkpoint":{"command":"${ABSENT}"}`:                  "ABSENT is not set",
	} {
		_, err := parse("{\n\n"+rest+"\n}", "/", variables)
		if err == nil || !strings.HasPrefix(err.Error(), "line 3: ") || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: got %v, want line 3 and %q", rest, err, says)
		}
	}
}

func TestExpansion(t *testing.T) {
	c, err := parse(`{"checkpoint":{"command":["${HOME}/x","$${HOME} $HOME ${CELLBLOCK_AT}","${CRM_TOKEN}"]}}`, "/", variables)
	if err != nil {
		t.Fatal(err)
	}
	if got := c.Checkpoint.Command; !slices.Equal(got, Argv{"/home/me/x", "${HOME} $HOME ${CELLBLOCK_AT}", "tok-123"}) {
		t.Errorf("got %q", got)
	}
	if got := c.Secrets(); !slices.Equal(got, []string{"tok-123"}) {
		t.Errorf("the secrets are %q", got)
	}
}

func open(t *testing.T, dir, text string) (*Flows, error) {
	t.Helper()
	c, err := parse(text, dir, variables)
	if err != nil {
		t.Fatal(err)
	}
	h, err := c.Open(t.Context())
	if err == nil {
		t.Cleanup(func() { h.Close() })
	}
	return h, err
}

func TestCommandsRunInTheFilesFolderAndHideSecrets(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "tool", "#!/bin/sh\necho \"[$(cat data),\\\"$1\\\"]\"")
	write(t, dir, "data", "7")
	h, err := open(t, dir, `{"flows":{"a":{"command":["./tool","${CRM_TOKEN}"],"pausesClock":true}}}`)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := h.Catalog["a"].Run(t.Context(), cell.Call{}); string(got) != `[7,"[redacted]"]` || !h.Catalog["a"].PausesClock {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestCheckpointAnswers(t *testing.T) {
	for answer, want := range map[string]string{`\"a\"`: "a", `{\"checkpoint\":\"b\"}`: "b", `7`: "7", `{}`: "", `null`: "", `[1]`: ""} {
		h, err := open(t, "/", `{"checkpoint":{"command":["echo","`+answer+`"]}}`)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := h.Checkpoint(t.Context(), cell.Call{}); got != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %q, %v", answer, got, err)
		}
	}
}

func TestOpenFailures(t *testing.T) {
	for text, says := range map[string]string{
		`{"flows":{"a":{"command":"./${CRM_TOKEN}"}}}`:     `flow "a": can't run "./[redacted]"`,
		`{"flows":{"fetch":{"command":"cat"}},"fetch":{}}`: `two flows are named "fetch"`,
		`{"mcpServers":{"m":{"command":"false"}}}`:         `MCP server "m": it ended with exit code 1`,
	} {
		if _, err := open(t, t.TempDir(), text); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Add(`{"mcp":{"servers":{"a":{"url":"${A:-${env:HOME}}","env":{"B":1},"disabled":true,}}}} // c`)
	f.Add(`{"limits":{"calls":null},"flows":null,"fetch":{"allow":[null]}}`)
	f.Fuzz(func(t *testing.T, text string) {
		c, err := parse(text, "/", variables)
		if err == nil {
			err = c.Limits.Validate()
		}
		if err != nil && !strings.HasPrefix(err.Error(), "line ") {
			t.Fatalf("an error without a line: %v", err)
		}
	})
}
