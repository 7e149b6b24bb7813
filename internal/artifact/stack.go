package artifact

import (
	"fmt"
	"strings"
)

// Line is the artifact's own line for the innermost of its frames in an engine
// stack trace, or 0 if it has none.
func (s *Script) Line(stack string) int {
	line, _ := s.Map.Position(position(stack))
	return line
}

// Callee is the expression, such as "rows.map", whose call is the top frame of
// stack. It is empty unless that is the artifact's, and a plain name or path.
func (s *Script) Callee(stack string) string {
	top, _, _ := strings.Cut(stack, "\n")
	line, column := position(top)
	lines := strings.Split(s.Code, "\n")
	if line < 1 || line > len(lines) || column < 1 || column > len(lines[line-1]) {
		return ""
	}
	text := lines[line-1]
	inPath := func(c byte) bool { return isWord(c) || c == '.' || c == '?' }
	start, end := column-1, column-1
	for start > 0 && inPath(text[start-1]) {
		start--
	}
	for end < len(text) && inPath(text[end]) {
		end++
	}
	if end == len(text) || text[end] != '(' {
		return ""
	}
	return strings.TrimLeft(text[start:end], ".?")
}

func position(stack string) (line, column int) {
	if _, after, ok := strings.Cut(stack, File+":"); ok {
		_, _ = fmt.Sscanf(after, "%d:%d", &line, &column) // what it can't read stays 0
	}
	return line, column
}

func isWord(c byte) bool {
	return c == '_' || c == '$' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}
