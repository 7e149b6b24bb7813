package live

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/check"
	"github.com/cellblock-run/cellblock/internal/host/check/markup"
	"github.com/cellblock-run/cellblock/internal/host/check/tree"
	"github.com/cellblock-run/cellblock/internal/testing/liar"
	"github.com/cellblock-run/cellblock/internal/wire"
	"github.com/cellblock-run/cellblock/ipc"
)

// ask has a worker give that answer.
func ask(t *testing.T, c *Checker, answer ipc.Message) (wire.Update, *cell.Outcome) {
	c.conn = &check.Conn{Worker: liar.New(answer)}
	return c.Ask(t.Context(), wire.Message(wire.KindWake, wire.LiveEntry{}, nil), time.Minute, Killed(cell.KilledDeadline, "entryMs", "late"))
}

// FuzzUpdate takes each line for one part of an entry's answer, and holds the parts together to the entry's caps.
func FuzzUpdate(f *testing.F) {
	many := func(n int, item string) string { return "[" + strings.Repeat(item+",", n) + item + "]" }
	f.Add(`{"set":[{"id":1,"tag":"div","kids":[2]},{"id":2,"tag":"script"}],"focus":2,"watch":[1,-1],"wakeMs":1e300,"claims":{"wheel":9}}`)
	f.Add(strings.Repeat(`{"emits":`+many(40, `{"name":"a"}`)+`,"logs":`+many(60, `{"level":"<b>"}`)+`,"more":true}`+"\n", 2))
	f.Add(strings.Repeat(`{"calls":`+many(2, `{"id":1,"flow":"a"}`)+`,"refused":["`+strings.Repeat("a", 400)+`"],"more":true}`+"\n", 2))
	f.Add(`{"draw":"AgAAAAIAAAAA","more":true}` + "\n" + `{"draw":"AAAAAACAP1td"}`)
	f.Fuzz(func(t *testing.T, text string) {
		c := New(nil, markup.Policy{}, 0)
		c.Begin(wire.KindWake)
		var parts, calls, emits, logs int
		for line := range strings.Lines(text) {
			u, end := ask(t, c, ipc.Message{Kind: wire.KindUpdate, Blob: []byte(line)})
			if end == nil {
				u, _, end = c.Apply(u)
			}
			if end != nil {
				if end.Reason != cell.KilledProtocol {
					t.Fatalf("ended as %+v", end)
				}
				return
			}
			parts, calls, emits, logs = parts+1, calls+len(u.Calls), emits+len(u.Emits), logs+len(u.Logs)
			_, shown := c.Tree.Shown(u.Focus)
			for broken, is := range map[string]bool{
				"a count":     parts > wire.MaxParts || calls > wire.MaxInFlight || emits > wire.MaxEmits || logs > wire.MaxLogs,
				"the focus":   u.Focus != 0 && !shown,
				"the watch":   u.Watch != nil && len(*u.Watch) > tree.MaxNodes,
				"the wake":    u.WakeMs != nil && !(*u.WakeMs >= 0 && *u.WakeMs <= 60_000),
				"the drawing": u.More && u.Draw != "",
				"a violation": slices.ContainsFunc(u.Refused, func(text string) bool { return len(text) > 310 }),
				"a call":      slices.ContainsFunc(u.Calls, func(call wire.LiveCall) bool { return !json.Valid(call.Input) }),
				"an event":    slices.ContainsFunc(u.Emits, func(e wire.Emit) bool { return !json.Valid(e.Data) || len(e.Data) > wire.MaxLiveValue }),
				"a log":       slices.ContainsFunc(u.Logs, func(l wire.Log) bool { return !slices.Contains([]string{"log", "warn", "error", "uncaught"}, l.Level) }),
			} {
				if is {
					t.Fatalf("%s is past its rule: %+v", broken, u)
				}
			}
			if !u.More {
				return
			}
		}
	})
}

func FuzzFailure(f *testing.F) {
	for _, failure := range []wire.Failure{
		{Type: wire.FailCompile, Line: -1}, {Type: wire.FailThrew, Name: strings.Repeat("a", 200), Message: strings.Repeat("a", 2*maxLine)},
		{Type: wire.FailSize}, {Cut: wire.CutTime, Line: 3}, {Cut: wire.CutMemory}, {Type: "other"},
	} {
		f.Add(wire.Message(wire.KindFailed, failure, nil).Body)
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		_, end := ask(t, New(nil, markup.Policy{}, 0), ipc.Message{Kind: wire.KindFailed, Body: body})
		if end == nil || !slices.Contains([]cell.OutcomeType{cell.Rejected, cell.Raised, cell.Killed}, end.Type) ||
			end.Line < 0 || len(end.Message) > maxLine+10 || len(end.Name) > 110 {
			t.Errorf("got %+v", end)
		}
	})
}
