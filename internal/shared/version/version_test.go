package version

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cellblock-run/cellblock/engine"
	"github.com/cellblock-run/cellblock/guest"
)

const root = "../../.."

// namesIn names a checkout as a build of it would.
func namesIn(dir, libraries string) [3]string {
	in := func(folder string) fs.FS { return os.DirFS(filepath.Join(dir, folder)) }
	build := of(libraries, in("guest"), in("engine"), in("internal"), in("ipc"))
	return [3]string{CoreKey(build), KitKey(build), build}
}

func TestNamesFollowTheirSources(t *testing.T) {
	dir := t.TempDir()
	for _, folder := range []string{"engine", "internal/wire", "internal/worker", "ipc"} {
		if err := os.CopyFS(filepath.Join(dir, folder), os.DirFS(filepath.Join(root, folder))); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.CopyFS(filepath.Join(dir, "guest"), guest.Files()); err != nil {
		t.Fatal(err)
	}
	before := namesIn(dir, libraries)
	if built := Of(engine.Source()); built != before[2] {
		t.Fatalf("the build is named %v, and the files on disk %v", built, before[2])
	}
	if kit := "kit-" + Digest(before[0], os.DirFS(dir+"/guest"), "kit"); kit != before[1] {
		t.Errorf("the kit is named %s, and its files %s", before[1], kit)
	}
	changed := func(after [3]string) [3]bool {
		return [3]bool{before[0] != after[0], before[1] != after[1], before[2] != after[2]}
	}
	all, handshake := [3]bool{true, true, true}, [3]bool{2: true}
	if changed(namesIn(dir, libraries+"1")) != all {
		t.Error("a library's version changes too little")
	}
	for file, want := range map[string][3]bool{
		"guest/package-lock.json": all, "guest/core/new.ts": all, "internal/worker/compile/bundle/bundle.go": all,
		"engine/tune.go": all, "engine/internal/wasm/wasmtune/fold.go": all, "internal/worker/bake/bake.go": all, "internal/worker/smoke/loop/loop.go": all,
		"internal/wire/boot.go": handshake, "ipc/link.go": handshake,
		"engine/snapshot_test.go": {}, "ipc/wire_test.go": {}, "internal/worker/worker.go": {},
	} {
		if err := os.WriteFile(filepath.Join(dir, file), []byte("edited"), 0o644); err != nil {
			t.Fatal(err)
		}
		after := namesIn(dir, libraries)
		if got := changed(after); got != want {
			t.Errorf("%s changes the core key, the kit key and the handshake: %v, want %v", file, got, want)
		}
		before = after
	}
}

func TestLibrariesAreThoseOfGoMod(t *testing.T) {
	mod, err := os.ReadFile(root + "/go.mod")
	for library := range strings.SplitSeq(libraries, "\n") {
		if !strings.Contains(string(mod), "\t"+library+"\n") {
			t.Errorf("go.mod doesn't require %s; copy its version to the constant libraries (%v)", library, err)
		}
	}
}

func TestMakersAreAllThatBakeImports(t *testing.T) {
	deps, err := exec.Command("go", "list", "-deps", root+"/internal/worker/bake").Output()
	if err != nil {
		t.Fatal(err)
	}
	for dep := range strings.FieldsSeq(string(deps)) {
		_, name, ours := strings.Cut(dep, "cellblock/internal/worker/")
		if ours && !slices.ContainsFunc(makers, func(maker string) bool { return strings.HasPrefix("worker/"+name+"/", maker+"/") }) {
			t.Errorf("assets are made with worker/%s, which is not among the makers", name)
		}
	}
}
