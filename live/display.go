package live

import (
	"context"
	"fmt"
	"net/http"
	"sync"

	"github.com/cellblock-run/cellblock/internal/wire"
)

const (
	// drawnType is no event: by it the page says that it has painted a drawing.
	drawnType = "drawn"
	// maxUnpainted is how many drawings a page may be behind before timers and replies wait for it.
	maxUnpainted = 3
)

// A display is a page's screen, and how far its painting has got. Nil is that of a component with no page.
type display struct {
	screen *wire.Screen
	gauge  *gauge

	mu        sync.Mutex
	unpainted int
	// caughtUp is not nil while the page is too far behind.
	caughtUp    chan struct{}
	wakeWaiting bool
}

func newDisplay(r *http.Request) *display {
	query := r.URL.Query()
	screen := parseScreen(query.Get("screen"))
	if screen != nil {
		screen.Measures = query.Has("measures")
	}
	return &display{screen: screen, gauge: newGauge()}
}

// parseScreen gives nil for what is no screen, and the component then has the kit's guess.
func parseScreen(text string) *wire.Screen {
	var s wire.Screen
	_, err := fmt.Sscanf(text, "%d,%d,%g", &s.Width, &s.Height, &s.Ratio)
	if err != nil || min(s.Width, s.Height) < 1 || max(s.Width, s.Height) > 1<<15 || !(s.Ratio > 0) {
		return nil
	}
	s.Ratio = min(max(s.Ratio, 0.25), 4)
	return &s
}

func (d *display) size() *wire.Screen {
	if d == nil {
		return nil
	}
	return d.screen
}

// sent counts a drawing that is on its way. The socket's buffers, and the browser's, would take very many.
func (d *display) sent(drawing string) {
	if d == nil || drawing == "" {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.unpainted++; d.unpainted == maxUnpainted {
		d.caughtUp = make(chan struct{})
	}
}

func (d *display) painted() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.unpainted == maxUnpainted {
		close(d.caughtUp)
		d.caughtUp = nil
	}
	d.unpainted = max(d.unpainted-1, 0)
}

// await holds an entry of that kind back while the page is behind, and reports whether it is
// still wanted: one wake stands for all. Input does not wait, since a page paces its own.
func (d *display) await(ctx context.Context, kind string) bool {
	if d == nil || kind != wire.KindWake && kind != wire.KindReply {
		return true
	}
	d.mu.Lock()
	caughtUp, wake := d.caughtUp, kind == wire.KindWake
	needless := wake && d.wakeWaiting
	if caughtUp == nil || needless {
		d.mu.Unlock()
		return !needless
	}
	d.wakeWaiting = d.wakeWaiting || wake
	d.mu.Unlock()
	select {
	case <-caughtUp:
	case <-ctx.Done():
	}
	d.mu.Lock()
	d.wakeWaiting = d.wakeWaiting && !wake
	d.mu.Unlock()
	return true
}
