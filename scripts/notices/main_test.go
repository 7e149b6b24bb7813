package main

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"
)

func TestPackagesGetTheirTextsOrAreRefused(t *testing.T) {
	file := func(text string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(text)} }
	dir := t.TempDir()
	err := os.CopyFS(dir, fstest.MapFS{
		"package-lock.json": file(`{"packages":{"":{},"node_modules/tool":{"dev":true},"node_modules/absent":{"optional":true},
			"node_modules/alias":{"name":"real","version":"1"},"node_modules/alias/node_modules/@s/bare":{"version":"2","license":"ISC"}}}`),
		"node_modules/alias/LICENSE.md":                     file("terms of real"),
		"node_modules/alias/license.js":                     file("code"),
		"node_modules/alias/node_modules/@s/bare/README.md": file("usage\n## License\nterms of bare"),
	})
	if err != nil {
		t.Fatal(err)
	}
	parts, err := npmPackages(dir)
	if err != nil || len(parts) != 2 {
		t.Fatalf("got %+v, %v", parts, err)
	}
	var out strings.Builder
	if err := section(&out, "", parts); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]bool{
		"\nreal 1\n": true, "terms of real": true, "\n@s/bare 2\n": true, "ISC": true, "terms of bare": true, "code": false, "usage": false,
	} {
		if strings.Contains(out.String(), text) != want {
			t.Errorf("holds %q: got %v\n%s", text, !want, &out)
		}
	}
	if err := section(&out, "", []part{{name: "mute"}}); err == nil {
		t.Error("a part with no licence passed")
	}
}
