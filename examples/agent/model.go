package main

import (
	"context"
	"embed"
	"fmt"
)

//go:embed replies
var replies embed.FS

// cannedModel gives the files in replies/ in turn, whatever it is told. A real
// one would add the message to its conversation and call a model's API.
func cannedModel() model {
	turn := 0
	return func(context.Context, string) (string, error) {
		turn++
		reply, err := replies.ReadFile(fmt.Sprintf("replies/%d.md", turn))
		return string(reply), err
	}
}
