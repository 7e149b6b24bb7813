// Command supervisor runs untrusted JavaScript in confined workers.
package main

import (
	"os"

	"github.com/cellblock-run/cellblock/internal/app/ahead"
	_ "github.com/cellblock-run/cellblock/internal/app/ahead/jailahead"
	"github.com/cellblock-run/cellblock/internal/app/cli"
	_ "github.com/cellblock-run/cellblock/internal/shared/hugeheap"
)

func main() {
	os.Exit(cli.Main(cli.HideURLs(os.Args[1:]), ahead.Worker))
}
