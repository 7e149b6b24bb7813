// Package config reads the file given to --config, and opens the flows that it names.
//
// To add a section, add a field with a json tag: the decoder finds it by
// reflection. A [Section] may be embedded at any depth, and learns where it
// came from. A type with a method Check() error has it called once it is read,
// and the error is given its line. The tag config names how a field's strings are
// expanded, as an [expansion], and the tag alias gives its key another name.
package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/flow"
	"github.com/cellblock-run/cellblock/internal/host/flows/schema"
	"github.com/cellblock-run/cellblock/internal/shared/textfile"
)

const maxFileBytes = 4 << 20

// Config is a whole file. The zero Config has no flows and sets no limits.
type Config struct {
	Section
	Service Service `json:"service"`
	Tenants Tenants `json:"tenants"`
	// Jails is the default tenant's grant.
	Jails *JailGrant `json:"jails"`
}

// Section is the profile, limits, packages, kit and flows of one user of Cellblock.
type Section struct {
	Profile    cell.Profile         `json:"profile"`
	Limits     cell.Limits          `json:"limits"`
	Packages   string               `json:"packages"`
	Kit        string               `json:"kit"`
	Flows      map[string]Flow      `json:"flows"`
	Checkpoint *Program             `json:"checkpoint"`
	MCPServers map[string]MCPServer `json:"mcpServers" alias:"servers"`
	OpenAPI    map[string]API       `json:"openapi"`
	Fetch      *Fetch               `json:"fetch"`

	file *file
}

// file is what every section of one file shares.
type file struct {
	dir     string
	secrets []string
}

// Program is a command and its surroundings.
type Program struct {
	Command Argv              `json:"command" config:"command"`
	Args    []string          `json:"args" config:"command"`
	Env     map[string]string `json:"env" config:"environment"`
	// Cwd is the working directory. It starts from the file's folder, its default.
	Cwd string `json:"cwd"`
	// Jail, if set, confines it.
	Jail *Jail `json:"jail"`
}

// Argv is a program and its arguments. In the file a lone program may be a string.
type Argv []string

// Check refuses a program without a command.
func (p *Program) Check() error {
	if len(p.Command) == 0 || p.Command[0] == "" {
		return errors.New(`needs a "command", such as ["./tool", "--flag"]`)
	}
	return nil
}

func (p *Program) argv() []string { return slices.Concat(p.Command, p.Args) }

// Flow is a command flow.
type Flow struct {
	Program
	flow.Marks
	Description    string          `json:"description" config:"verbatim"`
	Input          json.RawMessage `json:"input"`
	Output         json.RawMessage `json:"output"`
	MaxOutputBytes int64           `json:"maxOutputBytes"`
}

// Check refuses a flow without a command or with an unusable schema.
func (f *Flow) Check() error {
	if _, err := schema.Compile(f.Input); err != nil {
		return fmt.Errorf("has an %w", err)
	}
	if _, err := schema.Compile(f.Output); err != nil {
		return fmt.Errorf(`has, as its "output", an %w`, err)
	}
	return f.Program.Check()
}

// Fetch turns on the flow of that name.
type Fetch struct {
	flow.Marks
	Allow        []string `json:"allow" config:"setting"`
	Methods      []string `json:"methods"`
	MaxBodyBytes int64    `json:"maxBodyBytes"`
}

// Load reads the file at path, taking ${VAR} from the process's environment.
// It starts nothing. Errors begin with the path and the line.
func Load(path string) (*Config, error) {
	text, err := textfile.Read(path, maxFileBytes)
	if err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	c, err := parse(text, dir, os.LookupEnv)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

// Resolve makes a path written in the file absolute, from the file's folder.
func (s *Section) Resolve(path string) string {
	if s.file == nil || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(s.file.dir, path)
}

// PackagesDir is the absolute path of the section's packages, or "".
func (s *Section) PackagesDir() string {
	if s.Packages == "" {
		return ""
	}
	return s.Resolve(s.Packages)
}

// KitDir is the absolute path of the app that the section's smoke renders use, or "".
func (s *Section) KitDir() string {
	if s.Kit == "" {
		return ""
	}
	return s.Resolve(s.Kit)
}

// SameFlows reports whether two readings of a file's section differ only in their profile, limits, packages and kit.
func (s *Section) SameFlows(other Section) bool {
	other.Profile, other.Limits, other.Packages, other.Kit, other.file = s.Profile, s.Limits, s.Packages, s.Kit, s.file
	return reflect.DeepEqual(*s, other)
}
