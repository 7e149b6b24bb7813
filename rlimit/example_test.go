package rlimit_test

import (
	"log"
	"os"
	"time"

	"github.com/cellblock-run/cellblock/rlimit"
)

func Example() {
	limits := append(rlimit.Worker(), rlimit.Data(1<<30), rlimit.CPU(time.Minute))
	if err := limits.Apply(); err != nil {
		log.Fatal(err)
	}
	// A supervisor does this part, with its worker's pid.
	if err := limits.Check(os.Getpid()); err != nil {
		log.Fatal(err)
	}
}
