package wasmtune

import (
	"maps"
	"slices"

	w "github.com/cellblock-run/cellblock/internal/wasmfile"
)

// near bounds the offsets within a group. With a larger offset, the operand may
// be an index into a static table and no pointer at all.
const near = 1024

// A group is the accesses near one pointer that can only run after its first.
// Offsets are from the operand of that first one.
type group struct {
	first, last int // places in the code
	plus        int32
	low, high   int64
	local       int64
}

type access struct {
	group  *group
	offset int64
}

// A value is an unknown number, named by root, plus a constant. Root 0 is zero.
type value struct{ root, plus int32 }

// facts are what holds on every path to a place. nil stands for no path.
type facts struct {
	locals []value
	groups map[int32]*group // by root
}

type block struct {
	op            w.Op
	leavesValue   bool
	height        int
	atElse, atEnd *facts
}

// A tracer follows values through one function, in the order of its code.
type tracer struct {
	module   *w.Module
	code     []w.Instr
	roots    int32
	stack    []value
	blocks   []*block
	now      *facts
	accesses map[int]access
}

// groupAccesses gives each load and store its group, by its place in f.Code.
func groupAccesses(m *w.Module, f *w.Function) map[int]access {
	t := &tracer{module: m, code: f.Code, blocks: []*block{{}}, accesses: map[int]access{}}
	t.now = &facts{groups: map[int32]*group{}}
	for range f.Locals {
		t.now.locals = append(t.now.locals, t.unknown())
	}
	for n := 0; n < len(f.Code); n++ {
		if !t.control(n) {
			t.compute(n)
		}
		if t.now == nil {
			n = closer(f.Code, n+1) - 1
		}
	}
	return t.accesses
}

func (t *tracer) unknown() value {
	t.roots++
	return value{root: t.roots}
}

func (t *tracer) push(v value) { t.stack = append(t.stack, v) }

func (t *tracer) pop() value {
	v := t.stack[len(t.stack)-1]
	t.stack = t.stack[:len(t.stack)-1]
	return v
}

func (t *tracer) replace(operands, results int) {
	t.stack = t.stack[:len(t.stack)-operands]
	for range results {
		t.push(t.unknown())
	}
}

// join leaves in *into what also holds in from.
func (t *tracer) join(into **facts, from *facts) {
	switch f := *into; {
	case from == nil:
	case f == nil:
		*into = &facts{slices.Clone(from.locals), maps.Clone(from.groups)}
	default:
		for n, v := range from.locals {
			if f.locals[n] != v {
				f.locals[n] = t.unknown()
			}
		}
		maps.DeleteFunc(f.groups, func(root int32, g *group) bool { return from.groups[root] != g })
	}
}

func (t *tracer) branch(label int64) {
	if b := t.blocks[len(t.blocks)-1-int(label)]; b.op != w.Loop {
		t.join(&b.atEnd, t.now)
	}
}

// control follows code[n] if it is control flow.
func (t *tracer) control(n int) bool {
	in, inner := t.code[n], t.blocks[len(t.blocks)-1]
	if in.Op == w.If || in.Op == w.BrIf || in.Op == w.BrTable {
		t.pop()
	}
	switch in.Op {
	case w.Block, w.If, w.Loop:
		b := &block{op: in.Op, leavesValue: in.N != w.Void, height: len(t.stack)}
		t.blocks = append(t.blocks, b)
		if in.Op == w.If {
			t.join(&b.atElse, t.now)
		} else if in.Op == w.Loop {
			t.forget(t.code[n:ending(t.code, n)])
		}
	case w.Else:
		t.branch(0)
		t.now, inner.atElse, t.stack = inner.atElse, nil, t.stack[:inner.height]
	case w.End:
		t.join(&t.now, inner.atElse)
		t.join(&t.now, inner.atEnd)
		t.blocks, t.stack = t.blocks[:len(t.blocks)-1], t.stack[:inner.height]
		if inner.leavesValue {
			t.push(t.unknown())
		}
	case w.Br, w.BrIf:
		t.branch(in.N)
	case w.BrTable:
		for _, label := range in.Labels {
			t.branch(label)
		}
	case w.Return, w.Unreachable:
	default:
		return false
	}
	if in.Op.Leaves() {
		t.now = nil
	}
	return true
}

// forget drops what a loop may change, and the groups: wazero forgets its checks there.
func (t *tracer) forget(loop []w.Instr) {
	for _, in := range loop {
		if in.Op == w.LocalSet || in.Op == w.LocalTee {
			t.now.locals[in.N] = t.unknown()
		}
	}
	clear(t.now.groups)
}

func (t *tracer) compute(n int) {
	switch in := t.code[n]; in.Op {
	case w.LocalGet:
		t.push(t.now.locals[in.N])
	case w.LocalSet:
		t.now.locals[in.N] = t.pop()
	case w.LocalTee:
		t.now.locals[in.N] = t.stack[len(t.stack)-1]
	case w.I32Const:
		t.push(value{plus: int32(in.N)})
	case w.I32Add, w.I32Sub:
		switch y, x := t.pop(), t.pop(); {
		case in.Op == w.I32Add && (x.root == 0 || y.root == 0):
			t.push(value{x.root + y.root, x.plus + y.plus})
		case y.root == 0:
			t.push(value{x.root, x.plus - y.plus})
		default:
			t.push(t.unknown())
		}
	case w.Call:
		callee := t.module.Functions[in.N]
		t.replace(len(callee.Params), len(callee.Results))
	case w.CallIndirect:
		callee := t.module.Signatures[in.N]
		t.replace(len(callee.Params)+1, len(callee.Results))
	case w.GlobalGet, w.MemorySize:
		t.replace(0, 1)
	case w.GlobalSet, w.Drop:
		t.replace(1, 0)
	case w.MemoryGrow:
		t.replace(1, 1)
	case w.MemoryCopy, w.MemoryFill:
		t.replace(3, 0)
	default:
		if operands, ok := in.Op.Operands(); ok {
			t.replace(operands, 1)
		} else {
			t.access(n)
		}
	}
}

func (t *tracer) access(n int) {
	kind, _ := t.code[n].Op.Access()
	if kind.Store {
		t.pop()
	}
	address, offset := t.pop(), t.code[n].N
	if !kind.Store {
		t.push(t.unknown())
	}
	if offset >= near || address.root == 0 {
		return
	}
	g := t.now.groups[address.root]
	if g == nil || address.plus-g.plus < -near || address.plus-g.plus > near {
		g = &group{first: n, plus: address.plus}
		t.now.groups[address.root] = g
	}
	offset += int64(address.plus - g.plus)
	g.last = n
	g.low, g.high = min(g.low, offset), max(g.high, offset+kind.Bytes)
	t.accesses[n] = access{g, offset}
}
