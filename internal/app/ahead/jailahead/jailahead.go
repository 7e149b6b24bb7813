// Package jailahead does for exec's jail what package ahead does for a worker. It stands
// apart because its imports are ready later, and a worker must not wait for them.
package jailahead

import (
	"os"

	"github.com/cellblock-run/cellblock/internal/host/jail/setup"
)

func init() {
	if len(os.Args) > 1 && os.Args[1] == "exec" {
		setup.StartAhead()
	}
}
