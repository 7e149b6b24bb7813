package compile

import (
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/cellblock-run/cellblock/cell"
)

func (d Dialect) stripTypes(source string) (code, mappings string, rejected *cell.Outcome) {
	d = min(d, Standard) // its words are the same
	out, errs := transform(source, cellOptions(api.LoaderTS))
	if len(errs) > 0 {
		return "", "", d.compileFailed(source, errs[0], api.LoaderTS)
	}
	if hasNamespace(source) {
		if rejected = d.findKeyword(out.code, api.LoaderJS, []string{"export"}); rejected != nil {
			rejected.Line, rejected.Column = (&Map{Mappings: out.Mappings}).Position(rejected.Line, rejected.Column)
			return "", "", rejected
		}
	}
	scan := d.scanner()
	out = keepLastExpression(scan, source, out)
	return startAfresh(scan, source, restoreNames(scan, source, out)), out.Mappings, nil
}

// keepLastExpression undoes esbuild's dropping of a statement that folds to a
// constant, such as -1 or "a" + "b": as the last one, it is the cell's value.
// A comma and a name after it keep it, and are then taken out again.
func keepLastExpression(scan scanner, source string, out output) output {
	body, printed := scan.withoutTrailer(source), 0
	if segments := decodeMappings(out.Mappings); len(segments) > 0 {
		last := segments[len(segments)-1]
		printed = min(lineOffset(body, int(last.sourceLine)+1)+int(last.sourceColumn), len(body))
	}
	if printed > 0 && !strings.ContainsAny(strings.TrimRight(body[printed:], " \t\r\n)]}"), ";\n}") {
		return out // nothing follows the last statement printed
	}
	suffix := ", " + unusedName(source)
	again, _ := transform(body+suffix, cellOptions(api.LoaderTS))
	if code, ok := strings.CutSuffix(again.code, suffix+";\n"); ok {
		again.code = code + ";\n"
		return again
	}
	return out
}
