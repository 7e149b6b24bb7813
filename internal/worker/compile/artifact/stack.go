package artifact

import (
	"fmt"
	"strings"
)

// Line is the artifact's own line for the innermost of its frames in an engine
// stack trace, or 0 if it has none.
func (s *Script) Line(stack string) int {
	line, _ := s.Map.Position(Position(stack))
	return line
}

// Position is where the innermost of the artifact's frames is, in the code that the engine ran.
func Position(stack string) (line, column int) {
	if _, after, ok := strings.Cut(stack, File+":"); ok {
		_, _ = fmt.Sscanf(after, "%d:%d", &line, &column) // what it can't read stays 0
	}
	return line, column
}
