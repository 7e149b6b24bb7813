package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// compiledIn credits what a package holds in compiled form, and has no notice for.
var compiledIn = map[string]string{
	"quickjs-wasi": `quickjs.wasm is a build of QuickJS-NG (https://github.com/quickjs-ng/quickjs), under the
same MIT terms, copyright Fabrice Bellard, Charlie Gordon, Ben Noordhuis and Saúl Ibarra Corretgé.
It holds tables from the Unicode Character Database, copyright Unicode, Inc., under the Unicode
License v3, and links wasi-libc (https://github.com/WebAssembly/wasi-libc). The npm package has
no texts for these; the two repositories do.`,
}

// readmeLicence is the end of a README, from its heading on the licence.
var readmeLicence = regexp.MustCompile(`(?ims)^(#+ *)?licen[cs]e\b[^\n]{0,20}$.*`)

// npmPackages lists what the lockfiles in folders install for production.
func npmPackages(folders ...string) (parts []part, err error) {
	for _, folder := range folders {
		var lock struct {
			Packages map[string]struct {
				Name, Version, License     string
				Dev, Optional, DevOptional bool
			}
		}
		data, err := os.ReadFile(filepath.Join(folder, "package-lock.json"))
		if err == nil {
			err = json.Unmarshal(data, &lock)
		}
		if err != nil {
			return nil, err
		}
		for path, pkg := range lock.Packages {
			if path == "" || pkg.Dev {
				continue
			}
			dir := filepath.Join(folder, path)
			if _, err := os.Stat(dir); err != nil {
				if pkg.Optional || pkg.DevOptional {
					continue
				}
				return nil, fmt.Errorf("%w; run npm ci in %s", err, folder)
			}
			name := cmp.Or(pkg.Name, path[strings.LastIndex(path, "node_modules/")+len("node_modules/"):])
			p := part{name: name, version: pkg.Version, files: licenceFiles(dir), remark: compiledIn[name]}
			if len(p.files) == 0 {
				p.remark = statedLicence(dir, pkg.License)
			}
			parts = append(parts, p)
		}
	}
	return parts, nil
}

// statedLicence is what a package without a licence file says in its place.
func statedLicence(dir, declared string) string {
	readme, _ := os.ReadFile(filepath.Join(dir, "README.md"))
	text := string(readmeLicence.Find(readme))
	if declared != "" {
		text = "The package declares the " + declared + " licence, and has no licence file.\n\n" + text
	}
	return strings.TrimSpace(text)
}
