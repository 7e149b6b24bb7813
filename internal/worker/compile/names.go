package compile

import (
	"slices"
	"strings"
)

// renaming is one use of a numbered name: what it was, and its offset in the output.
type renaming struct {
	name string
	at   int
}

// restoreNames undoes esbuild's numbering of names that shadow others (x becomes
// x2), which would show in stacks, messages and Function.name. The source map
// says where they are. Spaces take the digits' place, so the map stays true.
func restoreNames(scan scanner, source string, out output) string {
	if len(out.Names) == 0 {
		return out.code
	}
	starts := []int{0}
	for line := range strings.Lines(out.code) {
		starts = append(starts, starts[len(starts)-1]+len(line))
	}
	keep := namesToKeep(scan, source, out.code)
	digits := map[string][]renaming{} // by numbered name
	for _, s := range decodeMappings(out.Mappings) {
		if s.name < 0 || int(s.name) >= len(out.Names) || int(s.line) >= len(starts) {
			continue
		}
		at, name := min(starts[s.line]+int(s.column), len(out.code)), out.Names[s.name]
		rest, ok := strings.CutPrefix(out.code[at:], name)
		end := len(out.code) - len(strings.TrimLeft(rest, "0123456789"))
		if !ok || end == at+len(name) {
			continue
		}
		numbered, use := out.code[at:end], renaming{name, at}
		if known := digits[numbered]; len(known) == 0 || known[len(known)-1] != use {
			digits[numbered] = append(known, use)
		}
	}
	uses := map[string]int{}
	for word := range strings.FieldsFuncSeq(out.code, func(r rune) bool { return !inName(r) }) {
		if digits[word] != nil {
			uses[word]++
		}
	}
	code := []byte(out.code)
	unsafe := func(r renaming) bool {
		// With x numbered as x2, the user's own x2 can't have its name back: they might meet.
		return digits[r.name] != nil || keep[stem(r.name)] || strings.HasPrefix(r.name, "_")
	}
	for numbered, renamings := range digits {
		// All of a name's uses or none: one that the map left out would dangle.
		if uses[numbered] != len(renamings) || slices.ContainsFunc(renamings, unsafe) {
			continue
		}
		for _, r := range renamings {
			copy(code[r.at+len(r.name):], strings.Repeat(" ", len(numbered)-len(r.name)))
		}
	}
	return string(code)
}

// namesToKeep holds the stems of names whose numbers carry meaning.
func namesToKeep(scan scanner, source, code string) map[string]bool {
	keep := map[string]bool{}
	for _, closure := range scan.closures(source) {
		for name := range strings.SplitSeq(closure, ".") {
			keep[stem(name)] = true
		}
	}
	for _, pair := range scan.copies(code) {
		if stem(pair[0]) == stem(pair[1]) {
			keep[stem(pair[0])] = true
		}
	}
	return keep
}

func stem(name string) string { return strings.TrimRight(name, "0123456789") }
