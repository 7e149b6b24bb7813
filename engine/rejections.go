package engine

import (
	"cmp"
	"maps"
	"slices"
)

// rejections are the rejected promises that have no handler yet.
type rejections struct {
	byPromise map[Value]rejection
	count     int
}

// A rejection keeps the two handles that the engine gave, so that the promise's
// address can't be reused while it is a key.
type rejection struct {
	order           int
	promise, reason uint64
}

func (i *Instance) onRejection(stack []uint64) {
	r := rejection{order: i.rejections.count, promise: stack[0], reason: stack[1]}
	if r.promise == 0 || r.reason == 0 {
		i.trip(CutMemory)
		return
	}
	promise := Value(i.get64(r.promise))
	i.forgetRejection(promise)
	// A promise executor swallows even uncatchable errors; this is where they show.
	i.noteExhaustion(Value(i.get64(r.reason)))
	if handled := stack[2] != 0; handled || i.limits.cut != NotCut {
		i.release(r)
		return
	}
	if i.rejections.byPromise == nil {
		i.rejections.byPromise = map[Value]rejection{}
	}
	i.rejections.byPromise[promise] = r
	i.rejections.count++
}

func (i *Instance) release(r rejection) {
	i.call("qjs_free_value", r.promise)
	i.call("qjs_free_value", r.reason)
}

func (i *Instance) forgetRejection(promise Value) {
	if r, ok := i.rejections.byPromise[promise]; ok {
		delete(i.rejections.byPromise, promise)
		i.release(r)
	}
}

// unhandled is oldest first: even the order of frees must be repeatable.
func (i *Instance) unhandled() []rejection {
	if len(i.rejections.byPromise) == 0 {
		return nil
	}
	return slices.SortedFunc(maps.Values(i.rejections.byPromise), func(a, b rejection) int {
		return cmp.Compare(a.order, b.order)
	})
}

// TakeRejection returns the oldest rejection that nothing handled, or nil, and
// forgets them all.
func (i *Instance) TakeRejection() error {
	all := i.unhandled()
	if all == nil {
		return nil
	}
	reason := i.dup(Value(i.get64(all[0].reason)))
	i.forgetRejections(all)
	return i.describe(reason)
}

func (i *Instance) forgetRejections(all []rejection) {
	i.rejections = rejections{}
	for _, r := range all {
		i.release(r)
	}
}
