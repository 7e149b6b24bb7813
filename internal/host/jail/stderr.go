package jail

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/rs/zerolog"
)

const (
	// What is forwarded of one line, and of one worker.
	maxLineBytes   = 1 << 10
	maxOutputBytes = 16 << 10
	// maxReadBytes ends the reading too, so that a flood blocks the worker
	// instead of keeping the supervisor busy.
	maxReadBytes  = 4 << 20
	maxCauseBytes = 200
)

// forwarder passes on a worker's stdout and stderr.
type forwarder struct {
	from  *os.File
	done  chan struct{}
	fatal atomic.Pointer[string] // the line with which Go's runtime gave up
	last  atomic.Pointer[string]
}

func forward(from *os.File, pid int, write func(line string), log zerolog.Logger) *forwarder {
	f := &forwarder{from: from, done: make(chan struct{})}
	go func() {
		defer close(f.done)
		prefix := fmt.Sprintf("cellworker[%d]: ", pid)
		// A user can provoke a fatal error, with source nested too deeply. The
		// pages of stacks that follow it are of no use to them.
		stacks := false
		f.read(func(line string) {
			if stacks {
				log.Debug().Int("pid", pid).Str("line", line).Msg("worker's traceback")
				return
			}
			write(prefix + line + "\n")
			stacks = endsGo(line)
		})
	}()
	return f
}

func (f *forwarder) read(write func(line string)) {
	in := bufio.NewReaderSize(io.LimitReader(f.from, maxReadBytes), maxLineBytes)
	room := maxOutputBytes
	for {
		raw, err := in.ReadSlice('\n')
		if len(raw) == 0 {
			return
		}
		line := strings.TrimSuffix(string(raw), "\n")
		if errors.Is(err, bufio.ErrBufferFull) {
			line += " [line cut]"
		}
		for errors.Is(err, bufio.ErrBufferFull) {
			_, err = in.ReadSlice('\n')
		}
		f.remember(line)
		if room <= 0 {
			continue
		}
		line = harmless(line)
		write(line)
		// The prefix counts too, or empty lines would be free.
		if room -= len(line) + len("cellworker[1234567]: \n"); room <= 0 {
			write("[further output dropped]")
		}
	}
}

// endsGo reports the line with which Go's runtime gives up.
func endsGo(line string) bool {
	return strings.HasPrefix(line, "fatal error: ") || strings.HasPrefix(line, "panic: ")
}

func (f *forwarder) remember(line string) {
	if line = line[:min(len(line), maxCauseBytes)]; endsGo(line) {
		f.fatal.CompareAndSwap(nil, &line)
	} else if line != "" {
		f.last.Store(&line)
	}
}

// cause is the line that best explains an exit, if the worker wrote any.
func (f *forwarder) cause() string {
	if line := cmp.Or(f.fatal.Load(), f.last.Load()); line != nil {
		return harmless(*line)
	}
	return ""
}

func (f *forwarder) drain(deadline time.Time) {
	select {
	case <-f.done:
	case <-time.After(time.Until(deadline)):
	}
	f.from.Close()
}

// harmless escapes all that could move a terminal's cursor or reorder its text.
func harmless(text string) string {
	var b strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if invalid := r == utf8.RuneError && size == 1; !invalid && (r == '\t' || unicode.IsGraphic(r)) {
			b.WriteRune(r)
		} else {
			quoted := strconv.QuoteToASCII(text[:size])
			b.WriteString(quoted[1 : len(quoted)-1])
		}
		text = text[size:]
	}
	return b.String()
}

func (l *Launcher) writeStderr(line string) {
	if l.config.Stderr == nil {
		return
	}
	l.stderrMu.Lock()
	defer l.stderrMu.Unlock()
	_, _ = io.WriteString(l.config.Stderr, line)
}
