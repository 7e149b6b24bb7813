package bundle_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/cellblock-run/cellblock/internal/worker/compile/bundle"
)

func TestAnEditIsMadeOrFailsTheBuild(t *testing.T) {
	build := func(source string) (string, error) {
		dir := t.TempDir()
		err := os.CopyFS(dir, fstest.MapFS{
			"kit/src/tuned/edits.json":    {Data: []byte(`[{"files": "a/", "from": "slow()", "to": "quick()"}, {"files": "a/", "pattern": "use\\((\\w+)", "to": "used($1"}, {"files": "unused/", "from": "x", "to": "y"}]`)},
			"kit/src/tuned/index.ts":      {Data: []byte(`export const quick = () => "tuned"`)},
			"kit/src/entry.ts":            {Data: []byte(`import "a"; import "b"`)},
			"kit/node_modules/a/index.js": {Data: []byte(source)},
			"kit/node_modules/b/index.js": {Data: []byte(`other(slow())`)},
		})
		if err != nil {
			t.Fatal(err)
		}
		return bundle.Build(dir, "kit/src/entry.ts", bundle.Kit)
	}
	code, err := build(`use(slow())`)
	if err != nil || !strings.Contains(code, "used(quick())") || !strings.Contains(code, `"tuned"`) || !strings.Contains(code, "other(slow())") {
		t.Errorf("got %s, %v", code, err)
	}
	if _, err := build(`use(renamed())`); err == nil || !strings.Contains(err.Error(), `a/ no longer has "slow()"`) {
		t.Errorf("got %v", err)
	}
}

func TestTunedHelpersAgreeWithPlainModels(t *testing.T) {
	root, err := filepath.Abs("../../../..")
	if err != nil {
		t.Fatal(err)
	}
	code, err := bundle.Build(root, "internal/worker/compile/bundle/testdata/tuned.js", bundle.Script)
	if err != nil {
		t.Fatal(err)
	}
	node := exec.CommandContext(t.Context(), "node", "-")
	node.Stdin = strings.NewReader(code)
	if out, err := node.CombinedOutput(); err != nil || string(out) != "agreed\n" {
		t.Errorf("%v: %s", err, out)
	}
}
