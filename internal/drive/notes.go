package drive

import (
	"encoding/binary"
	"math"
	"sync"

	"github.com/cellblock-run/cellblock/internal/prints"
	"github.com/cellblock-run/cellblock/internal/protocol"
)

// notes gathers what the worker says outside its answers. The launcher's
// goroutine adds to it while the frame's goroutine waits.
type notes struct {
	mu         sync.Mutex
	sheet      *prints.Sheet // nil between frames
	onPrint    func(string)
	inCompiler bool
}

func (n *notes) begin(budget int64, onPrint func(string)) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.sheet, n.onPrint, n.inCompiler = prints.New(budget), onPrint, false
}

func (n *notes) take(kind byte, data []byte) {
	n.mu.Lock()
	defer n.mu.Unlock()
	number, width := binary.Uvarint(data)
	if n.sheet == nil || width <= 0 || number > math.MaxInt64 {
		return
	}
	switch kind {
	case protocol.NotePrint:
		n.show(n.sheet.Add(string(data[width:]), int64(number)))
	case protocol.NoteSkipped:
		n.sheet.Skipped(int64(number))
	case protocol.NoteCompiling:
		n.inCompiler = number == 1
	}
}

func (n *notes) show(text string) {
	if text != "" && n.onPrint != nil {
		n.onPrint(text)
	}
}

func (n *notes) compiling() bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.inCompiler
}

// end returns the frame's prints.
func (n *notes) end(skipped int64) string {
	n.mu.Lock()
	defer n.mu.Unlock()
	sheet := n.sheet
	n.sheet = nil
	if skipped > 0 {
		sheet.Skipped(skipped)
	}
	n.show(sheet.Tail())
	return sheet.String()
}
