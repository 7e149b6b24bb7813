package compile

import (
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/evanw/esbuild/pkg/api"
)

// PageFault gives the syntax error in a page's plain script or module, if it has one.
func PageFault(code string) (err *Error) {
	guarded(func() { _, err = result(output{}, syntaxErrors(code, baseOptions("page", api.LoaderJS))) })
	return err
}

// PageJSX compiles a script as Babel does in a browser, with tags as calls of
// React.createElement. The code stays on its lines, so it needs no map.
func PageJSX(code string, types bool) (string, *Error) {
	// Without templates, no break can fall inside a text.
	o := baseOptions("page", api.LoaderJSX, "template-literal")
	if types {
		o.Loader = api.LoaderTSX
	}
	o.JSX, o.MinifyWhitespace, o.TreeShaking = api.JSXTransform, true, api.TreeShakingFalse
	script, err := file(code, o)
	if err != nil {
		return "", err
	}
	return onSourceLines(script.Code, decodeMappings(script.Map.Mappings)), nil
}

// onSourceLines breaks minified code wherever its source had come to a later line.
func onSourceLines(code string, segments []segment) string {
	var out strings.Builder
	var line int32 // of out
	for n, text := range strings.Split(code, "\n") {
		if n > 0 {
			out.WriteByte('\n')
			line++
		}
		units, done := utf16.Encode([]rune(text)), 0
		for ; len(segments) > 0 && int(segments[0].line) == n; segments = segments[1:] {
			s := segments[0]
			at := int(s.column)
			if s.sourceLine <= line || at < done || at >= len(units) || !mayBreak(units[:at], units[at]) {
				continue
			}
			out.WriteString(string(utf16.Decode(units[done:at])))
			out.WriteString(strings.Repeat("\n", int(s.sourceLine-line)))
			done, line = at, s.sourceLine
		}
		out.WriteString(string(utf16.Decode(units[done:])))
	}
	return out.String()
}

// mayBreak reports whether a line break between two tokens leaves their meaning as it is.
func mayBreak(before []uint16, next uint16) bool {
	if next == '=' || next == '+' || next == '-' {
		return false
	}
	tail := strings.TrimRight(string(utf16.Decode(before[max(len(before)-10, 0):])), " ")
	return !slices.ContainsFunc([]string{"return", "throw", "yield", "break", "continue", "async", "using"}, func(word string) bool {
		return strings.HasSuffix(tail, word)
	})
}
