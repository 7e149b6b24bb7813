package jail_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/cellblock-run/cellblock/jail"
)

func ExampleRun() {
	result, err := jail.Run(context.Background(), jail.Policy{},
		jail.Command{Argv: []string{"sort"}, Stdin: strings.NewReader("b\na\n"), Stdout: os.Stdout})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Outcome.Type, result.Outcome.Code)
	// Output:
	// a
	// b
	// exited 0
}

func ExampleOpen() {
	ctx := context.Background()
	j, err := jail.Open(ctx, jail.Policy{Limits: jail.Limits{MemoryBytes: 64 << 20}})
	if err != nil {
		log.Fatal(err)
	}
	defer j.Close()
	if err := j.WriteFile(ctx, "job", strings.NewReader("#!/bin/sh\necho done >answer"), 0o755); err != nil {
		log.Fatal(err)
	}
	p, err := j.Start(ctx, jail.Command{Argv: []string{"./job"}})
	if err != nil {
		log.Fatal(err)
	}
	if _, err := p.Wait(ctx); err != nil {
		log.Fatal(err)
	}
	answer, _, err := j.ReadFile(ctx, "answer", 1<<10)
	fmt.Printf("%q %v\n", answer, err)
	// Output: "done\n" <nil>
}
