package server

import (
	"testing"

	"github.com/cellblock-run/cellblock/internal/host/run/store"
)

func FuzzCursor(f *testing.F) {
	f.Add(int64(1798523609686), "serve/ann/abc")
	f.Add(int64(-1), "MSBh")
	f.Fuzz(func(t *testing.T, ms int64, id string) {
		_, _ = placeOf(id)
		place := store.Place{CreatedMs: ms, ID: id}
		if back, err := placeOf(cursorOf(place)); err != nil || back != place {
			t.Fatalf("%+v came back as %+v, %v", place, back, err)
		}
	})
}
