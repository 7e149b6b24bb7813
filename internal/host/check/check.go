// Package check reads what a worker says, and believes none of it. With its
// subfolders it is all the supervisor's code that does so once a worker has a job.
// This package is the part that every job shares.
package check

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/jail"
	"github.com/cellblock-run/cellblock/internal/host/workers"
	"github.com/cellblock-run/cellblock/internal/wire"
	"github.com/cellblock-run/cellblock/ipc"
	"github.com/cellblock-run/cellblock/watchdog"
)

// Worker is a *jail.Worker. No JavaScript can make a real one lie, so the tests
// of these checks bring their own.
type Worker interface {
	Exchange(context.Context, ipc.Message, jail.Budget) (ipc.Message, error)
	Kill(reason cell.Reason, message string) *jail.Death
	Fit() bool
	CPUTime() time.Duration
	Close() cell.ProcessUsage
	Done() <-chan struct{}
	Death() *jail.Death
}

// Conn is the supervisor's end of the wire. Set its functions before the first
// request. All but those that answer questions are called on another goroutine, while Ask waits.
type Conn struct {
	Worker
	// Files answers a question about a path. With none, or an error, the worker is killed.
	Files func(kind, path string) (wire.Entry, string, error)
	// Flows answers a question about the catalog. Ask returns its error.
	Flows func(wire.FlowsQuestion) ([]byte, error)
	// Tree does an operation on the run's files. Ask returns its error.
	Tree func(wire.TreeOp, []byte) (wire.TreeResult, []byte, error)
	// Library is told of a package that the realm is about to use. Ask returns its error.
	Library func(name string) error
	// Offer puts something to a live component's user. The wait that it reports is added to the budget.
	Offer func(wire.Offer) (answer wire.Answer, waited time.Duration)
	// Measure puts a question to a live component's page, and waits as Offer does.
	Measure func(wire.Measure) (answer json.RawMessage, waited time.Duration)
	// OnPrint gets the text that was kept of a statement of that size.
	OnPrint   func(path, text string, size int64)
	OnSkipped func(count int64)
	OnCompile func()

	mu        sync.Mutex
	busy      string
	compiling bool
}

// Start gets a worker for job. Cancelling ctx kills it.
func Start(ctx context.Context, from *workers.Provider, job workers.Job, limits jail.Limits) (*Conn, error) {
	c := new(Conn)
	limits.OnNote = c.Note
	w, err := from.Start(ctx, job, limits)
	if err != nil {
		return nil, err
	}
	c.Worker = w
	return c, nil
}

// ErrLate means that a worker was still asking questions when its time ran out.
var ErrLate = errors.New("the worker ran out of time")

// Ask makes a request in the phase that wire gives it, and answers questions until
// the answer comes. Any error but ErrLate or that of Flows, Library or Tree is a *jail.Death.
func (c *Conn) Ask(ctx context.Context, request ipc.Message, budget jail.Budget) (ipc.Message, error) {
	phase, deadline := wire.PhaseOf(request.Kind), time.Now().Add(budget.Compute)
	budget.Accept, budget.MaxBlob = phase.Answers, phase.MaxBlob
	c.setBusy("", false)
	for {
		answer, err := c.Exchange(ctx, request, budget)
		if err != nil {
			return answer, err
		}
		switch answer.Kind {
		case wire.KindLook, wire.KindRead, wire.KindList:
			request, err = c.tellOfFile(answer)
		case wire.KindFlows:
			request, err = c.tellOfFlows(answer)
		case wire.KindLibrary:
			request, err = ipc.Message{Kind: wire.KindEntry}, c.Library(string(answer.Blob))
		case wire.KindTree:
			request, err = c.tellOfTree(answer)
		case wire.KindOffer:
			var waited time.Duration
			request, waited, err = c.tellOfOffer(answer)
			deadline = deadline.Add(waited)
		case wire.KindMeasure:
			var waited time.Duration
			request, waited, err = c.tellOfLayout(answer)
			deadline = deadline.Add(waited)
		default:
			return answer, nil
		}
		if err != nil {
			return ipc.Message{}, err
		}
		// A worker that only keeps asking would never meet the watchdog.
		left := time.Until(deadline)
		if left < -watchdog.Grace {
			return ipc.Message{}, ErrLate
		}
		budget.Compute = max(left, time.Millisecond)
	}
}

