package live

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/cellblock-run/cellblock/internal/host/check/tree"
	"github.com/cellblock-run/cellblock/internal/shared/value"
	"github.com/cellblock-run/cellblock/internal/wire"
)

// patience is how long a page may leave a message or a ping unread.
const patience = 30 * time.Second

// pageMessage is PageMessage in guest/kit/src/live/protocol.ts.
type pageMessage struct {
	tree.Delta
	Styles *wire.Styles `json:"styles,omitempty"`

	Focus      int32    `json:"focus,omitempty"`
	Watch      *[]int32 `json:"watch,omitempty"`
	Ack        int64    `json:"ack,omitempty"`
	Unused     []int64  `json:"unused,omitempty"`
	Violations []string `json:"violations,omitempty"`
	Error      string   `json:"error,omitempty"`
	Stopped    string   `json:"stopped,omitempty"`
	Reload     bool     `json:"reload,omitempty"`
	Draw       string   `json:"draw,omitempty"`

	Offer   *Offer        `json:"offer,omitempty"`
	Scrolls []wire.Scroll `json:"scrolls,omitempty"`
	Claims  *wire.Claims  `json:"claims,omitempty"`

	Midway   bool           `json:"midway,omitempty"`
	Question *wire.Question `json:"question,omitempty"`
	Settled  bool           `json:"settled,omitempty"`
}

// empty reports whether an entry left the page with nothing to do.
func (m pageMessage) empty() bool {
	return len(m.Set)+len(m.Gone)+len(m.Unused)+len(m.Violations)+len(m.Error)+len(m.Draw) == 0 && m.Focus == 0 && m.Watch == nil &&
		len(m.Scrolls) == 0 && m.Claims == nil && m.Styles == nil && !m.Settled
}

// pageEvent is WireEvent in protocol.ts. The guest gets these fields and no others.
type pageEvent struct {
	Event
	Seq         int64    `json:"seq"`
	Related     int32    `json:"related,omitempty"`
	Before      *string  `json:"before,omitempty"`
	Values      []string `json:"values,omitzero"`
	Checked     *bool    `json:"checked,omitempty"`
	Repeat      bool     `json:"repeat,omitempty"`
	Scrolls     bool     `json:"scrolls,omitempty"`
	Heard       int64    `json:"heard"`
	Buttons     int      `json:"buttons"`
	PointerType string   `json:"pointerType,omitempty"`
	Boxes       []struct {
		ID     int32   `json:"id"`
		X      float64 `json:"x"`
		Y      float64 `json:"y"`
		Width  float64 `json:"width"`
		Height float64 `json:"height"`
	} `json:"boxes,omitempty"`
	Gesture *gesture `json:"gesture,omitempty"`
	// Answer stands alone: it is no event, and goes to the dialog that is open.
	Answer *Answer `json:"answer,omitempty"`
	// Layouts stands alone too, and answers a question.
	Layouts json.RawMessage `json:"layouts,omitempty"`
}

// A page is one connection. It has one component, and ends it by closing.
type page struct {
	conn    *websocket.Conn
	ctx     context.Context
	leave   context.CancelFunc
	events  chan pageEvent
	answers chan Answer
	// overflow is read only while a dialog is open.
	overflow chan struct{}
	display  *display
}

// admit counts a page in, and gives what it is to show.
func (h *Handler) admit() (options Options, edition context.Context, refusal string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case h.life.Err() != nil:
		return options, nil, "The server is shutting down."
	case h.open >= h.options.MaxPages:
		return options, nil, "Too many pages are open. Close one, and restart this one."
	}
	h.open++
	h.pages.Add(1)
	return h.options.Component, h.edition, ""
}

func (h *Handler) dismiss() {
	h.mu.Lock()
	h.open--
	h.mu.Unlock()
	h.pages.Done()
}

