package lex

import (
	"slices"
	"strings"

	"github.com/tdewolff/parse/v2/js"
)

// Clause is an import statement, an export list, or the words "export default".
type Clause struct {
	Export, Default bool
	// Start and End are offsets.
	Start, End int
	// From is the specifier, if there is one.
	From     string
	Bindings []Binding
}

// Binding is "Name as As". Name may be "default" or "*". As is as it was written.
type Binding struct{ Name, As string }

// Clauses lists those of a module as esbuild prints it, where each starts a line
// and ends with a semicolon.
func Clauses(printed string) (all []Clause) {
	var statement []Token
	for t := range Tokens(printed) {
		switch {
		case len(statement) == 0:
			if (t.Text == "import" || t.Text == "export") && t.StartsLine(printed) {
				statement = append(statement, t)
			}
		case len(statement) == 1 && t.Text == "default":
			all, statement = append(all, Clause{Export: true, Default: true, Start: statement[0].At, End: t.At + len(t.Text)}), nil
		case len(statement) == 1 && (t.Text == "(" || t.Text == "." || statement[0].Text == "export" && t.IsName()):
			statement = nil // import(), import.meta or a declaration
		case t.Text == ";":
			all, statement = append(all, readClause(append(statement, t))), nil
		default:
			statement = append(statement, t)
		}
	}
	return all
}

func readClause(tokens []Token) Clause {
	c := Clause{Export: tokens[0].Text == "export", Start: tokens[0].At, End: tokens[len(tokens)-1].At + 1}
	list := tokens[1:]
	for i, t := range list {
		if t.Type == js.StringToken && t.Depth == 0 && (i == 0 || list[i-1].Text == "from") {
			c.From, list = t.Value(), list[:max(i-1, 0)]
			break
		}
	}
	starts := true
	for _, t := range list {
		separates := strings.Contains("{},;", t.Text)
		switch {
		case separates:
		case !starts:
			c.Bindings[len(c.Bindings)-1].As = t.Text
		case t.Depth == 0 && t.IsName():
			c.Bindings = append(c.Bindings, Binding{"default", t.Text})
		default:
			c.Bindings = append(c.Bindings, Binding{t.Value(), t.Text})
		}
		starts = separates
	}
	return c
}

// CommonJSExports guesses, as Node does, the names that a script exports, and
// the specifiers whose exports it passes on. One name too many is only undefined.
func CommonJSExports(code string) (names, specifiers []string) {
	var (
		back  [7]Token // the latest first
		depth int      // of the object literal that lists exports, or 0
		key   Token    // of its current member
		keyed bool     // the rest of that member is no key
	)
	// follows matches the tokens up to the latest. "" is any token, and "*x" any that ends in x.
	follows := func(pattern ...string) bool {
		for i, want := range pattern {
			got := back[len(pattern)-1-i].Text
			if suffix, wild := strings.CutPrefix(want, "*"); want != "" && got != want && (!wild || !strings.HasSuffix(got, suffix)) {
				return false
			}
		}
		return true
	}
	for t := range Tokens(code) {
		copy(back[1:], back[:])
		back[0] = t
		switch {
		case follows("*exports", ".", "", "="):
			names = append(names, back[1].Text)
		case follows("*exports", "[", "", "]", "=") && back[2].Type == js.StringToken:
			names = append(names, back[2].Value())
		case follows("*exports", ",", "", ",") && back[1].Type == js.StringToken:
			names = append(names, back[1].Value())
		case t.Type == js.StringToken && (follows("*module", ".", "exports", "=", "require", "(", "") || follows("...", "require", "(", "") ||
			follows("*__export", "(", "require", "(", "") || follows("*__exportStar", "(", "require", "(", "")):
			specifiers = append(specifiers, t.Value())
		}
		switch {
		case depth == 0:
			// The second form is how esbuild and swc list what they export.
			if follows("*module", ".", "exports", "=", "{") || follows("*_export", "(", "*exports", ",", "{") {
				depth = t.Depth
			}
		case t.Depth == depth && (t.Text == "," || t.Text == "}"):
			if key.Text != "" {
				names = append(names, key.Value())
			}
			if key, keyed = (Token{}), false; t.Text == "}" {
				depth = 0
			}
		case t.Depth > depth || t.Text == ":" || t.Text == "...":
			keyed = true
		case !keyed && t.Text != "*":
			key = t
		}
	}
	return names, specifiers
}

// ExportOffsets finds where each name is first exported, by either kind of module.
func ExportOffsets(source string) map[string]int {
	var (
		offsets          = map[string]int{}
		back             [2]Token // the latest first
		exported, listed bool     // within "export const", or "export {"
	)
	add := func(t Token) {
		if _, seen := offsets[t.Text]; !seen && t.IsName() {
			offsets[t.Text] = t.At
		}
	}
	for t := range Tokens(source) {
		switch {
		case listed:
			if listed = t.Text != "}"; !listed || t.Text == "," {
				add(back[0])
			}
		case exported:
			exported, listed = slices.Contains([]string{"const", "let", "var", "class", "async", "function", "*"}, t.Text), t.Text == "{" && back[0].Text == "export"
			if !exported {
				add(t)
			}
		case t.Member && back[1].Text == "exports":
			add(t)
		default:
			exported = t.Text == "export" && !t.Member
		}
		back = [2]Token{t, back[0]}
	}
	return offsets
}
