package page

import (
	"strings"

	"github.com/cellblock-run/cellblock/internal/worker/compile/artifact"
	"github.com/cellblock-run/cellblock/internal/worker/compile/lex"
)

// LineOfNew gives the line of the `new` whose constructor, a library's, threw with that stack, or 0.
// The engine gives `new` no position of its own, so the page's frame has that of the last argument.
func (r *Runner) LineOfNew(stack string) int {
	above, _, _ := strings.Cut(stack, artifact.File+":")
	frames := strings.Split(above, "\n")
	line, column := artifact.Position(stack)
	if line < 1 || column < 1 || len(frames) < 2 {
		return 0
	}
	callee, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(frames[len(frames)-2]), "at "), " ")
	for _, code := range r.Ran {
		lines := strings.SplitAfterN(code, "\n", line+1)
		if len(lines) < line || column > len(lines[line-1]) || strings.Contains(lines[line-1], callee+"(") {
			continue
		}
		end := len(strings.Join(lines[:line], ""))
		if at := enclosingNew(code, end-len(lines[line-1])+column-1, end); at >= 0 {
			return strings.Count(code[:at], "\n") + 1
		}
	}
	return 0
}

// bracket is one that is open.
type bracket struct {
	// newAt is the offset of the `new` whose arguments it holds, or -1.
	newAt int
	// body says that it is a function's, and arrow that an arrow function is going on inside it.
	body, arrow bool
	// later says that it is a later argument's call, unless a function's body follows it.
	later bool
}

// enclosingNew finds the innermost `new` whose arguments hold offset and call nothing past end, or gives -1.
func enclosingNew(code string, offset, end int) int {
	var (
		open          = []bracket{{newAt: -1}}
		closedLater   bool
		last          lex.Token
		newAt, holder = -1, 0
	)
	// innermost stops at a function too, which has a frame of its own.
	innermost := func() (i int, found bool) {
		for i = len(open) - 1; i > 0 && open[i].newAt < 0 && !open[i].body && !open[i].arrow; {
			i--
		}
		return i, open[i].newAt >= 0 && !open[i].arrow
	}
	for t := range lex.Tokens(code) {
		if holder == 0 && t.At >= offset {
			var found bool
			if holder, found = innermost(); !found {
				return -1
			}
		}
		if closedLater && t.Text != "{" && t.Text != "=>" {
			return -1
		}
		closedLater = false
		switch top := &open[len(open)-1]; t.Text {
		case "(", "[", "{":
			b := bracket{newAt: -1, body: t.Text == "{" && last.Text == ")"}
			if t.Text == "(" {
				b.newAt = newAt
				if holder > 0 && t.At >= end && last.IsName() {
					i, found := innermost()
					b.later = found && i == holder
				}
			}
			open = append(open, b)
		case ")", "]", "}":
			if holder > 0 && len(open)-1 == holder {
				return top.newAt
			}
			closedLater, open = top.later, open[:max(len(open)-1, 1)]
		case "=>", ",", ";":
			top.arrow = t.Text == "=>"
		}
		if t.Text == "new" && !t.Member {
			newAt = t.At
		} else if t.Text != "." && (!t.IsName() || !t.Member && last.Text != "new") {
			newAt = -1
		}
		last = t
	}
	return -1
}
