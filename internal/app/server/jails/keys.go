package jails

import (
	"context"
	"slices"
	"sync"

	"github.com/cellblock-run/cellblock/internal/app/server/refusal"
	"github.com/cellblock-run/cellblock/internal/host/run/journal"
)

const (
	maxKeys = 10_000
	// keyBytes is more than one key takes, with its two digests.
	keyBytes = 384
)

// keys remembers the latest requests that had an Idempotency-Key and an effect.
type keys struct {
	// charge is told of the memory that they take and give back. It may be nil.
	charge func(bytes int64)

	mu       sync.Mutex
	attempts map[string]*attempt
	order    []string
}

type attempt struct {
	body string
	done chan struct{}
	// id and failed are set before done is closed.
	id     string
	failed bool
}

// once gives the id that do gave for this request, and calls do only if it has not yet succeeded.
// A repeat that meets the first try under way waits for it.
func (k *keys) once(ctx context.Context, request journal.Request, do func() (string, error)) (id string, repeat bool, err error) {
	if request.Key == "" {
		id, err = do()
		return id, false, err
	}
	for {
		a, ours := k.claim(request)
		if ours {
			defer k.settle(request.Key, a)
			a.id, err = do()
			a.failed = err != nil
			return a.id, false, err
		}
		select {
		case <-a.done:
		case <-ctx.Done():
			return "", false, ctx.Err()
		}
		switch {
		case a.failed:
		case a.body != request.Body:
			return "", false, refusal.New(refusal.Conflict, "This Idempotency-Key came before with another body.")
		default:
			return a.id, true, nil
		}
	}
}

func (k *keys) claim(request journal.Request) (a *attempt, ours bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if a = k.attempts[request.Key]; a != nil {
		return a, false
	}
	if k.attempts == nil {
		k.attempts = map[string]*attempt{}
	}
	k.attempts[request.Key] = &attempt{body: request.Body, done: make(chan struct{}), failed: true}
	return k.attempts[request.Key], true
}

func (k *keys) settle(key string, a *attempt) {
	k.mu.Lock()
	defer k.mu.Unlock()
	defer close(a.done)
	if a.failed {
		delete(k.attempts, key)
	} else if k.order = append(k.order, key); len(k.order) > maxKeys {
		delete(k.attempts, k.order[0])
		k.order = k.order[1:]
	} else if k.charge != nil {
		k.charge(keyBytes)
	}
}

// forget lets a key be used anew. It is for keys that have no charge.
func (k *keys) forget(key string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if i := slices.Index(k.order, key); i >= 0 {
		k.order = slices.Delete(k.order, i, i+1)
		delete(k.attempts, key)
	}
}
