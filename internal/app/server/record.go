package server

import (
	"cmp"
	"fmt"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/app/server/refusal"
	"github.com/cellblock-run/cellblock/internal/app/server/runs"
)

// showRecord holds one frame at a time. A frame's size is known only once it is
// read, so a tenant is sent one record at a time.
func showRecord(x *exchange, h *runs.Handle) error {
	if !h.View().Durable {
		return refusal.New(refusal.Conflict, "Only a durable run has a record of its frames.")
	}
	turn, cancel := x.patience()
	defer cancel()
	select {
	case x.tenant.Records <- struct{}{}:
		defer func() { <-x.tenant.Records }()
	case <-turn.Done():
		return x.gaveUp()
	}
	// The first pass finds damage, and the room that is needed, while a refusal can still be sent.
	var largest int64
	err := h.Scan(x.context(), func(frame cell.FrameRecord) error {
		largest = max(largest, recordBytes(frame))
		return nil
	})
	if err == nil {
		err = x.awaitRoom(largest)
	}
	if err != nil {
		return err
	}
	x.Header().Set("Content-Type", "application/json")
	fmt.Fprint(x, `{"frames":[`)
	comma := ""
	err = h.Scan(x.context(), func(frame cell.FrameRecord) error {
		_, err := fmt.Fprint(x, comma)
		x.encode(frame)
		comma = ","
		return cmp.Or(err, x.context().Err())
	})
	if err != nil {
		x.cut()
		return nil
	}
	fmt.Fprintf(x, "],\"profile\":%q}\n", h.Profile())
	return nil
}
