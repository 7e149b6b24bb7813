package engine

// modules is how the realm finds ES modules. Without it, every import fails.
type modules struct {
	resolve func(importer, specifier string) (name string, err error)
	load    func(name string) (source string, err error)
}

// SetModules lets the realm import. resolve names the module that a specifier
// means, and load gives its source, once for each name. An error from either is
// thrown in the guest.
func (i *Instance) SetModules(resolve func(importer, specifier string) (string, error), load func(name string) (string, error)) {
	i.modules = modules{resolve: resolve, load: load}
	i.call("qjs_set_module_loader", 1)
}

func (i *Instance) onResolve(stack []uint64) {
	stack[0] = i.textOrThrow(i.modules.resolve(i.cString(stack[0]), i.cString(stack[1])))
}

func (i *Instance) onLoad(stack []uint64) {
	source, err := i.modules.load(i.cString(stack[0]))
	i.put32(stack[1], uint64(len(source)))
	stack[0] = i.textOrThrow(source, err)
}

// textOrThrow gives the engine a block to own, or 0 with an exception pending.
func (i *Instance) textOrThrow(text string, err error) uint64 {
	if err != nil {
		if thrown := Value(i.call("JS_NewError", i.at.Realm)); thrown != exception {
			i.setProperty(thrown, "message", i.newString(err.Error()))
			i.call("JS_Throw", i.at.Realm, uint64(thrown))
		}
		return 0
	}
	addr := copyIn(i, text)
	if addr == 0 {
		i.call("JS_ThrowOutOfMemory", i.at.Realm)
	}
	return addr
}

// Import is import(name), from a module whose own name is empty. It gives a
// promise of the namespace, and runs what it can without a job.
func (i *Instance) Import(name string) (Value, error) {
	return i.hold(uint64(withText(i, name, func(addr uint64) uint64 {
		return i.call("JS_LoadModule", i.at.Realm, addr+uint64(len(name)), addr) // the closing NUL is the empty name
	})))
}
