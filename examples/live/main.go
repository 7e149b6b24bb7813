// Command live embeds an untrusted component in a page of its own, and answers
// the events that it emits with new props. Run it from the project's root:
//
//	make build && PATH=$PWD/bin:$PATH go run ./examples/live
package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"log"
	"net"
	"net/http"

	"github.com/cellblock-run/cellblock"
	"github.com/cellblock-run/cellblock/live"
)

//go:embed dashboard.tsx
var source string

func main() {
	log.Fatal(serve(context.Background()))
}

func serve(ctx context.Context) error {
	sup, err := cellblock.Open(ctx, cellblock.Options{})
	if err != nil {
		return err
	}
	defer sup.Close()

	component, err := live.NewHandler(ctx, sup, live.HandlerOptions{Component: live.Options{
		Name:   "dashboard.tsx",
		Source: source,
		OnEmit: func(c *live.Component, event live.Emitted) {
			var chosen struct{ Days int }
			if event.Name != "range" || json.Unmarshal(event.Data, &chosen) != nil {
				return
			}
			if err := c.SetProps(ctx, map[string]any{"title": fmt.Sprintf("Orders in %d days", chosen.Days)}); err != nil {
				log.Print(err)
			}
		},
	}})
	if err != nil {
		return err
	}
	defer component.Close()

	mux := http.NewServeMux()
	mux.Handle("/component", component)
	// Whoever gets this page gets the token, so a real host puts it behind its own sign-in.
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<h1>The host's page</h1><iframe src="/component?token=%s" width="800" height="480"></iframe>`, component.Token())
	})
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Printf("http://%s/\n", listener.Addr())
	return http.Serve(listener, mux)
}
