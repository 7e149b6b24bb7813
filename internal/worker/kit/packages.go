package kit

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/cellblock-run/cellblock/engine"
	"github.com/cellblock-run/cellblock/internal/wire"
	"github.com/cellblock-run/cellblock/internal/worker/compile/resolve"
	"github.com/cellblock-run/cellblock/internal/worker/images"
	"github.com/cellblock-run/cellblock/internal/worker/link"
	"github.com/cellblock-run/cellblock/ipc"
)

// packages is one build of a user's packages for cells.
type packages struct {
	inst    *engine.Instance
	sums    sums
	loaders map[string]*link.Linker // by build
	// requires lists the files that each has asked for. A library is listed under its name.
	requires map[string][]string
	report   wire.PackagesReport
}

// sums hashes each file that is read.
type sums struct {
	link.FS
	of map[string]string
}

func (s sums) Read(name string) (wire.Entry, string) {
	entry, text := s.FS.Read(name)
	s.of[name] = fmt.Sprintf("%x", sha256.Sum256([]byte(text)))
	return entry, text
}

// BuildPackages loads a folder's dependencies into the image of the libraries, in place of any of the same name.
func BuildPackages(request *images.Request) (ipc.Message, error) {
	p := &packages{
		inst: request.Inst, sums: sums{request.Channel, map[string]string{}}, requires: map[string][]string{},
		report: wire.PackagesReport{Versions: map[string]string{}, Broken: map[string]string{}},
	}
	p.loaders = map[string]*link.Linker{"node": link.ForNode(p.sums), "browser": link.ForBrowser(p.sums)}
	plan, err := p.plan()
	if err != nil {
		return request.Failed("reading the folder", err), nil
	}
	request.Begin()
	_, err = p.inst.Call("beginLibraries")
	for _, library := range slices.Sorted(maps.Keys(plan)) {
		if err = cmp.Or(err, p.add(library, plan[library])); err != nil {
			return request.Failed("loading "+library, err), nil
		}
	}
	_, ended := p.inst.Call("endLibraries")
	if err = cmp.Or(err, ended, p.inst.Freeze()); err != nil {
		return request.Failed("installing the packages", err), nil
	}
	return request.Send(p.report)
}

// plan lists the modules of each dependency: itself, what it exports by name, and what package.json includes.
func (p *packages) plan() (map[string][]string, error) {
	l := p.loaders["node"]
	m, err := l.Manifest(".")
	if err != nil {
		return nil, err
	}
	plan := map[string][]string{}
	for name := range m.Dependencies {
		if strings.HasPrefix(name, "@types/") {
			continue
		}
		dir := path.Join("node_modules", name)
		if l.FS.Look(dir).Kind == wire.Missing {
			return nil, fmt.Errorf("%s is not in its node_modules: install its packages first", name)
		}
		own, _ := l.Manifest(dir) // loading reports one that is wrong
		plan[name], p.report.Versions[name] = []string{name}, own.Version
		var exports map[string]json.RawMessage
		_ = json.Unmarshal(own.Exports, &exports) // any other type has no subpaths
		for _, key := range slices.Sorted(maps.Keys(exports)) {
			if strings.HasPrefix(key, "./") && !strings.Contains(key, "*") && !strings.HasSuffix(key, "/") && key != "./package.json" && string(exports[key]) != "null" {
				plan[name] = append(plan[name], name+key[1:])
			}
		}
	}
	for _, specifier := range m.Cellblock.Include {
		name := resolve.PackageName(specifier)
		if plan[name] == nil {
			return nil, fmt.Errorf("package.json includes %s, but %s is not among its dependencies", specifier, name)
		}
		plan[name] = append(plan[name], specifier)
	}
	for _, loader := range p.loaders {
		loader.Excluded = m.Cellblock.Exclude
	}
	return plan, nil
}

func (p *packages) add(library string, specifiers []string) error {
	if _, err := p.inst.Call("withdraw", library); err != nil {
		return err
	}
	builds := []string{"node", "browser"}
	for _, specifier := range specifiers {
		var why string
		for n, build := range builds {
			failure, err := p.load(specifier, library, build)
			if err != nil {
				return err
			} else if failure == "" {
				// Its other modules must share this one's state, if they can.
				why, builds[0], builds[n] = "", build, builds[0]
				break
			}
			why = cmp.Or(why, failure)
		}
		if why == "" {
			p.report.Modules = append(p.report.Modules, specifier)
			continue
		}
		p.report.Broken[specifier] = why
		if _, err := p.inst.Call("provideBroken", specifier, library, why); err != nil {
			return err
		}
	}
	p.report.Versions[library] = fmt.Sprintf("%.64s+%s", cmp.Or(p.report.Versions[library], "0.0.0"), p.digest(library))
	return nil
}

// load answers why the module did not load, or nothing.
func (p *packages) load(specifier, library, build string) (why string, err error) {
	drew := false
	p.inst.Host = func(op string, args []string) string {
		drew = drew || op == "random"
		answer := p.loaders[build].Serve(op, args)
		if file, ok := strings.CutPrefix(answer, "+"); ok && op == "kitResolve" {
			importer := args[0]
			if importer == "package.json" {
				importer = library
			}
			p.requires[importer] = append(p.requires[importer], file)
		}
		return answer
	}
	why, err = p.inst.Call("loadPackage", specifier, library, build)
	runJobs(p.inst)
	if err == nil && drew {
		err = errors.New("it takes random bytes from crypto as it loads, and every run would share them; leave it out")
	}
	return why, err
}

// digest sums up the files that a library leads to, which can change while its version does not.
func (p *packages) digest(library string) string {
	var all []string
	seen := map[string]bool{}
	for queue := slices.Clone(p.requires[library]); len(queue) > 0; queue = queue[1:] {
		if file := queue[0]; !seen[file] {
			seen[file], all, queue = true, append(all, p.sums.of[file]), append(queue, p.requires[file]...)
		}
	}
	slices.Sort(all)
	return fmt.Sprintf("%.4x", sha256.Sum256([]byte(strings.Join(all, ""))))
}
