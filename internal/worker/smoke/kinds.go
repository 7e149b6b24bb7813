package smoke

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/cellblock-run/cellblock/engine"
	"github.com/cellblock-run/cellblock/internal/wire"
	"github.com/cellblock-run/cellblock/internal/worker/compile/artifact"
)

// Check gives the verdict on one artifact, and its markup. inst holds the
// kit's image, and is good for nothing afterwards.
func Check(inst *engine.Instance, request wire.Smoke, text string, fixtures json.RawMessage) (v wire.Verdict, markup string) {
	source, err := artifact.Identify(request.Name, text)
	if fault, ok := errors.AsType[*artifact.Error](err); ok {
		return wire.Verdict{Status: failed, Phase: "compile", Message: fault.Message, Line: fault.Line}, ""
	}
	request.Name = cmp.Or(request.Name, wire.DefaultArtifactName)
	inst.EnableFixes() // so that an error names the expression at fault
	switch source.Kind {
	case artifact.React:
		v, markup = checkReact(inst, request, source.Text, fixtures)
	case artifact.HTML:
		v, markup = checkHTML(inst, request, source.InPlace(), fixtures)
		if markup != "" {
			markup = pageHead(source.Text) + markup
		}
	case artifact.SVG:
		v, markup = checkSVG(request, source)
	case artifact.Mermaid:
		v, markup = checkMermaid(inst, request, source)
	}
	if source.Unknown != "" && v.Status == failed {
		v.Status, v.ThrottledAt = inconclusive, 0
		v.Message = wire.ClipText(fmt.Sprintf("This is %s, and only React, HTML, SVG and Mermaid are checked. If it is one of those, name it .tsx, .html, .svg or .mmd.\nRead as %s: %s",
			source.Unknown, source.Kind, v.Message))
	}
	return v, markup
}

// pageHead gives the tags that a preview needs and the kit's markup lacks: the root, whose
// classes may choose a theme, and those that load Tailwind or a style sheet.
func pageHead(page string) string {
	var head strings.Builder
	for _, tag := range regexp.MustCompile(`(?i)<(html|link|script)\s[^<>]{1,500}>`).FindAllStringSubmatch(page, 40) {
		if strings.Count(tag[0], `"`)%2 == 0 && strings.Count(tag[0], "'")%2 == 0 {
			head.WriteString(tag[0] + "</" + tag[1] + ">")
		}
	}
	return head.String()
}
