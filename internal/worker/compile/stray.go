package compile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

// isStray reports whether an error is TypeScript's about a ">" or "}" in the text of an element. JavaScript allows those.
func isStray(m api.Message) bool {
	return m.Location != nil && strings.HasSuffix(m.Text, "is not valid inside a JSX element")
}

// strayWarnings words the errors that only TypeScript has with code that is JavaScript.
func strayWarnings(errs []api.Message) (warnings []string) {
	for _, m := range errs {
		if isStray(m) {
			warnings = append(warnings, fmt.Sprintf("line %d: %s. It is shown as text here, but TypeScript refuses it.", m.Location.Line, m.Text))
		}
	}
	return warnings
}

// placeStray rewords errors that a stray ">" has to do with, so that both it and the parser's complaint have their lines.
func placeStray(code string, errs []api.Message) []api.Message {
	i := slices.IndexFunc(errs, func(m api.Message) bool { return !isStray(m) && m.Location != nil })
	if i < 0 {
		return errs
	}
	if i > 0 {
		errs[0].Notes = append(errs[0].Notes, api.Note{Text: fmt.Sprintf("There is also an error on line %d: %s", errs[i].Location.Line, errs[i].Text)})
		return errs
	}
	// After an element it is read as "greater than", and the parser objects to whatever comes next.
	at, lines := errs[0].Location, strings.Split(code, "\n")
	if !strings.HasPrefix(errs[0].Text, "Unexpected ") || at.Line > len(lines) || at.Column > len(lines[at.Line-1]) {
		return errs
	}
	before := strings.TrimRight(strings.Join(append(lines[:at.Line-1], lines[at.Line-1][:at.Column]), "\n"), " \t\r\n")
	if rest, ok := strings.CutSuffix(before, ">"); ok && strings.HasSuffix(strings.TrimRight(rest, " \t\r\n"), ">") {
		return []api.Message{{Text: `Unexpected ">"`, Location: &api.Location{Line: strings.Count(before, "\n") + 1}}}
	}
	return errs
}
