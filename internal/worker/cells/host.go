package cells

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/wire"
	"github.com/cellblock-run/cellblock/internal/worker/gc"
	"github.com/cellblock-run/cellblock/ipc"
)

// host answers the guest's ctx and console. Only our own guest code can reach it.
func (f *frame) host(op string, args []string) string {
	switch op {
	case "print":
		if f.exited {
			return ""
		}
		return f.channel.Print("", args[0], args[1], f.eval.PrintBytes)
	case "skip":
		f.channel.Skip()
	case "call":
		return f.call(args[0], args[1], args[2], args[3])
	case "checkpoint":
		return f.issue(wire.Call{Checkpoint: true}, "")
	case "input":
		return cmp.Or(f.Input, f.input) // edition 1 parses it for itself
	case "inputHasBytes":
		if f.inputHasBytes {
			return "yes"
		}
	case "exit":
		f.exit(number(args[0]))
	case "flows":
		return f.listing()
	case "hasFlow":
		if _, found := slices.BinarySearch(f.flowNames(), args[0]); found {
			return "yes"
		}
	case "flowAt":
		name, _ := f.flowAt(args[0])
		return name
	case "membersOf":
		return f.membersOf(args[0])
	case "search":
		return f.search(args[0])
	case "describe":
		return f.describe(args[0])
	case "library":
		if f.settings.TellLibraries {
			f.channel.Ask(ipc.Message{Kind: wire.KindLibrary, Blob: []byte(args[0])})
		}
	case "decided":
		if f.decided != nil {
			return "yes"
		}
	case "done":
		f.decided = cmp.Or(f.decided, &cell.Outcome{Type: cell.Complete, Value: json.RawMessage(args[0])})
	case "park":
		f.decided = cmp.Or(f.decided, parked(cell.Reason(f.fit(args[0])), f.fit(args[1])))
	case "justify":
		f.justification = f.fit(args[0])
	case "warn":
		f.warn(args[0])
	case "value":
		f.lastValue = json.RawMessage(args[0])
	case "random":
		return f.random(number(args[0]))
	case "elapsed":
		return strconv.FormatFloat(f.Clock.elapsedMs(), 'f', -1, 64)
	case "timeOrigin":
		return strconv.FormatInt(f.Clock.StartMicros/1000, 10)
	case "setTimer":
		if !f.timers.add(number(args[0]), f.Clock.Micros, int64(number(args[1])), args[2] == "weak") {
			return fmt.Sprintf("At most %d timers may be pending at once. Await some, or clear them, before setting more.", wire.MaxTimers)
		}
	case "weakenTimer":
		if at := f.timers.find(number(args[0])); at >= 0 {
			f.timers.pending[at].weak = args[1] == "weak"
		}
	case "clearTimer":
		f.timers.remove(number(args[0]))
	case "task":
		f.tasksMade++
		return strconv.Itoa(f.tasksMade)
	case "treeResult":
		return f.treeResult()
	case "nearbyFiles":
		return f.nearbyFiles(args[0])
	case "needRoom":
		f.needRoom(args[0], number(args[1]), number(args[2]))
	}
	return ""
}

// hostBytes answers the guest's work on bytes.
func (f *frame) hostBytes(op, detail string, data []byte) []byte {
	switch op {
	case "hash":
		return hashOf(detail, nil, data)
	case "hashMore":
		return hashMore(detail, data)
	case "hashEnd":
		return hashOf(detail, data, nil)
	case "crc32":
		return crcMore(detail, data)
	case "deflate", "inflate":
		// A codec's tables cost more time and garbage than short data does.
		f.inst.Charge(zlibBlock)
		gc.Collect()
		if op == "deflate" {
			return f.codecs.deflate(detail, data)
		}
		return f.codecs.inflate(detail, data)
	case "lineFeeds":
		return lineFeeds(data)
	case "tree":
		return f.tree(detail, data)
	}
	return nil
}

// exit decides the frame as process.exit does. The guest then throws, to unwind the cell.
func (f *frame) exit(code int) {
	outcome := &cell.Outcome{Type: cell.Complete, Value: json.RawMessage("null")}
	if code != 0 {
		outcome = &cell.Outcome{Type: cell.Raised, Name: "Error", Message: fmt.Sprintf("The cell called process.exit(%d).", code)}
	}
	f.decided, f.exited = cmp.Or(f.decided, outcome), true
}

// number reads what our guest code wrote.
func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

// warn adds a warning for the cell's author, unless the frame has it already.
func (f *frame) warn(text string) {
	if text = wire.ClipText(text); len(f.warnings) < wire.MaxWarnings && !slices.Contains(f.warnings, text) {
		f.warnings = append(f.warnings, text)
	}
}

func parked(reason cell.Reason, message string) *cell.Outcome {
	switch reason {
	case cell.WaitingInput, cell.WaitingEvent, cell.WaitingQuota:
		return &cell.Outcome{Type: cell.Parked, Reason: reason, Message: message}
	}
	return &cell.Outcome{Type: cell.Rejected, Code: cell.InvalidTransition, Message: fmt.Sprintf(
		"ctx.park was given the reason %.80q. Use %q, %q or %q, and put the details in the message.",
		reason, cell.WaitingInput, cell.WaitingEvent, cell.WaitingQuota)}
}
