package seccomp

import (
	"math"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// arch is one architecture's numbering.
type arch struct {
	audit   uint32
	numbers map[string]uint32
	// threadFlags is what the Go runtime passes to clone.
	threadFlags uint64
}

// rule lets one call through if all its tests pass. The first such rule wins.
type rule struct {
	call  string
	tests []test
	// errno, if set, fails the call instead of running it.
	errno unix.Errno
}

// test passes if an argument, masked, equals want.
type test struct {
	arg        uint32
	mask, want uint64
}

func is(arg uint32, want uint64) test { return test{arg, math.MaxUint64, want} }

// only passes if no bit outside bits is set.
func only(arg uint32, bits uint64) test { return test{arg, ^bits, 0} }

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
	kill := bpf.RetConstant{Val: unix.SECCOMP_RET_KILL_PROCESS}
	program := []bpf.Instruction{load(archOffset), bpf.JumpIf{Cond: bpf.JumpEqual, Val: a.audit, SkipTrue: 1}, kill}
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
		action := uint32(unix.SECCOMP_RET_ALLOW)
		if r.errno != 0 {
			action = unix.SECCOMP_RET_ERRNO | uint32(r.errno)
		}
		block = append(block, bpf.RetConstant{Val: action})
		for i, instruction := range block {
			if jump, ok := instruction.(bpf.JumpIf); ok {
				jump.SkipTrue = uint8(len(block) - i - 1)
				block[i] = jump
			}
		}
		program = append(program, block...)
	}
	return append(program, kill)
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
