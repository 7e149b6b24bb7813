package htmlreport

import (
	"fmt"
	"html"
	"strings"

	"github.com/cellblock-run/cellblock/internal/app/report"
	"github.com/cellblock-run/cellblock/internal/host/check/markup"
	"github.com/cellblock-run/cellblock/internal/shared/clip"
)

// A group is a verdict's place in the page, and what a filter hides.
type group int

const (
	failed group = iota
	inconclusive
	doubted
	passed
)

var groupNames = [...]struct{ class, label string }{
	failed: {"error", "failed"}, inconclusive: {"unsure", "inconclusive"}, doubted: {"doubted", "ok, with findings"}, passed: {"pass", "ok"},
}

func groupOf(item report.Item) group {
	switch {
	case item.Level == report.Pass && len(item.Findings) > 0:
		return doubted
	case item.Level == report.Pass:
		return passed
	case item.Level == report.Error && item.Label != "inconclusive": // which --strict makes an error
		return failed
	}
	return inconclusive
}

func article(item report.Item, source, preview string, previews bool) string {
	var b strings.Builder
	fmt.Fprintf(&b, "<article class=%q>\n<h2><span class=\"label\">%s</span> %s", groupNames[groupOf(item)].class, text(item.Label), text(item.File))
	if item.Line > 0 {
		fmt.Fprintf(&b, ":%d", item.Line)
	}
	fmt.Fprintf(&b, " <small>%s %d ms</small></h2>\n", text(item.Name), item.Elapsed.Milliseconds())
	block := func(class, content string) {
		if content != "" {
			fmt.Fprintf(&b, "<pre class=%q>%s</pre>\n", class, text(content))
		}
	}
	block("message", item.Message)
	b.WriteString(excerpt(source, item.Line, 3))
	block("detail", item.Detail)
	findings := item.OtherFindings()
	for i, f := range findings {
		block("finding", f.Kind+": "+f.Message)
		if i+1 == len(findings) || findings[i+1].Line != f.Line {
			b.WriteString(excerpt(source, f.Line, 0))
		}
	}
	for _, warning := range item.Warnings {
		block("warning", warning)
	}
	// An empty frame would only push the next failure out of sight.
	if clean, _ := markup.Preview(preview); preview != "" && clean != "" && previews && (item.Level == report.Pass || hasContent(clean)) {
		fmt.Fprintf(&b, "<iframe sandbox title=\"Preview of %s\" data-markup=\"%s\"></iframe>\n", text(item.File), html.EscapeString(clean))
	} else if item.Level == report.Pass {
		b.WriteString("<p>No preview: the markup is empty or past 128 KiB.</p>\n")
	}
	return b.String() + "</article>\n"
}

// hasContent reports whether the body of a checked preview has more than empty boxes.
func hasContent(preview string) bool {
	_, body, _ := strings.Cut(preview, "<body")
	for part := range strings.SplitSeq("body"+body, "<") {
		tag, text, _ := strings.Cut(part, ">")
		name, _, _ := strings.Cut(tag, " ")
		if strings.TrimSpace(text) != "" || name != "body" && name != "div" && !strings.HasPrefix(name, "/") {
			return true
		}
	}
	return false
}

// excerpt shows a line of source, and so many on each side of it.
func excerpt(source string, line, around int) string {
	if line < 1 {
		return ""
	}
	var b strings.Builder
	n := 0
	for code := range strings.Lines(source) {
		if n++; n > line+around {
			break
		} else if n >= line-around {
			tag := "span"
			if n == line {
				tag = "mark"
			}
			fmt.Fprintf(&b, "<%s data-line=\"%d\">%s\n</%[1]s>", tag, n, text(clip.Text(strings.TrimRight(code, "\r\n"), 300)))
		}
	}
	if b.Len() == 0 {
		return ""
	}
	return `<pre class="source">` + b.String() + "</pre>\n"
}

func text(untrusted string) string { return html.EscapeString(report.Plain(untrusted)) }
