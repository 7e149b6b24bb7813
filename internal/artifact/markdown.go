package artifact

import (
	"slices"
	"strings"

	"github.com/cellblock-run/cellblock/internal/fence"
)

var languages = []string{"tsx", "jsx", "ts", "js", "typescript", "javascript", "react", "typescriptreact", "javascriptreact", ""}

func hasFence(source string) bool {
	return strings.HasPrefix(source, "```") || strings.Contains(source, "\n```")
}

// extract gives the code of a file. For a reply that is its likeliest block,
// after enough empty lines that it keeps the reply's line numbers.
func extract(extension, source string) (string, error) {
	if extension != ".md" && extension != ".markdown" {
		return source, nil
	}
	var best *fence.Block
	for _, block := range fence.Blocks(source) {
		if slices.Contains(languages, block.Lang) && (best == nil || likelier(block, *best)) {
			best = &block
		}
	}
	if best == nil {
		return "", &Error{Message: "The reply has no tsx, jsx, ts or js code block."}
	}
	if !best.Closed {
		return "", &Error{Message: "The code block is never closed: the reply was cut short.", Line: best.Line - 1}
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
