package link

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/cellblock-run/cellblock/engine"
	"github.com/cellblock-run/cellblock/internal/wire"
	"github.com/cellblock-run/cellblock/internal/worker/compile"
	"github.com/cellblock-run/cellblock/internal/worker/compile/lex"
)

// Own serves an app's own files to guest/kit/src/userkit/own.ts, and its packages as [Linker.Serve] does.
// Unlike a package, each is compiled under its name and with a map, so that a fault has a place.
type Own struct {
	// Linker is nil where there are no files to ask for.
	Linker *Linker
	// Given holds the files whose text came with the request.
	Given map[string]string

	inst   *engine.Instance
	prefix string
	maps   map[string]*compile.Map
}

// NewOwn links into inst. Stacks show each file's path after prefix.
func NewOwn(inst *engine.Instance, l *Linker, prefix string) *Own {
	return &Own{Linker: l, Given: map[string]string{}, inst: inst, prefix: prefix, maps: map[string]*compile.Map{}}
}

// Serve answers "+" and a result, "!" and a [Fault] as JSON, or "-" and what we lack. With no files it may answer nothing.
func (o *Own) Serve(op string, args []string) string {
	if len(args) == 0 {
		return ""
	}
	switch _, given := o.Given[args[0]]; {
	case op == "ownLine" && len(args) == 3:
		line, _ := strconv.Atoi(args[1]) // 0 is unknown
		column, _ := strconv.Atoi(args[2])
		line, _ = o.maps[args[0]].Position(line, column)
		return reply(strconv.Itoa(line), nil)
	case op == "ownDefine" && (given || o.Linker != nil):
		return reply(o.define(args[0]))
	case o.Linker == nil:
		return ""
	case op == "ownResolve" && len(args) == 2:
		return reply(o.Linker.ResolveOwn(args[0], args[1]))
	case op == "ownText":
		return reply(o.text(args[0]))
	}
	return o.Linker.Serve(op, args)
}

func (o *Own) text(file string) (string, error) {
	if text, ok := o.Given[file]; ok {
		return text, nil
	}
	entry, text := o.Linker.FS.Read(file)
	if entry.Kind != wire.File {
		return "", fmt.Errorf("%s %s", file, entry.Why)
	}
	return text, nil
}

// define hands the guest a file's body, and answers with what the guest must know of its imports and exports.
func (o *Own) define(file string) (string, error) {
	text, err := o.text(file)
	if err != nil {
		return "", err
	}
	script, module, failed := compile.AppFile(file, text)
	if failed != nil && module != "" {
		return "", fmt.Errorf("%s:%d can't be loaded as a neighbour here: %s", file, failed.Line, failed.Message)
	} else if failed != nil {
		return "", &Fault{Message: "SyntaxError: " + failed.Error(), Line: failed.Line}
	}
	script.Map.Mappings = ";" + script.Map.Mappings // for the first line below
	o.maps[file] = script.Map
	// The outer function lets the file declare a process or global of its own.
	body, err := o.inst.Compile(o.prefix+file, "(process,global)=>function(module,exports,require){\n"+script.Code+"\n}", engine.Script)
	if err == nil {
		body, err = o.inst.Run(body)
	}
	if err == nil {
		_, err = o.inst.Call("ownBody", body)
	}
	if err != nil {
		return "", fmt.Errorf("the engine could not compile %s: %w", file, err)
	}
	imports := map[string][]string{}
	for _, c := range lex.Clauses(module) {
		for _, b := range c.Bindings {
			if !c.Export && b.Name != "*" {
				imports[c.From] = append(imports[c.From], b.Name)
			}
		}
	}
	words, _ := names(module)
	answer, err := json.Marshal(map[string]any{
		"imports": imports, "words": words, "reassigns": strings.Contains(text, "export let ") || strings.Contains(text, "export var "),
		"stars":   strings.Contains(module, "export *"),
		"dynamic": dynamicImports(module, func(_ int, specifier string) int { return (&Module{Source: text}).lineOfImport(specifier) }),
	})
	return string(answer), err
}
