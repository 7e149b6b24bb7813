package main

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"

	"github.com/cellblock-run/cellblock/internal/testing/planted"
)

// A slip is a small edit of the kind that a model makes. It rewrites the first group of a match.
type slip struct {
	name, pattern string
	rewrite       func(string) string
}

func slips() []slip {
	misspell := func(word string) string { return word + "s" }
	put := func(text string) func(string) string { return func(string) string { return text } }
	return []slip{
		{"a misspelt callee", `(?:[{;>,(] |^ +|\{)(set[A-Z]\w+|[a-z]+[A-Z]\w+)\(`, misspell},
		{"a misspelt method", `\w\.([a-z]\w+)\(`, misspell},
		{"a misspelt field", `[a-z\]]\.([a-z]\w+)[.})\], ]`, misspell},
		{"a lost guard", `(\?\.)[a-z]`, put(".")},
		{"a lost condition", `\{(\w+ && )`, put("")},
		{"a lost early return", `^ +(if \(.*\) return[^(\n]*;)$`, put("")},
		{"off by one", `\.length( - 1)`, put("")},
		{"a lost spread", `[{\[] ?(\.\.\.\w+, )`, put("")},
	}
}

// mutants plants up to `each` slips in each artifact, at places that the seed picks. Some do no harm.
func mutants(sound []planted.Case, each int, seed uint64) (all []planted.Case) {
	random := rand.New(rand.NewPCG(seed, 0))
	for _, c := range sound {
		var found []planted.Case
		for _, s := range slips() {
			matches := regexp.MustCompile("(?m)"+s.pattern).FindAllStringSubmatchIndex(c.Source, -1)
			if len(matches) == 0 {
				continue
			}
			at := matches[random.IntN(len(matches))][2:]
			before, old, mutant := c.Source[:at[0]], c.Source[at[0]:at[1]], planted.Case{Artifact: c.Artifact}
			mutant.Source = before + s.rewrite(old) + c.Source[at[1]:]
			mutant.Fault = fmt.Sprintf("line %d: %s (%.30s)", strings.Count(before, "\n")+1, s.name, strings.TrimSpace(old))
			found = append(found, mutant)
		}
		random.Shuffle(len(found), func(i, j int) { found[i], found[j] = found[j], found[i] })
		all = append(all, found[:min(len(found), each)]...)
	}
	return all
}
