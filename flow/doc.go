// Package flow has ready-made flows: the host tools that a cell calls with
// ctx.call.
//
//	double := flow.Func("Doubles a number.", func(_ context.Context, n int) (int, error) {
//		return 2 * n, nil
//	})
//	catalog := cell.Catalog{"double": double}
//
// [Func] wraps a Go function, [Command] a program, [MCP] a server's tools, [OpenAPI]
// an HTTP API and [Fetch] requests to an allowlist. Each gives plain [cell.Flow]s, whose
// fields, such as Concurrent or Approval, the caller may then set.
// [Declarations] describes a catalog to a model.
//
// Flows run on the supervisor's side, with the host's rights unless they have a
// Jail. Their input is written by the cell: treat it as untrusted. The run
// checks it against the flow's schema, and applies the time and size limits.
package flow
