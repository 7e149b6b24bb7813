package bake

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// pageScriptsFile names, in stack traces, the browser builds of the libraries that HTML pages load.
const pageScriptsFile = "kit-scripts.js"

// pageScripts makes a function of each file that guest/kit/src/html/scripts.json names.
// They are not bundled: each must find no module system, and define its global as in a browser.
func pageScripts(src string) (string, error) {
	var packages map[string]map[string]string
	data, err := os.ReadFile(filepath.Join(src, "kit", "src", "html", "scripts.json"))
	if err == nil {
		err = json.Unmarshal(data, &packages)
	}
	if err != nil {
		return "", err
	}
	var code strings.Builder
	code.WriteString("__addScripts({\n")
	for _, name := range slices.Sorted(maps.Keys(packages)) {
		for _, file := range slices.Sorted(maps.Keys(packages[name])) {
			text, err := os.ReadFile(filepath.Join(src, "kit", "node_modules", name, file))
			if err != nil {
				return "", err
			}
			fmt.Fprintf(&code, "%q: function () {\n%s\n", name+"/"+file, text)
			// Inside a function, a var is no global.
			if global := packages[name][file]; global != "" && regexp.MustCompile(`var `+regexp.QuoteMeta(global)+` ?[=;]`).Match(text) {
				fmt.Fprintf(&code, ";this.%[1]s ??= %[1]s;\n", global)
			}
			code.WriteString("},\n")
		}
	}
	return code.String() + "});\n", nil
}
