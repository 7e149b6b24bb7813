package live

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cellblock-run/cellblock/internal/host/check/markup"
	"github.com/cellblock-run/cellblock/internal/shared/clip"
	"github.com/cellblock-run/cellblock/internal/wire"
)

// maxLosses bounds what is reported of one message's styles. No more violations are ever recorded.
const maxLosses = 100

// idle is what may pass, but does nothing in a shadow tree whose ids have a prefix.
var idle = []string{"@property", "::backdrop", ":target", "[id=", "[id^=", `[href="#`, `[href^="#`}

// Styles holds what the browser may see of a component's style sheets.
type Styles struct {
	// Shown is the last that was passed. Its slices are not to be changed.
	Shown wire.Styles
	// clean is what is left of each of the last sheets, so that one which changes costs only itself.
	clean map[string]string
}

// Apply takes the styles that a worker sent, and returns what is allowed of them and what was dropped.
func (s *Styles) Apply(sent *wire.Styles) (*wire.Styles, []string) {
	if sent == nil {
		return nil, nil
	}
	kept := wire.Styles{Page: sent.Page, Tailwind: sent.Tailwind}
	var refused []string
	refuse := func(format string, args ...any) {
		if len(refused) < maxLosses {
			refused = append(refused, fmt.Sprintf(format, args...))
		}
	}
	room := wire.MaxSheetBytes
	fits := func(texts ...string) bool {
		size := len(texts)
		for _, text := range texts {
			size += len(text)
		}
		if size > room {
			refuse("<style>: styles past 256 KiB in all are dropped")
			return false
		}
		room -= size
		return true
	}

	if fits(sent.Root...) {
		root := markup.Policy{}.Element(markup.HTML, "div", pairs(sent.Root))
		for _, a := range root.Attrs {
			kept.Root = append(kept.Root, a.Name, a.Value)
		}
		for _, loss := range root.Dropped {
			refuse("%s", strings.Replace(loss, " on <div>", " on <html>", 1))
		}
	}
	if fits(sent.Theme...) {
		for _, a := range pairs(sent.Theme) {
			if value, ok := markup.Variable(a.Name, a.Value); ok {
				kept.Theme = append(kept.Theme, a.Name, value)
			} else {
				refuse("tailwind.config: the value for %q is not allowed", clip.Text(a.Name, 60))
			}
		}
	}
	if len(sent.Sheets) > wire.MaxSheets {
		refuse("<style>: sheets past the first 256 are dropped")
	}
	clean := map[string]string{}
	for _, text := range sent.Sheets[:min(len(sent.Sheets), wire.MaxSheets)] {
		if !fits(text) {
			continue
		}
		sheet, known := s.clean[text]
		if !known {
			var dropped []string
			sheet, dropped = markup.Sheet(text)
			for _, part := range dropped {
				refuse("<style>: %q is not allowed", part)
			}
			for _, part := range idle {
				if strings.Contains(sheet, part) {
					refuse("<style>: %q has no effect in a live component", part)
				}
			}
		}
		if clean[text] = sheet; sheet != "" {
			kept.Sheets = append(kept.Sheets, sheet)
		}
	}
	s.Shown, s.clean = kept, clean
	return &kept, refused
}

// pairs reads names and values in turn. A last name with no value has an empty one.
func pairs(list []string) (attrs []markup.Attr) {
	for pair := range slices.Chunk(list, 2) {
		attrs = append(attrs, markup.Attr{Name: pair[0], Value: strings.Join(pair[1:], "")})
	}
	return attrs
}
