// Package launch is the part of the wire that starts a worker's process. It stands apart from
// package wire, which links go-plugin, so that it can be used before those initialisers have run.
package launch

import (
	"encoding/binary"
	"io"
	"strings"
)

// Environment is a worker's whole environment: settings for its runtime.
func Environment() []string {
	return []string{
		// Compiled wasm can't be preempted, so a collection that began by itself
		// would stop the heartbeat.
		"GOGC=off",
		// A start is one chain of steps, and costs less on one processor. confine.Enter adds the heartbeat's.
		"GOMAXPROCS=1",
		// Each of these makes system calls that the filter forbids.
		"GODEBUG=containermaxprocs=0,updatemaxprocs=0,decoratemappings=0",
		"MALLOC_ARENA_MAX=1",
	}
}

// Await is the only argument of a worker whose real ones come first on its channel.
const Await = "await"

// WriteArgs sends a worker its arguments, none of which may hold a NUL.
func WriteArgs(channel io.Writer, args []string) error {
	text := strings.Join(args, "\x00")
	_, err := channel.Write(append(binary.LittleEndian.AppendUint32(nil, uint32(len(text))), text...))
	return err
}

// ReadArgs takes what WriteArgs sent, and no byte more.
func ReadArgs(channel io.Reader) ([]string, error) {
	var size [4]byte
	if _, err := io.ReadFull(channel, size[:]); err != nil {
		return nil, err
	}
	text := make([]byte, binary.LittleEndian.Uint32(size[:]))
	_, err := io.ReadFull(channel, text)
	return strings.Split(string(text), "\x00"), err
}
