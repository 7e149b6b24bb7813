package markup

import (
	"fmt"
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/css"
	"golang.org/x/net/html"
)

const maxRuleDepth = 32

// Sheet returns what the allowlist leaves of a style sheet, and describes each part that it
// dropped. What is left loads nothing, can't end the style element that it is written in, and
// has no selector that reaches out of a shadow tree. Its ids have [IDPrefix], as the markup's do.
func Sheet(given string) (clean string, dropped []string) {
	var (
		s     sheetWriter
		part  strings.Builder // since the last brace or semicolon
		lexer = css.NewLexer(parse.NewInputString(strings.ToValidUTF8(given, "\uFFFD")))
	)
	for {
		kind, text := lexer.Next()
		switch kind {
		case css.CommentToken, css.WhitespaceToken, css.CDOToken, css.CDCToken:
			if !strings.HasSuffix(part.String(), " ") {
				part.WriteByte(' ')
			}
			continue
		case css.LeftBraceToken:
			s.begin(strings.TrimSpace(part.String()))
		case css.SemicolonToken, css.RightBraceToken, css.ErrorToken:
			s.statement(strings.TrimSpace(part.String()))
		default:
			part.Write(text)
			continue
		}
		part.Reset()
		if kind == css.RightBraceToken {
			s.end()
		}
		if kind == css.ErrorToken {
			return s.out.String() + strings.Repeat("}", s.depth), s.dropped
		}
	}
}

// Variable judges the declaration of a custom property, and returns its value as [Sheet] would write it.
func Variable(name, value string) (clean string, ok bool) {
	clean, ok = cleanValue(name, strings.TrimSpace(strings.ToValidUTF8(value, "\uFFFD")), sheetValue)
	return clean, ok && strings.HasPrefix(name, "--") && isProperty(name) && staysText(clean+";")
}

// sheetWriter writes every brace and semicolon itself, between parts that hold none outside a string.
type sheetWriter struct {
	out     strings.Builder
	dropped []string
	depth   int // of the blocks that are written
	skipped int // of the blocks that are not, inside those
}

func (s *sheetWriter) drop(text string) { s.dropped = append(s.dropped, brief(text)) }

func (s *sheetWriter) begin(prelude string) {
	if s.skipped > 0 {
		s.skipped++
		return
	}
	clean, ok := cleanPrelude(prelude)
	if !ok || !staysText(clean) || s.depth == maxRuleDepth {
		s.drop(prelude)
		s.skipped++
		return
	}
	s.out.WriteString(clean + "{")
	s.depth++
}

func (s *sheetWriter) end() {
	if s.skipped > 0 {
		s.skipped--
	} else if s.depth > 0 {
		s.out.WriteByte('}')
		s.depth--
	}
}

func (s *sheetWriter) statement(text string) {
	if s.skipped > 0 || text == "" || strings.HasPrefix(text, "@charset ") {
		return
	}
	var clean string
	var ok bool
	if strings.HasPrefix(text, "@layer ") {
		clean, ok = cleanPrelude(text)
	} else if name, value, found := strings.Cut(text, ":"); found && s.depth > 0 {
		name = strings.TrimSpace(name)
		value, ok = cleanValue(lowerASCII(name), strings.TrimSpace(value), sheetValue)
		clean, ok = name+":"+value, ok && isProperty(name)
	}
	if ok && staysText(clean+";") {
		s.out.WriteString(clean + ";")
	} else {
		s.drop(text)
	}
}

// cleanPrelude judges what comes before a block: a selector, or an at-rule and its condition.
func cleanPrelude(text string) (string, bool) {
	rule, ok := strings.CutPrefix(text, "@")
	if !ok {
		clean, ok := cleanValue("", text, selector)
		return clean, ok && clean != ""
	}
	rest := strings.TrimLeft(rule, nameBytes)
	name := rule[:len(rule)-len(rest)]
	clean, ok := cleanValue("", strings.TrimSpace(rest), condition)
	return strings.TrimSpace("@" + name + " " + clean), ok && allowed().atRules.has(name)
}

// staysText reports whether an HTML parser finds no tag or entity in text, as it would look for inside <svg>.
func staysText(text string) bool {
	return strings.Count(text, "<") == strings.Count(text, "< ")+strings.Count(text, "<=") && html.UnescapeString(text) == text
}

// respell writes a string token again with only hexadecimal escapes, which all tokenizers read alike.
func respell(token string) (string, bool) {
	var out strings.Builder
	escape := func(r rune) { fmt.Fprintf(&out, `\%06x `, r) }
	rest := []rune(token[1 : len(token)-1])
	for len(rest) > 0 {
		r := rest[0]
		if rest = rest[1:]; r != '\\' {
			if r < ' ' || strings.ContainsRune(`"<&{};`, r) {
				escape(r)
			} else {
				out.WriteRune(r)
			}
			continue
		} else if len(rest) == 0 {
			return "", false // the closing quote was an escaped one
		}
		n, code := 0, rune(0)
		for ; n < min(6, len(rest)) && strings.ContainsRune("0123456789abcdefABCDEF", rest[n]); n++ {
			code = code<<4 | rune(strings.IndexRune("0123456789abcdef", rest[n]|0x20))
		}
		if n == 0 {
			n, code = 1, rest[0]
		} else if n < len(rest) && rest[n] == ' ' {
			n++
		}
		escape(code)
		rest = rest[n:]
	}
	return `"` + out.String() + `"`, true
}
