package ipc_test

import (
	"fmt"
	"log"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/cellblock-run/cellblock/ipc"
)

// Both ends are in one process here. A real worker inherits its two files.
func Example() {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		log.Fatal(err)
	}
	feedOut, feedIn, err := os.Pipe()
	if err != nil {
		log.Fatal(err)
	}

	go func() {
		channel := os.NewFile(uintptr(pair[1]), "channel")
		defer channel.Close()
		defer feedIn.Close()
		link := ipc.Serve(channel, feedIn, func(error) {})
		request, _ := link.Receive()
		_ = link.Note('p', []byte("working"))
		_ = link.Reply(ipc.Message{Kind: "greeting", Body: append([]byte("hello, "), request.Body...)})
	}()

	client := ipc.NewClient(os.NewFile(uintptr(pair[0]), "channel"), feedOut, func(_ byte, data []byte) {
		fmt.Printf("note: %s\n", data)
	})
	if err := client.Connect(); err != nil {
		log.Fatal(err)
	}
	answer, err := client.Exchange(ipc.Message{Kind: "greet", Body: []byte("world")},
		ipc.Allowance{Kinds: []string{"greeting"}, NoteBytes: 100})
	fmt.Printf("answer: %s, %v\n", answer.Body, err)
	client.Drain(time.Now().Add(2 * time.Second))
	// Output:
	// note: working
	// answer: hello, world, <nil>
}
