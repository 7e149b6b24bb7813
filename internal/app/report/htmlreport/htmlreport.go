// Package htmlreport writes smoke verdicts as one self-contained page.
//
// Each preview is sanitised markup in a sandboxed frame of its own. The page's
// one script compiles the preview's Tailwind classes when it scrolls into view,
// and the page's policy forbids every request.
package htmlreport

import (
	"cmp"
	"crypto/sha256"
	_ "embed" // for the page's style sheet
	"encoding/base64"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cellblock-run/cellblock/internal/app/report"
)

// Script is the file in the kit's asset directory that the page carries.
const Script = "page-report.js"

const title = "<title>Smoke report</title>"

//go:embed page.css
var pageCSS string

// Writer writes a page, worst verdict first. Until then the verdicts wait in a
// temporary file, so that a long run holds no markup in memory.
type Writer struct {
	out     io.Writer
	script  string
	counts  *report.Writer
	spool   *os.File
	size    int64
	entries []entry
}

type entry struct {
	group   group
	article *io.SectionReader
}

// New starts a page, which Close writes. kitDir is the kit's asset directory; if it is
// empty, as when the kit could not be set up, the page has verdicts and no previews.
func New(out io.Writer, kitDir string) (*Writer, error) {
	w := &Writer{out: out, counts: report.New(io.Discard, report.Text, "")}
	if kitDir != "" {
		script, err := os.ReadFile(filepath.Join(kitDir, Script))
		if err != nil {
			return nil, fmt.Errorf("read the report's script: %w", err)
		}
		w.script = string(script)
	}
	var err error
	if w.spool, err = os.CreateTemp("", "smoke-report"); err != nil {
		return nil, err
	}
	return w, os.Remove(w.spool.Name())
}

// Write adds a verdict, with the source that its lines refer to and its preview. Either may
// be empty. The preview is sanitised here too.
func (w *Writer) Write(item report.Item, source, preview string) error {
	if err := w.counts.Write(item); err != nil {
		return err
	}
	n, err := w.spool.WriteString(article(item, source, preview, w.script != ""))
	w.entries = append(w.entries, entry{groupOf(item), io.NewSectionReader(w.spool, w.size, int64(n))})
	w.size += int64(n)
	return err
}

// Close writes the page. It does not close the destination.
func (w *Writer) Close() error {
	defer w.spool.Close()
	slices.SortStableFunc(w.entries, func(a, b entry) int { return cmp.Compare(a.group, b.group) })
	parts := []io.Reader{strings.NewReader(w.head())}
	for _, e := range w.entries {
		parts = append(parts, e.article)
	}
	parts = append(parts, strings.NewReader("</main>\n<p id=\"none\" hidden>No verdict matches.</p>\n<script>"+w.script+"</script>\n"))
	_, err := io.Copy(w.out, io.MultiReader(parts...))
	return err
}

func (w *Writer) head() string {
	// Previews inherit this policy. They need inline styles, and their sandbox forbids scripts.
	sum := sha256.Sum256([]byte(w.script))
	policy := "default-src 'none'; img-src data:; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'; " +
		"script-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	var counts [len(groupNames)]int
	for _, e := range w.entries {
		counts[e.group]++
	}
	var filters strings.Builder
	for g, name := range groupNames {
		if counts[g] > 0 {
			fmt.Fprintf(&filters, "<label class=%q><input type=\"checkbox\" id=\"show-%[1]s\" checked> %s <b>%d</b></label>\n", name.class, name.label, counts[g])
		}
	}
	return fmt.Sprintf(`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="%s">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
%s
<style>%s</style>
<header><h1>Smoke report</h1><p>%s</p></header>
<search>
%s<input type="search" id="words" placeholder="Filter by file or message" aria-label="Filter by file or message" hidden>
</search>
<main>
`, policy, title, pageCSS, text(w.counts.Summary()), filters.String())
}

// IsReport reports whether path is a page that a Writer wrote.
func IsReport(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	start, _ := io.ReadAll(io.LimitReader(f, 1024)) // what can't be read is no report
	return strings.Contains(string(start), "<link rel=\"icon\" href=\"data:,\">\n"+title)
}
