package markup

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/css"
)

const couldLoad = " could load something"

// A place is where some CSS stands, which decides the tokens that it may have.
type place uint8

const (
	inlineValue place = iota // of an attribute
	sheetValue
	condition // of an at-rule
	selector
)

// cleanStyle keeps the declarations that can load nothing, and names the first that it drops.
func cleanStyle(given string) (clean, why string) {
	var kept []string
	for _, declaration := range declarations(given) {
		name, value, _ := strings.Cut(declaration, ":")
		name = strings.TrimSpace(name)
		lower := lowerASCII(name)
		if value = strings.TrimSpace(value); value == "" {
			continue
		}
		value, ok := cleanValue(lower, value, inlineValue)
		if ok && isProperty(name) {
			kept = append(kept, name+":"+value)
		} else if why == "" {
			why = strconv.Quote(brief(strings.TrimSpace(declaration))) + couldLoad
		}
	}
	return strings.Join(kept, ";"), why
}

func isProperty(name string) bool {
	lower := lowerASCII(name)
	return name != "" && strings.Trim(lower, nameBytes+"_") == "" && !allowed().refused.has(lower)
}

// declarations splits at the semicolons that are outside strings and URLs.
func declarations(style string) []string {
	var list []string
	lexer := css.NewLexer(parse.NewInputString(style))
	for start, at := 0, 0; ; {
		kind, text := lexer.Next()
		if kind == css.ErrorToken {
			return append(list, style[start:])
		}
		if kind == css.SemicolonToken {
			list = append(list, style[start:at])
			start = at + 1
		}
		at += len(text)
	}
}

// cleanValue passes a value only if it is complete, so that it can't swallow what is written after it.
func cleanValue(property, value string, in place) (string, bool) {
	if strings.Contains(value, "\x00") {
		return "", false
	}
	var out strings.Builder
	lexer := css.NewLexer(parse.NewInputString(value))
	for depth := 0; depth >= 0; {
		kind, bytes := lexer.Next()
		text := string(bytes)
		if strings.Contains(text, `\`) && !mayEscape(kind, text, in) {
			return "", false
		}
		switch kind {
		case css.ErrorToken:
			return out.String(), depth == 0
		case css.FunctionToken:
			if !mayCall(strings.TrimPrefix(lowerASCII(text[:len(text)-1]), "-webkit-"), in) {
				return "", false
			}
			depth++
		case css.LeftParenthesisToken, css.LeftBracketToken:
			// Only a sum opens a bare bracket; after a name, a browser might see a function.
			if before := out.String(); text == "(" && before != "" && !strings.ContainsAny(before[len(before)-1:], " \t\n(,*/") {
				return "", false
			}
			depth++
		case css.RightParenthesisToken, css.RightBracketToken:
			depth--
		case css.URLToken:
			id, ok := reference(text)
			if !ok || !allowed().references.has(property) {
				return "", false
			}
			text = `url("#` + prefixed(id) + `")`
		case css.StringToken:
			ok := len(text) >= 2 && text[0] == text[len(text)-1]
			if ok && in != inlineValue {
				text, ok = respell(text)
			}
			if !ok {
				return "", false
			}
		case css.HashToken:
			if in == selector {
				text = "#" + prefixed(text[1:])
			}
		case css.IdentToken:
			if in == selector && lowerASCII(text) == "host" && strings.HasSuffix(strings.TrimSpace(out.String()), ":") {
				return "", false
			}
		case css.ColonToken, css.IncludeMatchToken, css.DashMatchToken, css.PrefixMatchToken, css.SuffixMatchToken, css.SubstringMatchToken:
			if in != selector && in != condition {
				return "", false
			}
		case css.CustomPropertyNameToken, css.NumberToken, css.PercentageToken,
			css.DimensionToken, css.DelimToken, css.WhitespaceToken, css.CommaToken:
		default:
			return "", false
		}
		out.WriteString(text)
	}
	return "", false
}

func mayCall(name string, in place) bool {
	x := allowed()
	if in == selector {
		return x.selectors.has(name)
	}
	return x.functions.has(name) || in != inlineValue && x.sheetFunctions.has(name) || in == condition && x.selectors.has(name)
}

// mayEscape is strict, since an escape can spell any name. A sheet has them in strings, and in such classes as .md\:flex.
func mayEscape(kind css.TokenType, text string, in place) bool {
	if in == selector && kind == css.IdentToken {
		return !slices.ContainsFunc(strings.Split(text, `\`)[1:], func(rest string) bool { return strings.IndexAny(rest, ":/.[]%!") != 0 })
	}
	return in != inlineValue && kind == css.StringToken
}

// reference reads the id of url(#id).
func reference(token string) (string, bool) {
	inner, closed := strings.CutSuffix(token[len("url("):], ")")
	id, local := strings.CutPrefix(strings.Trim(inner, " \"'"), "#")
	return id, closed && local && id != "" && !strings.ContainsFunc(id, func(r rune) bool {
		return r < ' ' || strings.ContainsRune(`"'()<>`, r)
	})
}

// cleanClasses keeps the names from which Tailwind can make nothing that loads.
func cleanClasses(given string) (clean, why string) {
	var kept []string
	for name := range strings.FieldsSeq(given) {
		if safeClass(lowerASCII(name)) {
			kept = append(kept, name)
		} else if why == "" {
			why = strconv.Quote(brief(name)) + couldLoad
		}
	}
	return strings.Join(kept, " "), why
}

func safeClass(name string) bool {
	const longest = 512
	name = strings.ReplaceAll(name, `\_`, "_") // Tailwind's way to write an underscore
	if len(name) > longest || strings.ContainsAny(name, `\{};`) || strings.Contains(name, "/*") {
		return false
	}
	// Tailwind copies the at-rule of a variant such as [@media(...)]: into the sheet.
	for _, rest := range strings.Split(name, "[@")[1:] {
		if !strings.HasPrefix(rest, "media") && !strings.HasPrefix(rest, "supports") && !strings.HasPrefix(rest, "container") {
			return false
		}
	}
	for i := range len(name) {
		if name[i] == '(' && !safeOpening(name[:i]) {
			return false
		}
	}
	return true
}

// safeOpening judges a bracket by the text before it.
func safeOpening(before string) bool {
	// Tailwind replaces theme(x,url) by its fallback, which would then name this bracket.
	if strings.HasSuffix(before, ")") {
		return false
	}
	word := before[len(strings.TrimRight(before, nameBytes)):]
	if word == "" || strings.HasSuffix(word, "-") { // bg-(--name), or a bracket in a sum
		return true
	}
	// A minus sign needs no spaces in a class, so 100vh-var( calls var.
	for x, more := allowed(), true; more; _, word, more = strings.Cut(word, "-") {
		if x.functions.has(word) || x.classFunctions.has(word) {
			return true
		}
	}
	return false
}
