package artifact

import (
	"slices"
	"strings"

	"github.com/tdewolff/parse/v2/js"

	"github.com/cellblock-run/cellblock/internal/worker/compile/lex"
)

// Says reports whether code has word in a text that it might show. One that it compares with doesn't count.
func Says(code, word string) bool {
	compares := func(t lex.Token) bool { return slices.Contains([]string{"==", "===", "!=", "!==", "case"}, t.Text) }
	var last lex.Token
	pending := false
	for t := range lex.Tokens(code) {
		if pending && !compares(t) {
			return true
		}
		isText := slices.Contains([]js.TokenType{js.StringToken, js.TemplateToken, js.TemplateStartToken, js.TemplateMiddleToken, js.TemplateEndToken}, t.Type)
		pending, last = isText && !compares(last) && strings.Contains(t.Text, word), t
	}
	return pending
}
