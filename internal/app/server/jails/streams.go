package jails

import (
	"context"
	"io"
	"slices"

	"github.com/cellblock-run/cellblock/internal/app/server/refusal"
	"github.com/cellblock-run/cellblock/internal/host/run/journal"
)

const (
	defaultKeepBytes, minKeepBytes, maxKeepBytes = 1 << 20, 64 << 10, 1 << 40
	// pieceBytes is well under minKeepBytes, so a writer that waits for room gets it.
	pieceBytes = 32 << 10
	// pipeBytes is more than a dead program's two pipes can still hold.
	pipeBytes = 4 << 20
)

// Output is a part of a process's output.
type Output struct {
	Chunks []Chunk `json:"chunks"`
	// Next is the offset to ask for next.
	Next int64 `json:"next"`
	// Dropped is the bytes from the offset that was asked for on that are no longer kept.
	Dropped int64 `json:"dropped,omitzero"`
	// Process is set when it has ended, and no output follows.
	Process *ProcessView `json:"process,omitzero"`
}

// writer is a process's stdout or stderr.
type writer struct {
	*Process
	stream Stream
}

func (w writer) Write(data []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for piece := range slices.Chunk(data, pieceBytes) {
		for w.lossless && w.output.weight(w.taken)+int64(len(piece))+spanBytes > w.keep {
			w.changed.Wait()
		}
		w.output.add(w.stream, piece, w.keep)
		w.changed.Broadcast()
	}
	return len(data), nil
}

// unblock comes with a kill, whose end waits for the last output. That is kept too.
func (p *Process) unblock() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.lossless {
		p.lossless, p.keep = false, p.keep+pipeBytes
		p.changed.Broadcast()
	}
}

// AwaitOutput returns when there is output from offset on, or the process or ctx has ended.
// It takes all before offset as read.
func (p *Process) AwaitOutput(ctx context.Context, offset int64) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if offset > p.output.end() {
		return refusal.New(refusal.InvalidRequest, "The offset %d is past the %d bytes that the process has written.", offset, p.output.end())
	}
	p.taken = max(p.taken, offset)
	p.changed.Broadcast()
	p.await(ctx, func() bool { return p.output.end() > offset })
	return nil
}

// Unread is the most bytes of output that Output would give now.
func (p *Process) Unread(offset int64) int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return min(p.output.weight(offset), maxPageBytes)
}

// Output does not wait. AwaitOutput has checked the offset.
func (p *Process) Output(offset int64) (out Output) {
	p.mu.Lock()
	defer p.mu.Unlock()
	out.Chunks, out.Next = p.output.page(offset)
	out.Dropped = max(0, p.output.start-offset)
	if p.result != nil && out.Next == p.output.end() {
		out.Process = new(p.view())
	}
	return out
}

// reader is a process's stdin.
type reader struct{ *Process }

func (r reader) Read(into []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for len(r.input) == 0 && r.stdinOpen {
		r.changed.Wait()
	}
	if len(r.input) == 0 {
		return 0, io.EOF
	}
	n := copy(into, r.input)
	if r.input = r.input[n:]; len(r.input) == 0 {
		r.dropInput()
	}
	return n, nil
}

func (p *Process) dropInput() {
	p.jail.account.add(-p.inputBytes)
	p.input, p.inputBytes = nil, 0
	p.changed.Broadcast()
}

// WriteStdin takes all of data or none. It waits until the data before has gone into the pipe.
func (p *Process) WriteStdin(ctx context.Context, request journal.Request, data []byte, last bool) (repeat bool, err error) {
	_, repeat, err = p.jail.acts.once(ctx, request, func() (string, error) {
		p.mu.Lock()
		defer p.mu.Unlock()
		if len(data) > 0 {
			p.await(ctx, func() bool { return len(p.input) == 0 || !p.stdinOpen })
			switch {
			case p.result != nil:
				return "", refusal.New(refusal.Conflict, "The process has ended.")
			case !p.stdinOpen:
				return "", refusal.New(refusal.Conflict, `The process's stdin is closed. One that starts with "openStdin" can be written to.`)
			case ctx.Err() != nil:
				return "", ctx.Err()
			}
			if err := p.jail.account.take(int64(len(data))); err != nil {
				return "", err
			}
			p.input, p.inputBytes = data, int64(len(data))
		}
		p.stdinOpen = p.stdinOpen && !last
		p.changed.Broadcast()
		return "", nil
	})
	return repeat, err
}
