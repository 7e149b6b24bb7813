package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/check/cells"
	"github.com/cellblock-run/cellblock/internal/host/flows/dispatch"
	"github.com/cellblock-run/cellblock/internal/host/run/journal"
	"github.com/cellblock-run/cellblock/internal/shared/value"
	"github.com/cellblock-run/cellblock/internal/wire"
)

// Next gives the frame's next event: the recorded one, or else a new one, which it records.
func (c *calls) Next(frame, wait context.Context, timer *wire.Timer, progress func() cells.Progress) (*cells.Event, error) {
	end := c.frame.End
	if end != nil && progress().Exchanges >= end.Exchanges {
		return nil, nil // it got no further
	}
	if n := len(c.events); n < len(c.frame.Events) {
		return c.repeat(c.frame.Events[n], timer)
	}
	if end != nil {
		return nil, differs(c.frame, "it waits once more than it did, for a call that has no recorded result or for a timer")
	}
	// Nothing is sent or written until the whole record has been matched.
	if c.issued < len(c.frame.Calls) {
		return nil, differs(c.frame, "it does not make call %d, to %q", c.issued, c.frame.Calls[c.issued].Flow)
	}
	c.progress = progress
	answer, err := c.queue.Next(frame, wait, c.alarmFor(timer))
	if errors.Is(err, errAsk) {
		if !c.ask(frame) {
			return nil, nil
		}
		answer, err = c.queue.Next(frame, wait, c.alarmFor(timer))
	}
	if err != nil || answer == nil && wait.Err() != nil {
		return nil, err
	}
	event := journal.Event{Event: cells.Event{Index: wire.Wake}}
	if answer != nil {
		event = c.eventOf(answer)
	} else if timer != nil {
		event.NowMs = timer.DueMs // a pinned clock moves only by timers
		c.alarm.dueMs = -1        // the next may be due at the same time, and must not come before a result
	}
	if wire.FeaturesOf(c.run.settings.Profile).Time {
		event.NowMs = max(event.NowMs, c.run.given.Clock().UnixMilli())
	}
	if err := c.run.log.Event(event, progress()); err != nil {
		return nil, err
	}
	if n, ok := slices.BinarySearchFunc(c.sent, event.Index, func(call cell.SentCall, index int) int { return call.Index - index }); ok {
		c.sent[n].Answered = true
	}
	return c.repeat(event, timer)
}

// repeat hands the cell an event that is on record.
func (c *calls) repeat(event journal.Event, timer *wire.Timer) (*cells.Event, error) {
	if event.Index == wire.Wake && timer == nil {
		return nil, differs(c.frame, "it has no timer where one fired")
	} else if event.Index != wire.Wake && !c.queue.Retire(event.Index, event.Result) {
		return nil, differs(c.frame, "it has not made call %d where that got its result", event.Index)
	}
	c.events = append(c.events, journal.Event{Trace: event.Trace})
	return &event.Event, nil
}

// eventOf gives a result as it is stored, with no secrets, since the cell must see the same on replay.
func (c *calls) eventOf(answer *dispatch.Answer) journal.Event {
	result, failure := answer.Value, answer.Failure
	if failure != nil {
		result = wire.Failed(failure)
	}
	if result = c.run.secrets.JSON(result); len(result) > cell.MaxValueBytes {
		failure = &cell.Failure{
			Code: cell.FlowFailed, Message: fmt.Sprintf("With its secrets hidden, the result is %v.", value.Check(result)), Hint: "The flow did run. Ask for less.",
		}
		result = wire.Failed(failure)
	}
	call := answer.Call
	trace := cell.CallTrace{
		Flow: call.Flow, Index: call.Index, Status: "ok", InputBytes: len(call.Input), OutputBytes: len(result),
		StartMs: cells.Millis(max(0, answer.Started.Sub(c.began))), Ms: cells.Millis(answer.Ended.Sub(answer.Started)),
	}
	if failure != nil {
		trace.Status, trace.OutputBytes = c.run.secrets.Text(string(failure.Code)), 0
	}
	return journal.Event{Event: cells.Event{Index: call.Index, Result: result, Failed: failure != nil}, Trace: trace}
}

// An alarm is when, by this host's clock, the realm's first timer is due.
type alarm struct {
	dueMs int64
	at    time.Time
}

// alarmFor keeps a timer's moment from one wait to the next, so that results don't put it off.
func (c *calls) alarmFor(timer *wire.Timer) time.Time {
	if timer == nil {
		return time.Time{}
	}
	inMs := timer.InMs
	// Time went on while the frame's supervisor was away. It stood still for an approval.
	if c.listed != nil && c.approval == nil && c.alarm.at.IsZero() {
		inMs = min(inMs, timer.DueMs-c.run.given.Clock().UnixMilli())
	}
	if at := time.Now().Add(time.Duration(max(inMs, 0)) * time.Millisecond); timer.DueMs != c.alarm.dueMs || c.alarm.at.IsZero() || at.Before(c.alarm.at) {
		c.alarm = alarm{timer.DueMs, at}
	}
	return c.alarm.at
}
