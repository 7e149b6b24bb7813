// Package artifact tells an artifact's kind, and compiles a React one (TSX, JSX or
// a Markdown reply that holds one) into a script for the render kit. It parses
// untrusted text and links esbuild, so only the worker may import it.
//
// The script calls the global __artifact with the Program that
// guest/kit/src/program.ts describes.
package artifact

import (
	"path"
	"strings"

	"github.com/cellblock-run/cellblock/internal/worker/compile"
	"github.com/cellblock-run/cellblock/internal/worker/link"
)

// File is the name under which a Script must be evaluated: the kit knows the
// artifact's own frames by it.
const File = "<artifact>"

// Script is a compiled artifact. Its Map leads to the file that the artifact came in.
type Script compile.Script

// Error is a fault in the source. Its Message holds the notes too.
type Error = compile.Error

// Compile compiles source, whose file name says what it is. Imports that nothing
// uses are dropped. A fault in the source is an [*Error].
func Compile(name, source string) (*Script, error) {
	extension := strings.ToLower(path.Ext(name))
	if isReply(extension, source) {
		var err error
		if source, err = extract(source); err != nil {
			return nil, err
		}
	}
	module, failed := compile.Artifact(extension, source)
	if failed != nil && document(source) == HTML {
		return nil, &Error{Message: "This is an HTML page, not a component. Save it as .html.", Line: failed.Line}
	} else if failed != nil {
		return nil, &Error{Message: failed.Error(), Line: failed.Line}
	}
	module.Map.Mappings = ";" + module.Map.Mappings // for the line that the linker puts first
	return &Script{Code: link.Function(module.Code, module.Map), Map: module.Map, Warnings: module.Warnings}, nil
}
