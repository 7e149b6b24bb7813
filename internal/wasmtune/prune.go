package wasmtune

import w "github.com/cellblock-run/cellblock/internal/wasmfile"

// Prune replaces the code of each function that nothing can call with a trap.
func Prune(m *w.Module) {
	reached := make([]bool, len(m.Functions))
	var reach func(n int64)
	reach = func(n int64) {
		if reached[n] {
			return
		}
		reached[n] = true
		for _, callee := range m.Functions[n].Callees() {
			reach(callee)
		}
	}
	for _, n := range m.InTable {
		reach(n)
	}
	for _, e := range m.Exports {
		if e.Kind == w.KindFunction {
			reach(e.Index)
		}
	}
	for n, f := range m.Functions {
		if !reached[n] {
			Empty(f)
		}
	}
}

// Empty replaces f's code with a trap.
func Empty(f *w.Function) {
	f.Locals, f.Code = f.Params, []w.Instr{{Op: w.Unreachable}}
}
