package bake

import (
	"os"
	"path/filepath"

	"github.com/cellblock-run/cellblock/engine"
	"github.com/cellblock-run/cellblock/internal/assets"
)

func installEngine(src, out string) error {
	wasm, err := os.ReadFile(filepath.Join(src, "node_modules", "quickjs-wasi", "quickjs.wasm"))
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(out, assets.EngineFile), wasm, 0o600)
}

// Compile writes this machine's native code into the core set's directory.
func Compile(core string) error {
	e, err := LoadEngine(core)
	if err == nil {
		e.Close()
	}
	return err
}

// LoadEngine loads the engine from the core set's directory.
func LoadEngine(core string) (*engine.Engine, error) {
	wasm, err := os.ReadFile(filepath.Join(core, assets.EngineFile))
	if err != nil {
		return nil, err
	}
	return engine.Load(wasm, filepath.Join(core, assets.NativeDir))
}
