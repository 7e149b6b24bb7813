package modules

import (
	"cmp"
	"slices"

	"github.com/cellblock-run/cellblock/internal/worker/compile/resolve"
	"github.com/cellblock-run/cellblock/internal/worker/gc"
	"github.com/cellblock-run/cellblock/internal/worker/link"
)

// host answers the guest code. A module can import the runtime too, so no path is taken on trust.
func (l *Loader) host(op string, args []string) string {
	gc.Collect()
	switch op {
	case "print":
		return l.print(args[0], args[1])
	case "skip":
		l.channel.Skip()
	case "require":
		return l.graph.Require(args[0], args[1])
	case "enter":
		if m := l.graph.Module(args[0]); m != nil && !l.entered[m] && !resolve.InPackage(m.Path) {
			l.entered[m] = true
			l.unfinished = append(l.unfinished, m)
			l.begun = append(l.begun, m)
			l.noteRunning()
		}
	case "leave":
		if i := slices.Index(l.unfinished, l.graph.Module(args[0])); i >= 0 {
			left := l.unfinished[i]
			l.unfinished = slices.Delete(l.unfinished, i, i+1)
			l.begun = slices.DeleteFunc(l.begun, func(m *link.Module) bool { return m == left })
			l.noteRunning()
		}
	}
	return ""
}

// running is the user's module that this step last began and has not finished, or else the entry.
func (l *Loader) running() *link.Module {
	if n := len(l.begun); n > 0 {
		return l.begun[n-1]
	}
	return cmp.Or(l.graph.Entry, &link.Module{})
}

func (l *Loader) noteRunning() { l.channel.Running(l.running().Path) }

// print names the module that made the statement.
func (l *Loader) print(text, fullSize string) string {
	path := l.running().Path
	stack, _ := l.inst.Call("stack") // it fails only if the step is cut
	if frames := l.graph.Frames(stack); len(frames) > 0 {
		path = frames[0].Path
	}
	return l.channel.Print(path, text, fullSize, l.opened.PrintBytes)
}
