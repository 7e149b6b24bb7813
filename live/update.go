package live

import (
	"slices"
	"time"

	"github.com/cellblock-run/cellblock/internal/host/check/tree"
	"github.com/cellblock-run/cellblock/internal/wire"
)

const (
	maxViolations = 100
	// maxMail bounds the callbacks that wait for a slow host.
	maxMail = 1024
)

// absorb acts on what is allowed of an update.
func (c *Component) absorb(sent wire.Update) *Stopped {
	c.mu.Lock()
	u, delta, end := c.checker.Apply(sent)
	if end != nil {
		c.mu.Unlock()
		return &Stopped{*end}
	}
	message := c.record(u, delta)
	c.waiting = u.Waiting
	c.mu.Unlock()
	message.Draw = u.Draw
	message.Settled, c.unsettled = c.unsettled, false
	c.options.display.sent(u.Draw)
	if c.show != nil && !message.empty() {
		c.show(message)
	}
	for _, call := range u.Calls {
		c.start(call)
	}
	c.arm(u)
	return nil
}

// record queues the host's callbacks, and returns what the page must be told. It needs mu.
func (c *Component) record(u wire.Update, delta tree.Delta) pageMessage {
	message := pageMessage{Delta: delta, Watch: u.Watch}
	if c.options.AllowFocus {
		message.Focus = u.Focus
	} else if u.Focus != 0 {
		u.Refused = append(u.Refused, focusForbidden)
	}
	message.Unused = u.Unused
	message.Scrolls, message.Claims = u.Scrolls, u.Claims
	message.Styles = u.Styles
	for _, log := range u.Logs {
		if log.Level == "uncaught" {
			message.Error = log.Text
		}
		post(c, c.options.OnLog, Log(log))
	}
	for _, emit := range u.Emits {
		if len(c.mail) < maxMail {
			post(c, c.options.OnEmit, Emitted(emit))
		} else {
			u.Refused = append(u.Refused, "emit: events are dropped while the host is 1,024 behind")
		}
	}
	for _, text := range u.Refused {
		if len(c.violations) < maxViolations && !slices.Contains(c.violations, text) {
			c.violations = append(c.violations, text)
			message.Violations = append(message.Violations, text)
			post(c, c.options.OnViolation, text)
		}
	}
	return message
}

// arm keeps one real timer for all of the guest's, so no worker can be woken more often than the gap allows.
func (c *Component) arm(u wire.Update) {
	if c.timer != nil {
		c.timer.Stop()
	}
	if u.WakeMs == nil {
		return
	}
	wait := time.Duration(*u.WakeMs * float64(time.Millisecond))
	c.timer = time.AfterFunc(max(wait, wire.TimerGap-time.Since(c.lastWake)), func() {
		_ = c.enter(c.life, wire.KindWake, nil) // Err has it
	})
}

// post queues a callback. The caller holds mu.
func post[T any](c *Component, callback func(*Component, T), arg T) {
	if callback != nil {
		c.mail = append(c.mail, func() { callback(c, arg) })
	}
}

// deliver runs the queued callbacks, unless another call is already doing so. No
// lock is held meanwhile, so that a callback can set props.
func (c *Component) deliver() {
	c.mu.Lock()
	if !c.delivering {
		c.delivering = true
		for len(c.mail) > 0 {
			next := c.mail[0]
			c.mail = c.mail[1:]
			c.mu.Unlock()
			next()
			c.mu.Lock()
		}
		c.mail, c.delivering = nil, false
	}
	c.mu.Unlock()
}
