// Command program uses Cellblock from another module.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/cellblock-run/cellblock"
	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/flow"
)

func main() {
	ctx := context.Background()
	sup, err := cellblock.Open(ctx, cellblock.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer sup.Close()
	double := flow.Func("Doubles a number.", func(_ context.Context, n int) (int, error) { return 2 * n, nil })
	run, err := sup.Start(ctx, cellblock.RunOptions{Flows: cell.Catalog{"double": double}})
	if err != nil {
		log.Fatal(err)
	}
	defer run.Close()
	frame, err := run.Eval(ctx, cell.Cell{Source: `ctx.done({ doubled: await ctx.call("double", 21) })`})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(frame.Outcome.Type, string(frame.Outcome.Value))
}
