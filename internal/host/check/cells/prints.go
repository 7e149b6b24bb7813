package cells

import (
	"sync"

	"github.com/cellblock-run/cellblock/internal/shared/prints"
)

// printer gathers a frame's prints. The jail's
// goroutine adds to it while the frame's goroutine waits.
type printer struct {
	mu     sync.Mutex
	sheet  *prints.Sheet // nil between frames
	whole  *prints.Sheet // also has the prints of the past; nil if the frame has none
	past   bool
	stream *prints.Stream // nil if nobody listens
}

func (p *printer) begin(budget int64, onPrint func(string), hasPast bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.sheet, p.stream = prints.New(budget), nil
	if onPrint != nil {
		p.stream = prints.NewStream(func(_, text string) { onPrint(text) })
	}
	p.whole, p.past = nil, hasPast
	if hasPast {
		p.whole = prints.New(budget)
	}
}

// caughtUp says that the prints from here on are new.
func (p *printer) caughtUp() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.past = false
}

func (p *printer) add(_, text string, size int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.sheet == nil {
		return
	}
	if p.whole != nil {
		p.whole.Add(text, size)
	}
	if !p.past {
		p.stream.Write("", p.sheet.Add(text, size))
	}
}

func (p *printer) skipped(count int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.sheet != nil {
		p.sheet.Skipped(count)
	}
}

// end returns the frame's new prints, and all of them.
func (p *printer) end(skipped int64) (fresh, all string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	sheet := p.sheet
	p.sheet = nil
	sheet.Skipped(skipped)
	p.stream.Write("", sheet.Tail())
	p.stream.Flush()
	fresh = sheet.String()
	if p.whole == nil {
		return fresh, fresh
	}
	p.whole.Skipped(skipped)
	return fresh, p.whole.String()
}
