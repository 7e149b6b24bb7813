package config

import (
	"encoding/json"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
)

// People paste their servers from other MCP clients' files. These keys of theirs are
// passed over, since none would keep a tool from a cell or give a server what it needs.
var (
	harmlessInFile = []string{
		"$schema", "inputs", "sandbox", // VS Code
		"coworkUserFilesPath", "globalShortcut", "isDxtAutoUpdatesEnabled", "isUsingBuiltInNodeForMcp", "preferences", // Claude Desktop
	}
	harmlessInServer = []string{
		"alwaysAllow", "autoApprove", "description", "dev", "gallery", "icon", "name", "source", "timeout", "title",
		"transport", "transportType", "trust", "version",
	}
)

// refusal says why a key of a server can't be passed over, unless it is empty or false.
func refusal(key string) string {
	switch key {
	case "disabledTools", "excludeTools":
		return `list those tools in "deny"`
	case "includeTools":
		return `list those tools in "allow"`
	case "envFile":
		return `export the file's variables, and name them in "env" as "NAME": "${NAME}"`
	case "auth", "oauth":
		return `there is no OAuth sign-in, so send a token in "headers"`
	case "sandboxEnabled":
		return `write "jail", with the paths and hosts that the server needs`
	}
	return ""
}

// foreign reads the value of a key that is none of owner's fields, or returns false.
func (d *decoder) foreign(owner any, key string, keyAt int, path string) (bool, error) {
	_, inServer := owner.(*MCPServer)
	section, inSection := owner.(interface{ section() *Section })
	var value any
	switch {
	case inSection && key == "mcp":
		return true, d.editorSettings(section.section(), path)
	case inSection && slices.Contains(harmlessInFile, key), inServer && slices.Contains(harmlessInServer, key):
		return true, d.tokens.Decode(new(json.RawMessage))
	case !inServer || refusal(key) == "":
		return false, nil
	}
	_ = d.tokens.Decode(&value) // a number out of range stays nil
	if list, isList := value.([]any); d.disabled() || value == nil || value == false || value == "" || isList && len(list) == 0 && key != "includeTools" {
		return true, nil
	}
	return true, d.errorAt(keyAt, "%s is not supported: %s", path, refusal(key))
}

// workspace is the folder that an editor has open when it reads the file.
func (f *file) workspace() string {
	if folder := filepath.Base(f.dir); folder == ".vscode" || folder == ".cursor" {
		return filepath.Dir(f.dir)
	}
	return f.dir
}

func (s *Section) section() *Section { return s }

// editorSettings reads "mcp", under which VS Code's settings have what its mcp.json has.
func (d *decoder) editorSettings(into *Section, path string) error {
	return d.object(path, func(key string, keyAt int) error {
		switch key {
		case "servers":
			return d.value(reflect.ValueOf(&into.MCPServers).Elem(), path+"."+key, plain)
		case "inputs":
			return d.tokens.Decode(new(json.RawMessage))
		}
		return d.unknownKey(key, keyAt, path, []string{"inputs", "servers"})
	})
}

// peekDisabled looks ahead in a server, since one that is off needs none of its variables.
func (d *decoder) peekDisabled() bool {
	var keys map[string]json.RawMessage
	_ = json.NewDecoder(strings.NewReader(d.text[d.next():])).Decode(&keys) // reading it reports any fault
	return string(keys["disabled"]) == "true"
}

func (d *decoder) disabled() bool { return d.server != nil && d.server.Disabled }
