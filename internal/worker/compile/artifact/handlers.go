package artifact

import (
	"regexp"
	"strings"

	"github.com/tdewolff/parse/v2/js"
)

// ReadHandlers adds the function that each on… attribute of a page calls first. It
// reads the page as text, so as to find those in the markup that scripts write too.
func (n *Names) ReadHandlers(page string) {
	pattern := regexp.MustCompile(`<!--(?s:.*?)-->|<(?:textarea|xmp)\b(?s:.*?)</|<[a-zA-Z](?:[^<>]|=>)*?\son[a-z]{3,}=\\?["']\s*(?:return )?([A-Za-z_$][\w$]*)\(`)
	for _, m := range pattern.FindAllStringSubmatchIndex(page, 2000) {
		if m[2] < 0 {
			continue
		}
		name := page[m[2]:m[3]]
		if _, keyword := js.Keywords[name]; !keyword {
			n.uses = append(n.uses, Use{Name: name, Handler: true, Line: func() int { return strings.Count(page[:m[2]], "\n") + 1 }})
		}
	}
}
