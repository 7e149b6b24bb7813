package compile

import (
	"regexp"
	"strings"
	"sync"
)

// edition1 scans as the first release did, into comments and strings too. That decided
// what the cells of its stored runs compiled to, so it is frozen, like guest/edition1.
type edition1 struct{}

var (
	closureName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(?:namespace|module|enum)\s+([\w$.]+)`) })
	hoistedName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:\bvar|,) ([\w$]+) = ([\w$]+)`) })
	mergingEnd  = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^\}\)\((([\pL\pN_$]+) \|\| )(?:\{\}|\([\pL\pN_$]+ = \{\}\))\);$`)
	})
)

func (edition1) closures(source string) (names []string) {
	for _, match := range closureName().FindAllStringSubmatch(source, -1) {
		names = append(names, match[1])
	}
	return names
}

func (edition1) copies(code string) (pairs [][2]string) {
	for _, match := range hoistedName().FindAllStringSubmatch(code, -1) {
		pairs = append(pairs, [2]string(match[1:]))
	}
	return pairs
}

func (edition1) merges(code string) (all []merge) {
	for _, at := range mergingEnd().FindAllStringSubmatchIndex(code, -1) {
		all = append(all, merge{code[at[4]:at[5]], at[2], at[3]})
	}
	return all
}

// If this mistakes a string for a comment, the rest does not parse and is not used.
func (edition1) withoutTrailer(source string) string {
	for range 100 {
		source = strings.TrimRight(source, "; \t\r\n")
		lineStart := strings.LastIndexByte(source, '\n') + 1
		if open := strings.LastIndex(source, "/*"); open >= 0 && strings.HasSuffix(source, "*/") {
			source = source[:open]
		} else if slashes := strings.LastIndex(source[lineStart:], "//"); slashes >= 0 && startsComment(source[lineStart:lineStart+slashes]) {
			source = source[:lineStart+slashes]
		} else {
			break
		}
	}
	return source
}

func startsComment(before string) bool {
	return before == "" || strings.ContainsAny(before[len(before)-1:], "; \t")
}
