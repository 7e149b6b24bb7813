package report

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/cellblock-run/cellblock/internal/shared/value"
)

// GitHub's runner obeys its older command syntax anywhere in a line.
const oldCommand = "##["

// steers reports whether a terminal or a viewer would obey r instead of showing it.
func steers(r rune) bool {
	return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == '\u2028' || r == '\u2029'
}

// spellOut writes each rune that steers as an escape, but for newlines and tabs.
func spellOut(text string) string {
	var out strings.Builder
	for _, r := range text {
		if steers(r) && r != '\n' && r != '\t' {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// Plain spells out the control characters of untrusted text, but for newlines and tabs.
func Plain(text string) string {
	return strings.ReplaceAll(spellOut(strings.ReplaceAll(text, "\r\n", "\n")), oldCommand, `##\[`)
}

// Line is Plain for text that must stay on one line.
func Line(text string) string { return strings.ReplaceAll(Plain(text), "\n", `\n`) }

// place is "file:line".
func (item Item) place() string {
	if item.Line > 0 {
		return fmt.Sprintf("%s:%d", item.File, item.Line)
	}
	return item.File
}

// body is the message and its detail.
func (item Item) body() string {
	return strings.Trim(item.Message+"\n"+strings.Trim(item.Detail, "\n"), "\n")
}

// OtherFindings leaves out the one that the item's own message repeats.
func (item Item) OtherFindings() []Finding {
	return slices.DeleteFunc(slices.Clone(item.Findings), func(f Finding) bool {
		return f.Line == item.Line && f.Kind+": "+f.Message == item.Message
	})
}

// remarks are the lines that follow an item's body.
func (item Item) remarks() (lines []string) {
	for _, f := range item.OtherFindings() {
		if f.Line > 0 {
			f.Message = fmt.Sprintf("line %d: %s", f.Line, f.Message)
		}
		lines = append(lines, f.Kind+": "+f.Message)
	}
	for _, warning := range item.Warnings {
		lines = append(lines, "warning: "+warning)
	}
	return lines
}

func textLines(item Item) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%-7s %s", Line(item.Label), Line(item.place()))
	if item.Name != "" {
		fmt.Fprintf(&out, " [%s]", Line(item.Name))
	}
	if item.Elapsed > 0 {
		fmt.Fprintf(&out, " (%d ms)", item.Elapsed.Milliseconds())
	}
	out.WriteByte('\n')
	// The bar keeps untrusted text from starting a line, where it could pose as an item or a command.
	quote := func(text string) {
		for line := range strings.Lines(Plain(text)) {
			out.WriteString(strings.TrimRight("  | "+line, " \n") + "\n")
		}
	}
	quote(item.body())
	for _, remark := range item.remarks() {
		quote(remark)
	}
	return out.String()
}

// jsonLine escapes more than JSON asks for, and decodes to the same value.
func jsonLine(v any) (string, error) {
	encoded, err := value.Marshal(v)
	if err != nil {
		return "", err
	}
	return strings.ReplaceAll(spellOut(string(encoded)+"\n"), oldCommand, `##\u005b`), nil
}
