package lex

import "github.com/tdewolff/parse/v2/js"

// WrittenClause is a [Clause], or the word "export" before a declaration.
type WrittenClause struct {
	Clause
	// Declares says that a named function or class follows "export default".
	Declares bool
}

// ModuleClauses lists the clauses of a module as a person writes it: anywhere
// on a line, and with or without semicolons.
func ModuleClauses(code string) (all []WrittenClause) {
	var tokens []Token
	for t := range Tokens(code) {
		tokens = append(tokens, t)
	}
	text := func(i int) string {
		if i < len(tokens) {
			return tokens[i].Text
		}
		return ""
	}
	for i := 0; i+1 < len(tokens); i++ {
		t, next := tokens[i], text(i+1)
		if t.Depth > 0 || t.Member || t.Text != "import" && t.Text != "export" || next == "(" || next == "." {
			continue
		}
		last := i
		c := WrittenClause{Clause: Clause{Export: t.Text == "export", Start: t.At}}
		switch {
		case c.Export && next == "default":
			last++
			name := i + 2
			for text(name) == "async" || text(name) == "function" || text(name) == "class" || text(name) == "*" {
				name++
			}
			c.Default, c.Declares = true, name > i+2 && text(name-1) != "async" && name < len(tokens) && tokens[name].IsName() && text(name) != "extends"
		case !c.Export || next == "{" || next == "*":
			last = clauseEnd(tokens, i)
			if last == i {
				return all // the engine refuses what is left
			}
			end := Token{Text: ";", At: tokens[last].At + len(tokens[last].Text) - 1}
			c.Clause = readClause(append(tokens[i:last+1:last+1], end))
		}
		c.End = tokens[last].At + len(tokens[last].Text)
		all, i = append(all, c), last
	}
	return all
}

// clauseEnd finds the last token of the import or export list at start, or gives start if it is malformed.
func clauseEnd(tokens []Token, start int) int {
	for i := start + 1; i < len(tokens); i++ {
		switch t := tokens[i]; {
		case t.Type == js.StringToken && t.Depth == 0:
			return i
		case t.Text == "}" && tokens[start].Text == "export" && (i+1 == len(tokens) || tokens[i+1].Text != "from"):
			return i
		case !t.IsName() && t.Type != js.StringToken && t.Text != "{" && t.Text != "}" && t.Text != "," && t.Text != "*":
			return start
		}
	}
	return start
}
