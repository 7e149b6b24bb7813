package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"runtime"
	"time"

	"github.com/cellblock-run/cellblock/internal/doctor"
	"github.com/cellblock-run/cellblock/internal/launch"
	"github.com/cellblock-run/cellblock/ipc"
)

// supervise plays a supervisor that a test can kill, suspend, or start on a host
// of its making.
func supervise(role string, args []string) {
	without(os.Getenv("STANDIN_WITHOUT"))
	ctx := context.Background()
	config := launch.Config{Worker: os.Args[0], Version: version, Stderr: os.Stderr}
	if role == "doctor" {
		config.Require = args
		report, err := doctor.Examine(ctx, config)
		check(err)
		check(json.NewEncoder(os.Stdout).Encode(report))
		return
	}
	if role == "require" {
		config.Require = args
	}
	launcher, err := launch.New(config)
	check(err)
	defer launcher.Close()
	// The calling thread ends with this goroutine. The worker must not.
	spawned := make(chan *launch.Worker)
	go func() {
		runtime.LockOSThread()
		w, err := launcher.Spawn(ctx, launch.Image{})
		check(err)
		spawned <- w
	}()
	w := <-spawned
	terms := launch.Terms{Silence: 200 * time.Millisecond}
	if role == "freeze" {
		terms.Silence = time.Hour
	}
	check(w.Assign(ctx, terms))
	fmt.Println(w.Pid())
	if role == "require" {
		return
	}
	_, err = w.Exchange(ctx, ipc.Message{Kind: role, Body: []byte(args[0])}, launch.Budget{Compute: time.Minute, Accept: []string{ok.Kind}})
	check(err)
	fmt.Println("answered")
}
