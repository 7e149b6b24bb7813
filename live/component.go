package live

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/cellblock-run/cellblock"
	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host"
	"github.com/cellblock-run/cellblock/internal/host/cache/assets"
	"github.com/cellblock-run/cellblock/internal/host/check"
	"github.com/cellblock-run/cellblock/internal/host/check/live"
	"github.com/cellblock-run/cellblock/internal/host/check/markup"
	"github.com/cellblock-run/cellblock/internal/host/flows/dispatch"
	"github.com/cellblock-run/cellblock/internal/host/jail"
	"github.com/cellblock-run/cellblock/internal/host/workers"
	"github.com/cellblock-run/cellblock/internal/shared/value"
	"github.com/cellblock-run/cellblock/internal/wire"
)

// Component is a mounted component and its worker. It is safe for concurrent use.
type Component struct {
	options Options
	worker  *check.Conn
	flows   *dispatch.Catalog
	// show sends a change to the page, if there is one.
	show func(pageMessage)

	// life ends with a *Stopped as its cause.
	life context.Context
	end  context.CancelCauseFunc
	gone chan struct{}
	pace pacer

	// turn is held for the length of an entry, and guards the fields below it.
	turn     chan struct{}
	timer    *time.Timer
	lastWake time.Time
	called   int
	overdue  entryTimer
	// unsettled is set while the page has a change from the middle of an entry, and not its end.
	unsettled bool
	// lastSerial is closed when the latest call that is not concurrent has ended.
	lastSerial chan struct{}

	// mu guards what can be read during an entry.
	mu         sync.Mutex
	checker    *live.Checker
	violations []string
	waiting    int64 // as the last update gave it
	mail       []func()
	delivering bool
}

// Mount starts a worker and renders the component in it. ctx bounds only the
// mounting. If the fault is the component's, the error is a *Stopped.
func Mount(ctx context.Context, sup *cellblock.Supervisor, options Options) (*Component, error) {
	return mount(ctx, sup, options, nil)
}

func mount(ctx context.Context, sup *cellblock.Supervisor, options Options, show func(pageMessage)) (*Component, error) {
	options, err := options.settled()
	if err != nil {
		return nil, err
	}
	flows, err := dispatch.Prepare(options.Flows)
	if err != nil {
		return nil, err
	}
	c := &Component{options: options, flows: flows, show: show}
	start := func() (*check.Conn, error) {
		job := workers.Job{Name: wire.JobLive, Set: assets.Kit, Image: wire.KitImage}
		// A page may stay open for days, so the share bounds its CPU time, and the kernel's total does not.
		return check.Start(c.life, (*host.Supervisor)(sup).Workers(), job, jail.Limits{MemoryBytes: options.Budgets.MemoryBytes, CPU: 365 * 24 * time.Hour})
	}
	if err := c.boot(ctx, start); err != nil {
		return nil, err
	}
	return c, nil
}

func (c *Component) boot(ctx context.Context, start func() (*check.Conn, error)) error {
	c.turn, c.gone = make(chan struct{}, 1), make(chan struct{})
	c.life, c.end = context.WithCancelCause(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, func() { c.stop(killed(cell.KilledCancelled, "", "Mounting was cancelled.")) })()
	var err error
	if c.worker, err = start(); err != nil {
		c.end(err)
		return err
	}
	c.checker = live.New(c.worker, markup.Policy{ImageOrigins: c.options.ImageOrigins}, c.options.Budgets.MemoryBytes)
	c.worker.Offer, c.worker.Measure = c.offer, c.measure
	context.AfterFunc(c.life, func() {
		c.worker.Close()
		<-c.worker.Done()
		close(c.gone)
	})
	if err := c.enter(c.life, wire.KindMount, []byte(c.options.Source)); err != nil {
		<-c.gone
		return err
	}
	return nil
}

// SetProps renders the component with new props, and keeps its state. Like
// Dispatch, it returns when the tree shows the result. ctx bounds the wait for
// the component's turn; after that its budget does.
func (c *Component) SetProps(ctx context.Context, props any) error {
	data, err := encodeProps(props)
	if err != nil {
		return err
	}
	return c.enter(ctx, wire.KindProps, data)
}

// Event is something that a user does to an element.
type Event struct {
	// Type is click, dblclick, input, change, submit, keydown, keyup, focusin, focusout,
	// pointerdown, pointerup, pointermove, pointerover, pointerout or pointercancel.
	// A click also does what it would in a browser: it ticks a box, or submits a form.
	Type string `json:"type"`
	// Target is the ID of a Node.
	Target int `json:"target"`
	// Value is the field's whole new value, for input and change.
	Value string `json:"value"`
	// Key and Code are those of a DOM keyboard event, such as "a" and "KeyA".
	Key  string `json:"key,omitempty"`
	Code string `json:"code,omitempty"`
	// Button is 0 for the main button. X and Y count from the component's corner.
	Button int     `json:"button,omitempty"`
	X      float64 `json:"x,omitempty"`
	Y      float64 `json:"y,omitempty"`
	Alt    bool    `json:"altKey,omitempty"`
	Ctrl   bool    `json:"ctrlKey,omitempty"`
	Meta   bool    `json:"metaKey,omitempty"`
	Shift  bool    `json:"shiftKey,omitempty"`
}