func (h *Handler) serveSocket(w http.ResponseWriter, r *http.Request) {
	conn, err := websocket.Accept(w, r, nil)
	if err != nil {
		return // Accept has answered
	}
	defer conn.CloseNow() //nolint:errcheck // nobody is left to tell
	options, edition, refusal := h.admit()
	if refusal != "" {
		_ = conn.Close(websocket.StatusTryAgainLater, refusal)
		return
	}
	conn.SetReadLimit(wire.MaxLiveMessage)
	p := &page{conn: conn, events: make(chan pageEvent, maxWaiting), answers: make(chan Answer, 1), overflow: make(chan struct{})}
	p.display = newDisplay(r)
	options.display = p.display
	p.ctx, p.leave = context.WithCancel(context.WithoutCancel(r.Context()))
	defer context.AfterFunc(h.life, p.leave)()
	var helpers sync.WaitGroup
	defer helpers.Wait()
	defer p.leave()
	helpers.Go(p.read)
	helpers.Go(p.ping)

	running, stop := context.WithCancel(p.ctx)
	defer stop()
	defer context.AfterFunc(edition, stop)()
	func() {
		defer h.dismiss()
		why := h.run(running, r, p, options)
		if h.options.OnStop != nil {
			h.options.OnStop(r, why)
		}
		if running.Err() == nil {
			p.send(pageMessage{Stopped: why.Error()})
		}
	}()
	// A stopped page stays, to hear of a new source. It then connects again.
	p.discardUntil(running.Done())
	p.send(pageMessage{Reload: true})
	p.discardUntil(p.ctx.Done())
}

// run shows a component until it stops or ctx ends, and says why it stopped.
func (h *Handler) run(ctx context.Context, r *http.Request, p *page, options Options) error {
	options.OnOffer = p.offer
	c, err := mount(ctx, h.sup, options, p.send)
	if err != nil {
		return err
	}
	defer c.Close()
	defer context.AfterFunc(ctx, func() { c.Close() })()
	if h.options.OnMount != nil {
		h.options.OnMount(r, c)
	}
	input := feed{c: c, p: p}
	for {
		select {
		case <-c.Done():
			return c.Err()
		case event := <-p.events:
			input.play(ctx, event)
		}
	}
}

// read runs apart from the component, so that a closed tab is noticed during an entry.
func (p *page) read() {
	defer p.leave()
	for {
		_, data, err := p.conn.Read(p.ctx)
		if err != nil {
			return
		}
		var event pageEvent
		if err = json.Unmarshal(data, &event); err == nil && event.Answer != nil {
			p.answered(*event.Answer)
			continue
		} else if err == nil && event.Layouts != nil {
			p.display.gauge.answered(event.Layouts)
			continue
		} else if err == nil && event.Type == drawnType {
			p.display.painted()
			continue
		}
		if err != nil || event.Type != "resize" && event.Type != focusRefused && !slices.Contains(eventTypes, event.Type) && !event.Gesture.fits(event.Type) {
			_ = p.conn.Close(websocket.StatusUnsupportedData, "The page sent something that is not an event.")
			return
		}
		p.queue(event)
	}
}

// ping notices a page whose machine went away without closing.
func (p *page) ping() {
	defer p.leave()
	for tick := time.Tick(patience); ; {
		select {
		case <-p.ctx.Done():
			return
		case <-tick:
		}
		ctx, cancel := context.WithTimeout(p.ctx, patience)
		err := p.conn.Ping(ctx)
		if cancel(); err != nil {
			return
		}
	}
}

func (p *page) discardUntil(done <-chan struct{}) {
	for {
		select {
		case <-done:
			return
		case <-p.events:
		}
	}
}

// send blocks, so a slow page slows its own component and nothing piles up.
func (p *page) send(message pageMessage) {
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	if data, err := value.Marshal(message); err != nil || p.conn.Write(ctx, websocket.MessageText, data) != nil {
		p.leave()
	}
}