func (c *Conn) tellOfFile(question ipc.Message) (ipc.Message, error) {
	if c.Files == nil {
		return ipc.Message{}, c.Lied(errors.New("it asked about a file, and has none"))
	}
	entry, text, err := c.Files(question.Kind, string(question.Blob))
	if err != nil {
		return ipc.Message{}, c.Lied(err)
	}
	return wire.Message(wire.KindEntry, entry, []byte(text)), nil
}

func (c *Conn) tellOfFlows(question ipc.Message) (ipc.Message, error) {
	var asked wire.FlowsQuestion
	if err := Decode(question.Kind, question.Body, &asked); err != nil {
		return ipc.Message{}, c.Lied(err)
	}
	part, err := c.Flows(asked)
	return ipc.Message{Kind: wire.KindEntry, Blob: part}, err
}

func (c *Conn) tellOfTree(question ipc.Message) (ipc.Message, error) {
	var op wire.TreeOp
	if err := Decode(question.Kind, question.Body, &op); err != nil {
		return ipc.Message{}, c.Lied(err)
	} else if c.Tree == nil {
		return ipc.Message{}, c.Lied(errors.New("it asked about the run's files, and has none"))
	}
	result, read, err := c.Tree(op, question.Blob)
	return wire.Message(wire.KindEntry, result, read), err
}

func (c *Conn) tellOfOffer(question ipc.Message) (ipc.Message, time.Duration, error) {
	var offer wire.Offer
	if err := Decode(question.Kind, question.Body, &offer); err != nil {
		return ipc.Message{}, 0, c.Lied(err)
	}
	answer, waited := c.Offer(offer)
	return wire.Message(wire.KindAnswer, answer, nil), waited, nil
}

func (c *Conn) tellOfLayout(question ipc.Message) (ipc.Message, time.Duration, error) {
	var m wire.Measure
	if err := Decode(question.Kind, question.Blob, &m); err != nil {
		return ipc.Message{}, 0, c.Lied(err)
	}
	answer, waited := c.Measure(m)
	if answer == nil {
		answer = []byte("null")
	}
	return ipc.Message{Kind: wire.KindMeasured, Blob: answer}, waited, nil
}

// Decode reads JSON from an answer of that kind. The error is one for Lied.
func Decode(kind string, data []byte, into any) error {
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("its %s message has an unknown shape (%.200s)", kind, err.Error())
	}
	return nil
}

// Lied kills a worker whose answer failed a check.
func (c *Conn) Lied(how error) *jail.Death {
	return c.Kill(cell.KilledProtocol, fmt.Sprintf("The worker broke the protocol: %.300s.", how.Error()))
}

// Note takes one note. One that makes no sense is dropped.
func (c *Conn) Note(kind byte, data []byte) {
	number, width := binary.Uvarint(data)
	switch counted := width > 0 && number <= math.MaxInt64; {
	case kind == wire.NotePrint && counted && c.OnPrint != nil:
		path, text, _ := bytes.Cut(data[width:], []byte{0})
		c.OnPrint(string(path), string(text), int64(number))
	case kind == wire.NoteSkipped && counted && c.OnSkipped != nil:
		c.OnSkipped(int64(number))
	case kind == wire.NoteRunning:
		c.setBusy(string(data), false)
	case kind == wire.NoteCompiling:
		if c.setBusy(string(data), true); c.OnCompile != nil {
			c.OnCompile()
		}
	}
}

func (c *Conn) setBusy(path string, compiling bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.busy, c.compiling = path, compiling
}

// Busy is what the worker last said that it was doing for the present request.
func (c *Conn) Busy() (path string, compiling bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.busy, c.compiling
}

// Uncompilable reports whether a death is the source's fault: the compiler was
// at work, and ran out of memory or stack. A signal from outside is nobody's fault.
func (c *Conn) Uncompilable(death *jail.Death) bool {
	_, compiling := c.Busy()
	return compiling && (death.Reason == cell.KilledMemory || death.Reason == cell.KilledCrash && death.Exit.Signal == "")
}
