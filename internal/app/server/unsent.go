package server

import (
	"context"
	"net/http"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/app/server/refusal"
	"github.com/cellblock-run/cellblock/internal/app/server/runs"
)

// An answer this small is not counted. The number of connections bounds their sum.
const smallAnswerBytes = 64 << 10

var errUnsent = refusal.New(refusal.TooManyRequests, "This tenant's clients have too many large answers still to read (maxUnsentBytes).")

// awaitRoom returns when an answer of that size may be built.
func (x *exchange) awaitRoom(bytes int64) error {
	if bytes <= smallAnswerBytes {
		return nil
	}
	ctx, cancel := x.patience()
	defer cancel()
	if x.unsent.Cover(ctx, bytes) != nil {
		return x.gaveUp()
	}
	return nil
}

// patience bounds a GET's wait. Any other request has had its effect by now, and
// a refusal would lose its answer.
func (x *exchange) patience() (context.Context, context.CancelFunc) {
	if x.request.Method == http.MethodPost || x.status != 0 {
		return x.context(), func() {}
	}
	return context.WithTimeout(x.context(), x.settings.admission.MaxWait)
}

func (x *exchange) gaveUp() error {
	if err := x.context().Err(); err != nil {
		return err
	}
	return errUnsent
}

// charge counts a write for which no room was awaited, such as an MCP result or
// a verdict. It is in memory already, so it holds back the tenant's next bodies.
func (x *exchange) charge(bytes int64) (release func()) {
	if x.tenant == nil || bytes <= smallAnswerBytes || bytes <= x.unsent.Bytes() {
		return func() {}
	}
	x.tenant.Bodies.Charge(bytes)
	return func() { x.tenant.Bodies.Give(bytes) }
}

// fixedBytes is more than the keys and numbers of any one object that is weighed here.
const fixedBytes = 512

// textBytes is the most that the texts take as JSON strings.
func textBytes(texts ...string) (bytes int64) {
	for _, text := range texts {
		bytes += int64(len(text))
		for i := range len(text) {
			switch c := text[i]; {
			case c == '"', c == '\\', c == '\n':
				bytes++
			case c < ' ':
				bytes += int64(len(`\u0000`)) - 1
			}
		}
	}
	return bytes
}

func callBytes(call cell.Call) int64 {
	return fixedBytes + int64(len(call.Input)) + textBytes(call.Flow, call.At)
}

func thrownBytes(o cell.Outcome) int64 {
	bytes := int64(len(o.Fields))
	for _, cause := range o.Cause {
		bytes += int64(len(`{"name":"","message":""},`)) + textBytes(cause.Name, cause.Message)
	}
	return bytes
}

// traceBytes is more than the keys and numbers of one call's trace.
const traceBytes = 192

func noteBytes(warnings []string, trace []cell.CallTrace) int64 {
	bytes := int64(len(`"",`)*len(warnings)) + textBytes(warnings...)
	for _, call := range trace {
		bytes += traceBytes + textBytes(call.Flow, call.Status)
	}
	return bytes
}

func listBytes(files []cell.File) (bytes int64) {
	for _, file := range files {
		bytes += int64(len(`{"path":"","bytes":17179869184},`)) + textBytes(file.Path)
	}
	return bytes
}

func outcomeBytes(o cell.Outcome) int64 {
	bytes := fixedBytes*int64(1+len(o.Sent)) + int64(len(o.Value)) + textBytes(o.Last, o.Justification, o.Name, o.Message, o.Stack) + thrownBytes(o)
	if o.Call != nil {
		bytes += callBytes(*o.Call)
	}
	return bytes
}

func frameBytes(frame cell.Frame) int64 {
	bytes := fixedBytes + outcomeBytes(frame.Outcome) + textBytes(frame.Prints) + noteBytes(frame.Warnings, frame.Trace)
	bytes += listBytes(frame.Files)
	for _, b := range frame.Bindings {
		bytes += int64(len(`{"name":"","type":"","size":""},`)) + textBytes(b.Name, b.Type, b.Size)
	}
	return bytes
}

func viewBytes(view runs.View) int64 {
	bytes := int64(fixedBytes + len(view.Metadata.String()))
	if view.Frame != nil {
		bytes += frameBytes(*view.Frame)
	}
	for _, call := range view.Calls {
		bytes += callBytes(call)
	}
	return bytes
}

func recordBytes(frame cell.FrameRecord) int64 {
	bytes := 2*fixedBytes + int64(len(frame.Flows)+len(frame.Input)) + textBytes(frame.Name, frame.Source, frame.Prints) + noteBytes(frame.Warnings, frame.Trace)
	bytes += listBytes(frame.Files)
	if frame.Outcome != nil {
		bytes += outcomeBytes(*frame.Outcome)
	}
	for _, call := range frame.Calls {
		bytes += callBytes(call.Call) + int64(len(call.Result))
	}
	return bytes
}
