package artifact

import (
	"slices"
	"strings"

	"github.com/cellblock-run/cellblock/internal/shared/fence"
)

var languages = []string{"tsx", "jsx", "ts", "js", "typescript", "javascript", "react", "typescriptreact", "javascriptreact", ""}

var indentedFence = pattern("(?m)^[ \t]+```\\w")

// isReply tells Markdown from code, since a reply is not always named as one.
// In code, only a block comment can hold a line that starts with a fence; a component's text may hold an indented one.
func isReply(extension, source string) bool {
	before, _, fenced := strings.Cut("\n"+source, "\n```")
	if !fenced && strings.Contains(source, "```") {
		if at := indentedFence().FindStringIndex(source); at != nil {
			before = source[:at[0]]
			fenced = !isComponent(before) && !jsx().MatchString(before) && !strings.HasPrefix(trimStart(before), "<")
		}
	}
	return extension == ".md" || extension == ".markdown" || fenced && !strings.Contains(before, "/*")
}

// extract gives a reply's likeliest block, after enough empty lines that it
// keeps the reply's line numbers.
func extract(source string) (string, error) {
	var best *fence.Block
	for _, block := range fence.Blocks(source) {
		if slices.Contains(languages, block.Lang) && (best == nil || likelier(block, *best)) {
			best = &block
		}
	}
	if best == nil {
		return "", &Error{Message: "The reply has no tsx, jsx, ts, js, html, svg or mermaid code block."}
	}
	if !best.Closed {
		return "", cutShort(*best)
	}
	return strings.Repeat("\n", best.Line-1) + best.Code, nil
}

// likelier prefers the artifact itself to the snippets around it, which show
// how to install or use it.
func likelier(a, b fence.Block) bool {
	rank := func(block fence.Block) int {
		switch {
		case strings.Contains(block.Code, "export default"):
			return 2
		case block.Lang != "":
			return 1
		}
		return 0
	}
	return rank(a) > rank(b) || rank(a) == rank(b) && len(a.Code) >= len(b.Code)
}

func cutShort(block fence.Block) error {
	return &Error{Message: "The code block is never closed: the reply was cut short.", Line: block.Line - 1}
}

// asides are the languages of blocks that go with an artifact, and are never one.
var asides = []string{"sh", "bash", "shell", "zsh", "console", "text", "txt", "plaintext", "json"}

// inReply finds a reply's artifact. A React component comes before all else,
// since a page or a diagram beside one only shows how to use it.
func inReply(text string) (Source, error) {
	var (
		best   fence.Block
		kind   Kind
		script bool
		other  string
	)
	for _, block := range fence.Blocks(text) {
		switch found := kindOf(block); {
		case found == React:
			return Source{Kind: React, Text: text}, nil
		case found != "":
			if kind == "" || weight(found, block) >= weight(kind, best) {
				best, kind = block, found
			}
		case slices.Contains(languages, block.Lang):
			script = true
		case other == "" && !slices.Contains(asides, block.Lang):
			other = "a reply with a block of " + block.Lang
		}
	}
	switch {
	case kind == "" && script:
		return Source{Kind: React, Text: text}, nil
	case kind == "":
		return Source{Kind: React, Text: text, Unknown: other}, nil
	case !best.Closed:
		return Source{}, cutShort(best)
	}
	return Source{Kind: kind, Text: best.Code, Offset: best.Line - 1}, nil
}

func kindOf(block fence.Block) Kind {
	switch block.Lang {
	case "tsx", "jsx", "react", "typescriptreact", "javascriptreact":
		return React
	case "html", "htm":
		return HTML
	case "svg":
		return SVG
	case "mermaid", "mmd":
		return Mermaid
	case "", "xml":
		if kind := document(block.Code); kind != "" {
			return kind
		}
	}
	if slices.Contains(languages, block.Lang) && (strings.Contains(block.Code, "export default") || jsx().MatchString(block.Code)) {
		return React
	}
	return ""
}

// weight prefers a whole page to the drawings beside it, a drawing to the snippet that embeds it, and then the longest.
func weight(kind Kind, block fence.Block) int64 {
	rank := int64(1)
	if kind == HTML && document(block.Code) == HTML {
		rank = 2
	} else if kind == HTML && !strings.Contains(block.Code, "<script") {
		rank = 0
	}
	return rank<<32 + int64(len(block.Code))
}
