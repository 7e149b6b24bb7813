// Package ahead starts the command's first worker while the supervisor's own packages
// are still being initialised. Go initialises a package once its imports are done, so this
// one must import nothing that links go-plugin. Only the supervisor program imports it.
package ahead

import (
	"os"
	"path"
	"slices"
	"strings"

	"github.com/cellblock-run/cellblock/internal/host/jail/spawn"
)

// Worker is nil unless the command will want the cellworker that is beside this program.
var Worker = start(os.Args[1:])

func start(args []string) *spawn.Ahead {
	namesWorker := func(arg string) bool { return strings.HasPrefix(arg, "--worker") }
	if len(args) == 0 || !slices.Contains([]string{"run", "eval", "resume", "smoke"}, args[0]) || slices.ContainsFunc(args, namesWorker) {
		return nil
	}
	self, err := os.Executable()
	if err != nil {
		return nil
	}
	return spawn.StartAhead(path.Join(path.Dir(self), "cellworker"))
}
