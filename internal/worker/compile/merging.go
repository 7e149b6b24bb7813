package compile

import "strings"

// startAfresh makes an enum or a namespace replace what an earlier cell called by
// its name, as other declarations do. TypeScript would add to the old value.
// Within one cell they still merge. Spaces fill the gap, so the map stays true.
func startAfresh(scan scanner, source, code string) string {
	if !hasWord(source, "enum") && !hasNamespace(source) {
		return code
	}
	declared := map[string]bool{} // by a top-level var
	for line := range strings.Lines(code) {
		if rest, ok := strings.CutPrefix(line, "var "); ok {
			declared[strings.TrimSuffix(rest, strings.TrimLeftFunc(rest, inName))] = true
		}
	}
	ours := map[string]bool{}
	for _, closure := range scan.closures(source) {
		name, _, _ := strings.Cut(closure, ".")
		ours[name] = true
	}
	// The user may have written the same idiom.
	for _, m := range scan.merges(source) {
		delete(ours, m.name)
	}
	fresh := []byte(code)
	for _, m := range scan.merges(code) {
		// A namespace that adds to this cell's class or function has no var.
		if declared[m.name] && ours[m.name] {
			copy(fresh[m.from:], strings.Repeat(" ", m.to-m.from))
			delete(ours, m.name)
		}
	}
	return string(fresh)
}
