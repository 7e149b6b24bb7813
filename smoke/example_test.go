package smoke_test

import (
	"context"
	"fmt"
	"log"

	"github.com/cellblock-run/cellblock"
	"github.com/cellblock-run/cellblock/internal/testing/testrig"
	"github.com/cellblock-run/cellblock/smoke"
)

func ExampleCheck() {
	ctx := context.Background()
	sup, err := cellblock.Open(ctx, testrig.ExampleOptions()) // in a program: cellblock.Options{}
	if err != nil {
		log.Fatal(err)
	}
	defer sup.Close()

	verdict, err := smoke.Check(ctx, sup, smoke.Artifact{Name: "orders.tsx", Source: `
export default function Orders() {
  const { data } = useQuery(tools.shop.orders.queryOptions({}));
  return <p>{data.length} orders</p>;
}`}, smoke.Options{})
	if err != nil {
		panic(err)
	}
	fmt.Println(verdict.Status, "on line", verdict.Line)
	fmt.Println(verdict.Message)
	// Output:
	// failed on line 4
	// TypeError: cannot read property 'length' of undefined: data is undefined
}
