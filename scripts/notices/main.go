// Command notices prints the licences of all that a release holds and we did not
// write. Run it in the project's directory, with the architectures as arguments
// and the npm packages installed. It fails if a part states no licence.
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

// A part is one Go module or npm package.
type part struct {
	name, version string
	// files hold its licence texts. Those of an npm package may be missing, and remark then stands alone.
	files  []string
	remark string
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
	packages, err := npmPackages("guest", "guest/kit")
	if err != nil {
		return err
	}
	return cmp.Or(
		section(w, "Cellblock's programs link the following Go modules.", modules),
		section(w, "Cellblock's assets are built from the following npm packages. Of some, only a part or nothing is bundled.", packages))
}

func section(w io.Writer, heading string, parts []part) error {
	slices.SortFunc(parts, func(a, b part) int { return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.version, b.version)) })
	parts = slices.CompactFunc(parts, func(a, b part) bool { return a.name == b.name && a.version == b.version })
	var out strings.Builder
	fmt.Fprintf(&out, "%s\n\n", heading)
	for _, p := range parts {
		if len(p.files) == 0 && p.remark == "" {
			return fmt.Errorf("%s %s states no licence", p.name, p.version)
		}
		rule := strings.Repeat("=", 80)
		fmt.Fprintf(&out, "%s\n%s %s\n%s\n\n", rule, p.name, p.version, rule)
		for _, file := range p.files {
			text, err := os.ReadFile(file)
			if err != nil {
				return err
			}
			fmt.Fprintf(&out, "%s\n\n", strings.TrimSpace(string(text)))
		}
		if p.remark != "" {
			fmt.Fprintf(&out, "%s\n\n", p.remark)
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}

var (
	licenceName = regexp.MustCompile(`(?i)licen[cs]e|^copying|^copyright|^notice|^patents`)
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
