package seccomp_test

import (
	"fmt"
	"log"
	"os"

	"github.com/cellblock-run/cellblock/seccomp"
)

func Example() {
	if err := seccomp.Install(); err != nil {
		log.Fatal(err)
	}
	fmt.Println("stdout was already open, so this is allowed")
	_, _ = os.Open("/etc/hostname") // the process dies here, by SIGSYS
}
