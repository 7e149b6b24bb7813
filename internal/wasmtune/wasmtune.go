// Package wasmtune rewrites WebAssembly into a form that wazero compiles well.
//
// The passes know nothing of QuickJS. They keep the behaviour of a C program
// whose every access is to a real object; an access through a null or wild
// pointer may trap where it didn't, or the reverse. They can't weaken the sandbox: wazero
// validates their output and bounds it like any other module.
package wasmtune

import w "github.com/cellblock-run/cellblock/internal/wasmfile"

// closer finds the else or end that closes the block in which code[n] stands, or len(code).
func closer(code []w.Instr, n int) int {
	for depth := 0; n < len(code); n++ {
		switch op := code[n].Op; {
		case op.Opens():
			depth++
		case depth == 0 && (op == w.End || op == w.Else):
			return n
		case op == w.End:
			depth--
		}
	}
	return n
}

// ending finds the end of the block that code[n] opens.
func ending(code []w.Instr, n int) int {
	if n = closer(code, n+1); code[n].Op == w.Else {
		return closer(code, n+1)
	}
	return n
}
