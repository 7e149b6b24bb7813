package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"
)

func TestPackagesGetTheirTextsOrAreRefused(t *testing.T) {
	file := func(text string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(text)} }
	dir, body := t.TempDir(), strings.Repeat(" and so on", 50)
	err := os.CopyFS(dir, fstest.MapFS{
		"package-lock.json": file(`{"packages":{"":{},"node_modules/tool":{"dev":true},"node_modules/absent":{"optional":true},"node_modules/own":{"license":"See https://terms.example"},
			"node_modules/alias":{"name":"real","version":"1"},"node_modules/alias/node_modules/@s/bare":{"version":"2","license":"(MIT AND ISC)"}}}`),
		"node_modules/alias/LICENSE.md":                     file("terms of real, under the Mozilla Public License" + body),
		"node_modules/own/README.md":                        file("usage"),
		"node_modules/alias/license.js":                     file("a script"),
		"node_modules/alias/node_modules/@s/bare/README.md": file("usage\n## License\nterms of bare"),
	})
	if err != nil {
		t.Fatal(err)
	}
	parts, err := npmPackages(func(id string) (string, error) { return "standard " + id + body, nil }, dir)
	if err != nil || len(parts) != 3 {
		t.Fatalf("got %+v, %v", parts, err)
	}
	var out strings.Builder
	if err := section(&out, "", parts); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]bool{
		"\nreal 1\n": true, "terms of real": true, "\n@s/bare 2\n": true, "standard MIT": true, "standard ISC": true, "terms of bare": true,
		"declares: See https://terms.example": true, "npm pack real@1": true, "npm pack @s/bare": false, "a script": false, "usage": false,
	} {
		if strings.Contains(out.String(), text) != want {
			t.Errorf("holds %q: got %v\n%s", text, !want, &out)
		}
	}
	for _, p := range []part{{name: "mute"}, {name: "remark", remark: body}, {name: "name alone", texts: []string{"MIT"}}} {
		if err := section(&out, "", []part{p}); err == nil {
			t.Errorf("%s passed with no licence text", p.name)
		}
	}
}

func TestACarrierMustBeThePinnedOneAndHaveTheFile(t *testing.T) {
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	files := tar.NewWriter(zipped)
	if err := errors.Join(files.AddFS(fstest.MapFS{"package/LICENSE": {Data: []byte("terms")}}), files.Close(), zipped.Close()); err != nil {
		t.Fatal(err)
	}
	c := carrier{"a@1", fmt.Sprintf("%x", sha256.Sum256(archive.Bytes()))}
	if got, err := c.extract(archive.Bytes(), []string{"LICENSE"}); err != nil || got[0] != "terms" {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := c.extract(archive.Bytes(), []string{"LICENSE", "COPYING"}); err == nil || !strings.Contains(err.Error(), "COPYING") {
		t.Errorf("a missing file gave %v", err)
	}
	if _, err := cldr.extract(archive.Bytes(), []string{"LICENSE"}); err == nil || !strings.Contains(err.Error(), "SHA-256") {
		t.Errorf("another archive gave %v", err)
	}
}
