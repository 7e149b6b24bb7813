package wasmtune

import (
	w "github.com/cellblock-run/cellblock/internal/wasmfile"
)

// Slack is how many bytes past its last page a memory must let code check, for
// [MergeChecks]. They are never read or written.
const Slack = 4 * near

// MergeChecks has one bounds check stand for all the accesses near one pointer.
// wazero skips a check where the same value has passed one that reached as far.
// So the first access checks the farthest byte that any of them may touch, and
// the rest are made offsets from the same value.
func MergeChecks(m *w.Module, f *w.Function) {
	accesses := groupAccesses(m, f)
	spare := map[w.Type]int64{}
	var out []w.Instr
	for n, in := range f.Code {
		a, ok := accesses[n]
		if !ok || a.group.first == a.group.last {
			out = append(out, in)
			continue
		}
		g := a.group
		kind, _ := in.Op.Access()
		if kind.Store {
			if _, ok := spare[kind.Type]; !ok {
				spare[kind.Type] = f.NewLocal(kind.Type)
			}
			out = append(out, w.LocalSet.With(spare[kind.Type]))
		}
		if n == g.first {
			g.local = f.NewLocal(w.I32)
			if g.low < 0 {
				out = append(out, w.I32Const.With(g.low), w.Instr{Op: w.I32Add})
			}
			// wazero drops this load, and keeps its check.
			out = append(out, w.LocalTee.With(g.local), w.I32Load8U.With(g.high-g.low-1))
		}
		out = append(out, w.Instr{Op: w.Drop}, w.LocalGet.With(g.local))
		if kind.Store {
			out = append(out, w.LocalGet.With(spare[kind.Type]))
		}
		out = append(out, in.Op.With(a.offset-g.low))
	}
	f.Code = out
}
