package flow_test

import (
	"context"
	"fmt"
	"log"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/flow"
)

func Example() {
	type query struct {
		City string `json:"city" jsonschema:"The city's English name."`
		Days int    `json:"days,omitempty"`
	}
	catalog := cell.Catalog{
		"forecast": flow.Func("Gives the weather.", func(_ context.Context, q query) (string, error) {
			return "Rain in " + q.City, nil
		}),
	}
	fmt.Print(flow.Declarations(catalog))
	// Output:
	// /** A failed call resolves to this. It does not throw. */
	// type Failure = { ok: false; error: { code: string; message: string; hint: string } };
	// /** at takes ctx.base or the result of ctx.checkpoint(). */
	// type CallOptions = { at?: { checkpoint: string } | Promise<{ checkpoint: string }> };
	//
	// interface Ctx {
	//   /** Gives the weather. */
	//   call(flow: "forecast", input: {
	//     /** The city's English name. */
	//     city: string;
	//     /** (integer) */
	//     days?: number;
	//   }, options?: CallOptions): Promise<any | Failure>;
	// }
	// declare const ctx: Ctx;
}

func ExampleCommand() {
	echo, err := flow.Command(flow.CommandOptions{Argv: []string{"cat"}})
	if err != nil {
		log.Fatal(err)
	}
	result, err := echo.Run(context.Background(), cell.Call{Input: []byte(`{"a":1}`)})
	fmt.Println(string(result), err)
	// Output: {"a":1} <nil>
}
