// Command notices prints the licences of all that a release holds and we did not
// write. Run it in the project's directory, with the architectures as arguments
// and the npm packages installed. It fails if a part has no licence text.
package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A part is one Go module, npm package, or library that is compiled into one.
type part struct {
	name, version string
	// files hold its licence texts, and texts are those that come from elsewhere.
	files, texts []string
	remark       string
	// source says where its source code is, for a licence that asks for that.
	source string
	// linked is set if its terms are its own, and published only at an address that it gives.
	linked bool
}

func main() {
	if err := run(os.Stdout, os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "notices:", err)
		os.Exit(1)
	}
}

func run(w io.Writer, arches []string) error {
	modules, err := goModules(arches)
	if err != nil {
		return err
	}
	packages, err := npmPackages(standardText, "guest", "guest/kit", "guest/libraries")
	if err != nil {
		return err
	}
	compiled, err := compiledParts()
	if err != nil {
		return err
	}
	return cmp.Or(
		section(w, "Cellblock's programs link the following Go modules.", modules),
		section(w, "Cellblock's assets are built from the following npm packages. Of some, only a part or nothing is bundled.", packages),
		section(w, "Those modules and packages hold the following in compiled form.", compiled))
}

func section(w io.Writer, heading string, parts []part) error {
	slices.SortFunc(parts, func(a, b part) int { return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.version, b.version)) })
	parts = slices.CompactFunc(parts, func(a, b part) bool { return a.name == b.name && a.version == b.version })
	var out strings.Builder
	fmt.Fprintf(&out, "%s\n\n", heading)
	for _, p := range parts {
		text, err := p.notice()
		if err != nil {
			return err
		}
		rule := strings.Repeat("=", 80)
		fmt.Fprintf(&out, "%s\n%s %s\n%s\n\n%s", rule, p.name, p.version, rule, text)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// minText is shorter than any licence, and longer than a line that only names one.
const minText = 400

func (p part) notice() (string, error) {
	var text string
	for _, file := range p.files {
		data, err := os.ReadFile(file)
		if err != nil {
			return "", err
		}
		text += paragraph(string(data))
	}
	for _, more := range p.texts {
		text += paragraph(more)
	}
	if len(text) < minText && !p.linked {
		return "", fmt.Errorf("%s %s has no licence text", p.name, p.version)
	}
	if copyleft.MatchString(text) {
		text = paragraph("It is used unchanged. "+p.source) + text
	}
	return paragraph(p.remark) + text, nil
}

func paragraph(text string) string {
	if text = strings.TrimSpace(text); text == "" {
		return ""
	}
	return text + "\n\n"
}

var (
	licenceName = regexp.MustCompile(`(?i)licen[cs]e|^copying|^copyright|^notice|^third.party.notice|^patents`)
	copyleft    = regexp.MustCompile(`(?i)Mozilla Public License|GNU Lesser General Public License`)
	sourceName  = regexp.MustCompile(`\.(go|[cm]?[jt]s|json|map)$`)
)

func licenceFiles(dir string) (files []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if name := entry.Name(); !entry.IsDir() && licenceName.MatchString(name) && !sourceName.MatchString(name) {
			files = append(files, filepath.Join(dir, name))
		}
	}
	return files
}
