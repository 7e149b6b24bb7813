package live

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/cellblock-run/cellblock/engine"
	"github.com/cellblock-run/cellblock/internal/worker/compile"
	"github.com/cellblock-run/cellblock/internal/worker/compile/artifact"
	"github.com/cellblock-run/cellblock/internal/worker/compile/lex"
)

// A cut leaves no stack to read. So each loop's test counts down, and now and then says which
// line it is on. The guest's half is guest/kit/src/live/loops.ts.
const lap = "--__cellblockLaps<0&&__cellblockLap(%d),"

// compileMarked compiles code as it is if the marks break it, as they do a method that is called "while".
func (c *Component) compileMarked(code string, places *compile.Map) (engine.Value, error) {
	if compiled, err := c.inst.Compile(artifact.File, markLoops(code, places), engine.Script); err == nil {
		return compiled, nil
	}
	return c.inst.Compile(artifact.File, code, engine.Script)
}

// markLoops adds a lap to each while, do and three-part for. It keeps every line in its place.
func markLoops(code string, places *compile.Map) string {
	type header struct{ depth, line int }
	var (
		out           strings.Builder
		fors          []header
		copied, count int
		last          lex.Token
	)
	row := 1
	insert := func(at int, text string) {
		out.WriteString(code[copied:at])
		out.WriteString(text)
		copied = at
	}
	for token := range lex.Tokens(code) {
		inHeader := len(fors) > 0 && fors[len(fors)-1].depth == token.Depth
		switch token.Text {
		case "(":
			if last.Member || last.Text != "while" && last.Text != "for" {
				break
			}
			row, count = row+strings.Count(code[count:token.At], "\n"), token.At
			line, _ := places.Position(row, 0)
			if last.Text == "while" {
				insert(token.At+1, fmt.Sprintf(lap, line))
			} else {
				fors = append(fors, header{token.Depth, line})
			}
		case ")":
			if inHeader {
				fors = fors[:len(fors)-1]
			}
		case ";":
			if !inHeader {
				break
			}
			mark := fmt.Sprintf(lap, fors[len(fors)-1].line)
			if strings.HasPrefix(strings.TrimLeft(code[token.At+1:], " \t\n"), ";") {
				mark += "true"
			}
			insert(token.At+1, mark)
			fors = fors[:len(fors)-1]
		}
		last = token
	}
	insert(len(code), "")
	return out.String()
}

// loops remembers the last loop that was heard of in an entry.
type loops struct {
	began, heard time.Time
	line         int
}

func (l *loops) hear(line string) {
	l.line, _ = strconv.Atoi(line) // 0 is no line
	l.heard = time.Now()
}

// running is the loop's line, unless it fell silent in the first half of the entry and so is not to blame.
func (l *loops) running() int {
	if l.heard.Sub(l.began) < time.Since(l.heard) {
		return 0
	}
	return l.line
}
