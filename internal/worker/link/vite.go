package link

import (
	"path"
	"slices"
	"strings"

	"github.com/tdewolff/parse/v2/js"

	"github.com/cellblock-run/cellblock/internal/worker/compile/lex"
)

// A viteAlias replaces a specifier, or its first folders, with a path from the root ("./src") or a package's name.
type viteAlias struct{ find, replacement string }

// viteAliases reads resolve.alias from the text of a Vite config, which is never run.
// all says that there was none that it could not read.
func viteAliases(config string) (aliases []viteAlias, all bool) {
	tokens := slices.Collect(lex.Tokens(config))
	at := slices.IndexFunc(tokens, func(t lex.Token) bool { return t.Value() == "alias" })
	if at < 0 {
		return nil, true
	}
	if tokens = tokens[at+1:]; len(tokens) < 2 || tokens[0].Text != ":" && tokens[0].Text != "=" {
		return nil, false
	}
	open := tokens[1].Text
	all = open == "{" || open == "["
	for _, member := range members(tokens[1:]) {
		var find, replacement []lex.Token
		if open == "{" && len(member) > 2 && member[1].Text == ":" {
			find, replacement = member[:1], member[2:]
		} else if open == "[" {
			for _, field := range members(member) {
				if len(field) == 3 && field[0].Value() == "find" && field[2].Type == js.StringToken {
					find = field[2:]
				} else if len(field) > 2 && field[0].Value() == "replacement" {
					replacement = field[2:]
				}
			}
		}
		if target, ok := literalPath(replacement); ok && find != nil {
			aliases = append(aliases, viteAlias{strings.TrimSuffix(find[0].Value(), "/"), target})
		} else {
			all = false
		}
	}
	return aliases, all
}

// members splits the object or list that tokens start with at its own commas.
func members(tokens []lex.Token) (all [][]lex.Token) {
	if tokens[0].Text != "{" && tokens[0].Text != "[" {
		return nil
	}
	start := 1
	for i, t := range tokens {
		closes := t.Text == "}" || t.Text == "]"
		if t.Depth != tokens[0].Depth || !closes && t.Text != "," {
			continue
		}
		if i > start {
			all = append(all, tokens[start:i])
		}
		if start = i + 1; closes {
			break
		}
	}
	return all
}

// literalPath evaluates the usual ways to name a folder of the app, such as path.resolve(__dirname, "src").
func literalPath(expression []lex.Token) (string, bool) {
	const words = "path resolve join dirname __dirname __filename fileURLToPath new URL import meta url pathname process cwd . ( ) , + ${ `${"
	parts := []string{"."}
	for _, t := range expression {
		switch {
		case t.Type == js.StringToken:
			parts = append(parts, t.Value())
		case t.Type == js.TemplateToken || t.Type == js.TemplateEndToken:
			parts = append(parts, strings.Trim(t.Text, "}`"))
		case !slices.Contains(strings.Fields(words), t.Text):
			return "", false
		}
	}
	if len(expression) == 1 && len(parts) == 2 && !strings.HasPrefix(parts[1], ".") && !strings.HasPrefix(parts[1], "/") {
		return parts[1], true
	}
	return "./" + path.Join(parts...), len(expression) > 0
}
