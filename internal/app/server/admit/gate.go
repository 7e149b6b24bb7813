// Package admit decides which work may have a worker now. It counts workers and
// memory, queues what doesn't fit, and serves the tenants' queues fairly.
package admit

import (
	"container/list"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/cellblock-run/cellblock/internal/app/server/refusal"
)

// Size is an amount of the host, in workers and memory.
type Size struct{ Workers, Bytes int64 }

func (r Size) plus(o Size) Size   { return Size{r.Workers + o.Workers, r.Bytes + o.Bytes} }
func (r Size) minus(o Size) Size  { return Size{r.Workers - o.Workers, r.Bytes - o.Bytes} }
func (r Size) within(o Size) bool { return r.Workers <= o.Workers && r.Bytes <= o.Bytes }

// Config is the host's part of admission.
type Config struct {
	Capacity Size
	MaxQueue int64
	MaxWait  time.Duration
}

// Gate is safe for concurrent use.
type Gate struct {
	config Config

	mu      sync.Mutex
	queues  []*Queue
	used    Size      // by all slots
	resting list.List // of *Slot, longest at rest first
	spare   Size      // the part of used that resting slots hold
	queued  int64
	turn    int64
	closed  bool
}

// QueueConfig is a tenant's part of admission.
type QueueConfig struct {
	MaxRunning, MaxQueue int64
	// UsualBytes is what is kept free for the tenant while it runs nothing.
	UsualBytes int64
}

// Queue is one tenant's way in.
type Queue struct {
	gate    *Gate
	config  QueueConfig
	running int64
	pinned  int64 // idle workers that can't be given up
	served  int64 // the gate's turn when it was last let in
	waiters []*waiter
	retired bool
}

func (q *Queue) holds() int64 { return q.running + q.pinned }

type waiter struct {
	room   Size
	answer chan *Slot // nil says that the gate closed
}

// New returns a gate with no queues.
func New(config Config) *Gate { return &Gate{config: config} }

// Queue adds a tenant.
func (g *Gate) Queue(config QueueConfig) *Queue {
	g.mu.Lock()
	defer g.mu.Unlock()
	queue := &Queue{gate: g, config: config}
	g.queues = append(g.queues, queue)
	return queue
}

// Configure changes the tenant's part, and undoes Retire. Slots stay good.
func (q *Queue) Configure(config QueueConfig) {
	q.gate.mu.Lock()
	defer q.gate.mu.Unlock()
	q.config, q.retired = config, false
	q.gate.serve()
}

// Retire says that no more room need be kept free for the tenant.
func (q *Queue) Retire() {
	q.gate.mu.Lock()
	defer q.gate.mu.Unlock()
	q.retired = true
	q.gate.serve()
}

// Enter waits for room for one worker of the given size. The error is ctx's or a refusal.
func (q *Queue) Enter(ctx context.Context, bytes int64) (*Slot, error) {
	g := q.gate
	w := &waiter{room: Size{1, bytes}, answer: make(chan *Slot, 1)}
	if err := q.join(w); err != nil {
		return nil, err
	}
	select {
	case slot := <-w.answer:
		return granted(slot)
	case <-ctx.Done():
	case <-time.After(g.config.MaxWait):
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if !q.leave(w) {
		return granted(<-w.answer)
	}
	g.serve()
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case q.running >= q.config.MaxRunning:
		return nil, refusal.New(refusal.TooManyRequests, "This tenant had %d runs under way (maxConcurrent) for all of %v.", q.running, g.config.MaxWait)
	}
	return nil, refusal.New(refusal.Overloaded, "The host had no room for another worker within %v.", g.config.MaxWait)
}

func granted(slot *Slot) (*Slot, error) {
	if slot == nil {
		return nil, refusal.ErrDraining
	}
	return slot, nil
}

func (q *Queue) join(w *waiter) error {
	g := q.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.closed {
		w.answer <- nil
		return nil
	}
	if !w.room.within(g.config.Capacity) {
		return refusal.New(refusal.OverCeiling, "A worker with that memoryBytes needs %d bytes, and this host gives all its workers %d. Ask for less.",
			w.room.Bytes, g.config.Capacity.Bytes)
	}
	q.waiters = append(q.waiters, w)
	g.queued++
	g.serve()
	switch waiting := int64(len(q.waiters)); {
	case waiting > q.config.MaxQueue && q.leave(w):
		return refusal.New(refusal.TooManyRequests, "This tenant has %d requests waiting already (maxQueue).", q.config.MaxQueue)
	// A tenant's first waiter always has a place, however many the others queued.
	case waiting > 1 && g.queued > g.config.MaxQueue && q.leave(w):
		return refusal.New(refusal.Overloaded, "The host's queue is full.")
	}
	return nil
}

// leave reports whether w was still waiting.
func (q *Queue) leave(w *waiter) bool {
	i := slices.Index(q.waiters, w)
	if i >= 0 {
		q.waiters = slices.Delete(q.waiters, i, i+1)
		q.gate.queued--
	}
	return i >= 0
}

// serve lets in all who fit. If the one whose turn it is does not, the rest wait
// too, or small requests would starve a large one.
func (g *Gate) serve() {
	for queue := g.next(); queue != nil; queue = g.next() {
		w := queue.waiters[0]
		if !g.used.minus(g.spare).plus(w.room).plus(g.reserve(queue)).within(g.config.Capacity) {
			return
		}
		for !g.used.plus(w.room).within(g.config.Capacity) {
			g.resting.Front().Value.(*Slot).evict()
		}
		queue.leave(w)
		g.turn++
		queue.running, queue.served = queue.running+1, g.turn
		g.used = g.used.plus(w.room)
		w.answer <- &Slot{queue: queue, room: w.room, running: true}
	}
}

// next is the waiting tenant that runs least, and of those the one served longest ago.
func (g *Gate) next() (best *Queue) {
	for _, q := range g.queues {
		if len(q.waiters) == 0 || q.running >= q.config.MaxRunning {
			continue
		}
		if best == nil || q.holds() < best.holds() || q.holds() == best.holds() && q.served < best.served {
			best = q
		}
	}
	return best
}

// reserve is what a busy tenant must leave: room for one run of each tenant that
// has none, up to half the host.
func (g *Gate) reserve(asker *Queue) (room Size) {
	if asker.holds() == 0 {
		return room
	}
	for _, q := range g.queues {
		if q != asker && q.running == 0 && !q.retired {
			room = room.plus(Size{1, q.config.UsualBytes})
		}
	}
	return Size{min(room.Workers, g.config.Capacity.Workers/2), min(room.Bytes, g.config.Capacity.Bytes/2)}
}

// Close refuses those who wait and all who come. Slots stay good.
func (g *Gate) Close() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.closed, g.queued = true, 0
	for _, q := range g.queues {
		for _, w := range q.waiters {
			w.answer <- nil
		}
		q.waiters = nil
	}
}

// Load returns the room that is taken, and the number who wait.
func (g *Gate) Load() (used Size, queued int64) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.used, g.queued
}

// Load returns the tenant's numbers of runs under way and waiting.
func (q *Queue) Load() (running, queued int64) {
	q.gate.mu.Lock()
	defer q.gate.mu.Unlock()
	return q.running, int64(len(q.waiters))
}

// Running returns the number of runs under way.
func (g *Gate) Running() (running int64) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, q := range g.queues {
		running += q.running
	}
	return running
}