var eventTypes = []string{
	"click", "dblclick", "input", "change", "submit", "keydown", "keyup", "focusin", "focusout",
	"pointerdown", "pointerup", "pointermove", "pointerover", "pointerout", "pointercancel",
}

// Dispatch gives the component an event, and returns when the tree shows the result.
func (c *Component) Dispatch(ctx context.Context, event Event) error {
	if !slices.Contains(eventTypes, event.Type) {
		return fmt.Errorf("unknown event type %q: want one of %v", event.Type, eventTypes)
	}
	if !c.shows(event.Target) {
		return fmt.Errorf("the tree has no element %d", event.Target)
	}
	data, err := value.Marshal(event)
	if err != nil {
		return fmt.Errorf("invalid event: %w", err)
	}
	if len(data) > wire.MaxLiveMessage {
		return fmt.Errorf("invalid event: %d bytes, and the cap is 1 MiB", len(data))
	}
	return c.enter(ctx, wire.KindEvent, data)
}

// Done is closed when the component has stopped and its worker is gone.
func (c *Component) Done() <-chan struct{} { return c.gone }

// Err is nil while the component lives, and then a *Stopped.
func (c *Component) Err() error { return context.Cause(c.life) }

// Close ends the worker and cancels its calls. The last tree can still be read.
func (c *Component) Close() error {
	c.stop(killed(cell.KilledCancelled, "", "The component was closed."))
	<-c.gone
	return nil
}

// stop keeps the first reason.
func (c *Component) stop(why *Stopped) { c.end(why) }

// enter runs one entry, and then the host's callbacks.
func (c *Component) enter(ctx context.Context, kind string, blob []byte) error {
	return c.enterWith(ctx, kind, func() []byte { return blob })
}

// enterWith asks for the blob at the last moment, when the worker has had its rest.
func (c *Component) enterWith(ctx context.Context, kind string, blob func() []byte) error {
	if !c.options.display.await(c.life, kind) {
		return nil
	}
	if err := ctx.Err(); err != nil && c.Err() == nil {
		return err
	}
	select {
	case c.turn <- struct{}{}:
	case <-c.life.Done():
		return c.Err()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	err := c.rest(ctx)
	if err == nil && c.Err() == nil && (kind != wire.KindWake || !c.putOffTimers()) {
		c.pace.enter(c.worker.CPUTime())
		if why := c.entry(kind, blob()); why != nil {
			c.stop(why)
		} else if kind == wire.KindMount {
			c.pace.start(c.options.Budgets, time.Now(), c.worker.CPUTime())
			go c.watch()
		}
		c.charge(kind == wire.KindWake)
	}
	err = cmp.Or(c.Err(), err)
	<-c.turn
	c.deliver()
	return err
}

// lastWords lets a worker that cut itself short say on which line. The watchdog ends one that computes on.
const lastWords = time.Second

func (c *Component) entry(kind string, blob []byte) *Stopped {
	b := c.options.Budgets
	request := wire.LiveEntry{Budget: b.Entry}
	late := killed(cell.KilledDeadline, "entryMs", "The component froze: it was busy for more than %v without a break. "+
		"Look for a loop that never ends, or do the work in smaller pieces.", b.Entry)
	switch kind {
	case wire.KindMount:
		request = wire.LiveEntry{Budget: b.Boot, Name: c.options.Name, Props: c.options.Props.(json.RawMessage), MemoryBytes: b.MemoryBytes}
		request.Screen, request.ImageOrigins = c.options.display.size(), c.options.ImageOrigins
		late = killed(cell.KilledDeadline, "bootMs", "The component never appeared: it was still starting after %v. "+
			"Look for a loop that never ends.", b.Boot)
	case wire.KindWake:
		// A timer may have fired just before it was replaced.
		time.Sleep(wire.TimerGap - time.Since(c.lastWake))
		c.lastWake = time.Now()
	}
	defer c.startEntry(request.Budget+lastWords, func() { c.stop(late) }).Stop()

	c.checker.Begin(kind)
	for {
		update, end := c.checker.Ask(c.life, wire.Message(kind, request, blob), request.Budget, &late.Outcome)
		if end != nil {
			return &Stopped{*end}
		}
		if why := c.absorb(update); why != nil || !update.More {
			return why
		}
		kind, blob = wire.KindMore, nil
	}
}
