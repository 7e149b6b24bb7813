package flow

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/schema"
)

// Declarations returns the catalog as TypeScript, for a model's prompt: one
// overload of ctx.call for each flow, in order of name, with its description
// and the type of its input.
func Declarations(catalog cell.Catalog) string {
	var out strings.Builder
	out.WriteString("/** A failed call resolves to this. It does not throw. */\n" +
		"type Failure = { ok: false; error: { code: string; message: string; hint: string } };\n" +
		"/** at takes ctx.base or the result of ctx.checkpoint(). */\n" +
		"type CallOptions = { at?: { checkpoint: string } | Promise<{ checkpoint: string }> };\n\n" +
		"interface Ctx {\n")
	if len(catalog) == 0 {
		out.WriteString("  // There are no flows to call.\n")
	}
	for _, name := range slices.Sorted(maps.Keys(catalog)) {
		f := catalog[name]
		notes := []string{f.Description}
		if f.Approval {
			notes = append(notes, "Each call needs a person's approval.")
		}
		if f.Concurrent {
			notes = append(notes, "Calls may overlap.")
		}
		input, optional := schema.TypeScript(f.Input, "  ")
		parameter := "input"
		if optional {
			parameter += "?"
		}
		quoted, _ := marshal(name) // a string always encodes
		fmt.Fprintf(&out, "%s  call(flow: %s, %s: %s, options?: CallOptions): Promise<any | Failure>;\n",
			schema.Comment(notes, "  "), quoted, parameter, input)
	}
	out.WriteString("}\ndeclare const ctx: Ctx;\n")
	return out.String()
}
