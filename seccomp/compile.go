package seccomp

import (
	"cmp"
	"math"
	"slices"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// arch is one architecture's numbering.
type arch struct {
	audit   uint32
	numbers map[string]uint32
	// threadFlags is what the Go runtime passes to clone.
	threadFlags uint64
	// lastOwn is its last call below those that all architectures number alike.
	lastOwn uint32
}

// rule lets one call through if all its tests pass. The first such rule wins.
type rule struct {
	call  string
	tests []test
	// action is the filter's answer to the kernel.
	action uint32
}

// fail gives the action that skips a call and returns errno, which may be 0.
func fail(errno unix.Errno) uint32 { return unix.SECCOMP_RET_ERRNO | uint32(errno) }

// test passes if an argument, masked, equals want.
type test struct {
	arg        uint32
	mask, want uint64
}

func is(arg uint32, want uint64) test { return test{arg, math.MaxUint64, want} }

// only passes if no bit outside bits is set.
func only(arg uint32, bits uint64) test { return test{arg, ^bits, 0} }

// none passes if none of bits is set.
func none(arg uint32, bits uint64) test { return test{arg, bits, 0} }

// is32 is for an argument whose high half the kernel ignores.
func is32(arg uint32, want uint32) test { return test{arg, math.MaxUint32, uint64(want)} }

// has passes if every one of bits is set.
func has(arg uint32, bits uint64) test { return test{arg, bits, bits} }

// Offsets in struct seccomp_data. Both architectures are little-endian.
const (
	numberOffset = 0
	archOffset   = 4
	argsOffset   = 16
)

// compile makes one block for each rule. A block that does not match jumps to
// the next, and the last is followed by the kill. x32 calls carry a high bit in
// their number, and so match nothing.
func compile(a arch, rules []rule) []bpf.Instruction {
	return append(appendBlocks(checkArch(a), a, rules), kill())
}

func kill() bpf.Instruction { return answer(unix.SECCOMP_RET_KILL_PROCESS) }

func answer(action uint32) bpf.Instruction { return bpf.RetConstant{Val: action} }

func checkArch(a arch) []bpf.Instruction {
	return []bpf.Instruction{load(archOffset), bpf.JumpIf{Cond: bpf.JumpEqual, Val: a.audit, SkipTrue: 1}, kill()}
}

// compileWide lets through every call that no rule matches, if the table knows of its number.
func compileWide(a arch, rules []rule) []bpf.Instruction {
	rules = slices.Clone(rules)
	slices.SortStableFunc(rules, func(x, y rule) int { return cmp.Compare(a.numbers[x.call], a.numbers[y.call]) })
	program := append(checkArch(a), load(numberOffset),
		bpf.JumpIf{Cond: bpf.JumpGreaterThan, Val: lastKnown, SkipTrue: 2},
		bpf.JumpIf{Cond: bpf.JumpGreaterOrEqual, Val: firstCommon, SkipTrue: 2},
		bpf.JumpIf{Cond: bpf.JumpGreaterThan, Val: a.lastOwn, SkipFalse: 1},
		answer(fail(unix.ENOSYS)))
	return append(program, search(a, rules)...)
}

// search halves sorted rules by number. The kernel runs a new filter once for every
// call that there is, so a long chain would slow each start.
func search(a arch, rules []rule) []bpf.Instruction {
	half := len(rules) / 2
	for half > 0 && rules[half-1].call == rules[half].call {
		half--
	}
	if half == 0 || len(rules) <= 8 {
		return append(appendBlocks(nil, a, rules), answer(unix.SECCOMP_RET_ALLOW))
	}
	low := search(a, rules[:half])
	fork := []bpf.Instruction{
		bpf.JumpIf{Cond: bpf.JumpGreaterOrEqual, Val: a.numbers[rules[half].call], SkipFalse: 1},
		bpf.Jump{Skip: uint32(len(low))},
	}
	return slices.Concat(fork, low, search(a, rules[half:]))
}

func appendBlocks(program []bpf.Instruction, a arch, rules []rule) []bpf.Instruction {
	for _, r := range rules {
		number, known := a.numbers[r.call]
		if !known {
			panic("seccomp: no number for " + r.call)
		}
		block := []bpf.Instruction{load(numberOffset), unless(number)}
		for _, t := range r.tests {
			offset := argsOffset + 8*t.arg
			block = appendWord(block, offset, uint32(t.mask), uint32(t.want))
			block = appendWord(block, offset+4, uint32(t.mask>>32), uint32(t.want>>32))
		}
		block = append(block, answer(r.action))
		for i, instruction := range block {
			if jump, ok := instruction.(bpf.JumpIf); ok {
				jump.SkipTrue = uint8(len(block) - i - 1)
				block[i] = jump
			}
		}
		program = append(program, block...)
	}
	return program
}

func appendWord(block []bpf.Instruction, offset, mask, want uint32) []bpf.Instruction {
	switch mask {
	case 0:
		return block
	case math.MaxUint32:
		return append(block, load(offset), unless(want))
	}
	return append(block, load(offset), bpf.ALUOpConstant{Op: bpf.ALUOpAnd, Val: mask}, unless(want))
}

func load(offset uint32) bpf.Instruction { return bpf.LoadAbsolute{Off: offset, Size: 4} }

func unless(want uint32) bpf.Instruction { return bpf.JumpIf{Cond: bpf.JumpNotEqual, Val: want} }
