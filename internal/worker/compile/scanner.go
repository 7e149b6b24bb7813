package compile

import (
	"slices"

	"github.com/cellblock-run/cellblock/internal/worker/compile/lex"
)

// scanner finds what stripping types needs to know of a cell, and of what esbuild printed for it.
type scanner interface {
	// closures lists the dotted names of enums and namespaces, of which esbuild makes closures.
	closures(source string) []string
	// copies lists each "var a = b". So esbuild splits a function that is declared in a block.
	copies(code string) [][2]string
	// merges lists the last lines of top-level enums, "})(E || {});", and namespaces, "})(N || (N = {}));".
	merges(code string) []merge
	// withoutTrailer drops final semicolons and comments.
	withoutTrailer(source string) string
}

// merge is the place of "E || ".
type merge struct {
	name     string
	from, to int
}

func (d Dialect) scanner() scanner {
	if d == Released {
		return edition1{}
	}
	return lexed{}
}

type lexed struct{}

func (lexed) closures(source string) (names []string) {
	var last lex.Token
	dotted := false
	for t := range lex.Tokens(source) {
		switch {
		case dotted && (t.Text == "." || t.Member):
			names[len(names)-1] += t.Text
		case t.IsName() && !last.Member && (last.Text == "namespace" || last.Text == "module" || last.Text == "enum"):
			names, dotted = append(names, t.Text), true
		default:
			dotted = false
		}
		last = t
	}
	return names
}

func (lexed) copies(code string) (pairs [][2]string) {
	var back [3]string // the latest first
	for t := range lex.Tokens(code) {
		if t.IsName() && back[0] == "=" && (back[2] == "var" || back[2] == ",") {
			pairs = append(pairs, [2]string{back[1], t.Text})
		}
		back = [3]string{t.Text, back[0], back[1]}
	}
	return pairs
}

func (lexed) merges(code string) (all []merge) {
	var line tokens // from a "}" that starts one
	for t := range lex.Tokens(code) {
		if t.Text == "}" && t.StartsLine(code) {
			line = tokens{t}
		} else if len(line) > 0 && len(line) < 16 {
			line = append(line, t)
		}
		if t.Text != ";" {
			continue
		}
		head, rest := line.take("}", ")", "(", "", "||"), slices.Clone(line)
		if head != nil && (line.take("{", "}", ")", ";") != nil || line.take("(", "", "=", "{", "}", ")", ")", ";") != nil) {
			all = append(all, merge{head[3].Text, head[3].At, rest[0].At})
		}
		line = nil
	}
	return all
}

func (lexed) withoutTrailer(source string) string {
	end := 0
	for t := range lex.Tokens(source) {
		if t.Text != ";" {
			end = t.At + len(t.Text)
		}
	}
	return source[:end]
}
