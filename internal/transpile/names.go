package transpile

import (
	"regexp"
	"strings"
	"sync"
)

var (
	// esbuild makes a closure of these, whose parameter must keep its new name.
	closureName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(?:namespace|module|enum)\s+([\w$.]+)`) })
	// It also splits a function declared in a block into a let and a var.
	hoistedName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bvar ([\w$]+) = ([\w$]+)[;,]`) })
)

// restoreNames undoes esbuild's numbering of names that shadow others (x becomes
// x2), which would show in stacks, messages and Function.name. The source map
// says where they are. Spaces take the digits' place, so the map stays true.
func restoreNames(source string, out output) string {
	if len(out.Names) == 0 {
		return out.code
	}
	starts := []int{0}
	for line := range strings.Lines(out.code) {
		starts = append(starts, starts[len(starts)-1]+len(line))
	}
	keep := namesToKeep(source, out.code)
	digits := map[string][][2]int{} // by numbered name, the spans to blank
	for _, s := range decodeMappings(out.Mappings) {
		if s.name < 0 || int(s.name) >= len(out.Names) || int(s.line) >= len(starts) {
			continue
		}
		at, name := min(starts[s.line]+int(s.column), len(out.code)), out.Names[s.name]
		rest, ok := strings.CutPrefix(out.code[at:], name)
		end := len(out.code) - len(strings.TrimLeft(rest, "0123456789"))
		if !ok || end == at+len(name) || keep[stem(name)] || strings.HasPrefix(name, "_") {
			continue
		}
		numbered, span := out.code[at:end], [2]int{at + len(name), end}
		if spans := digits[numbered]; len(spans) == 0 || spans[len(spans)-1] != span {
			digits[numbered] = append(spans, span)
		}
	}
	uses := map[string]int{}
	for word := range strings.FieldsFuncSeq(out.code, func(r rune) bool { return !inName(r) }) {
		if digits[word] != nil {
			uses[word]++
		}
	}
	code := []byte(out.code)
	for numbered, spans := range digits {
		// All of a name's uses or none: one that the map left out would dangle.
		if uses[numbered] != len(spans) {
			continue
		}
		for _, span := range spans {
			copy(code[span[0]:], strings.Repeat(" ", span[1]-span[0]))
		}
	}
	return string(code)
}

// namesToKeep holds the stems of names whose numbers carry meaning.
func namesToKeep(source, code string) map[string]bool {
	keep := map[string]bool{}
	for _, match := range closureName().FindAllStringSubmatch(source, -1) {
		for name := range strings.SplitSeq(match[1], ".") {
			keep[stem(name)] = true
		}
	}
	for _, match := range hoistedName().FindAllStringSubmatch(code, -1) {
		if stem(match[1]) == stem(match[2]) {
			keep[stem(match[1])] = true
		}
	}
	return keep
}

func stem(name string) string { return strings.TrimRight(name, "0123456789") }
