package engine

// CompileUntuned compiles wasm as its makers built it.
func CompileUntuned(wasm []byte) (*Engine, error) { return compile(wasm, "") }
