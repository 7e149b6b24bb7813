// The runtime would otherwise keep cgroup files open and read them, and name its
// mappings with prctl. The seccomp filter allows neither.
//go:debug containermaxprocs=0
//go:debug updatemaxprocs=0
//go:debug decoratemappings=0

// Command cellworker hosts one run's JavaScript. Only a supervisor starts it.
package main

import (
	"os"

	"github.com/cellblock-run/cellblock/internal/worker"
)

func main() {
	os.Exit(worker.Main(os.Args[1:]))
}
