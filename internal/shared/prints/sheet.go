// Package prints fits a frame's console statements into its print budget.
//
// Short statements stay whole and long ones lose their middle. If even the
// short ones are too many, the first and the last are kept. Every loss is
// stated with its size. The statements come from a worker, so nothing about
// them is trusted, and a Sheet's memory is bounded by its budget.
package prints

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

const (
	// streamFactor times the budget is how much a frame may print before its
	// statements are only counted.
	streamFactor = 16
	// minBudget leaves room for the lines that state losses.
	minBudget = 256
	// shortLine is the length up to which a statement is never cut.
	shortLine = 512
)

// Sheet collects one frame's statements. It is not safe for concurrent use.
type Sheet struct {
	budget   int
	received int64

	// first and last are the statements that can still appear, each side
	// filling at most a budget when cut as short as may be.
	first, last           []statement
	firstWidth, lastWidth int
	between               gap

	refused int64 // counted here
	skipped int64 // counted by the worker
}

// gap is a run of statements that is left out.
type gap struct{ count, bytes int64 }

func (g *gap) add(s statement) {
	g.count++
	g.bytes += s.size() + 1
}

func (g gap) line() string {
	if g.count == 0 {
		return ""
	}
	return fmt.Sprintf("[… %d %s (%d bytes) omitted …]\n", g.count, noun(g.count), g.bytes)
}

func noun(count int64) string {
	if count == 1 {
		return "statement"
	}
	return "statements"
}

// New returns an empty Sheet whose String is at most budget bytes. A budget
// under 256 bytes is raised to that.
func New(budget int64) *Sheet {
	return &Sheet{budget: int(min(max(budget, minBudget), 1<<26))}
}

// Add records a statement whose full size was bytes. If text is smaller, its
// first U+FFFF marks the cut. Add returns the line to stream, which is empty
// once 16 budgets have been streamed.
func (s *Sheet) Add(text string, bytes int64) (shown string) {
	limit := streamFactor * s.budget
	if s.received >= int64(limit) {
		s.refused++
		return ""
	}
	st := parse(text, bytes).fit(limit)
	shown = st.line()
	s.received += int64(len(shown))

	st = st.fit(s.budget)
	if len(s.last) == 0 && s.firstWidth < s.budget {
		s.first = append(s.first, st)
		s.firstWidth += s.least(st)
		return shown
	}
	s.last = append(s.last, st)
	s.lastWidth += s.least(st)
	for s.lastWidth > s.budget {
		s.between.add(s.last[0])
		s.lastWidth -= s.least(s.last[0])
		s.last = s.last[1:]
	}
	return shown
}

// Skipped records how many statements the worker has only counted so far.
func (s *Sheet) Skipped(total int64) { s.skipped = max(s.skipped, min(total, maxClaim)) }

// Tail returns the line that states how many statements were only counted, or "".
func (s *Sheet) Tail() string {
	n := s.refused + s.skipped
	if n == 0 {
		return ""
	}
	return fmt.Sprintf("[… %d more %s not shown: print less …]\n", n, noun(n))
}

// String returns the statements, fitted to the budget.
func (s *Sheet) String() string {
	tail := s.Tail()
	room := s.budget - len(tail)
	all := append(s.first[:len(s.first):len(s.first)], s.last...)
	var b strings.Builder
	write := func(list []statement, width int) {
		for _, st := range list {
			b.WriteString(st.fit(width).line())
		}
	}
	if s.firstWidth+s.lastWidth <= room {
		write(all, fairWidth(all, room))
		return b.String() + tail
	}

	// The note on the gap is given the room that it would need at its largest.
	everything := s.between
	for _, st := range all {
		everything.add(st)
	}
	room -= len(everything.line())
	from, to, used := 0, len(all), 0
	for from < to && used+s.least(all[from]) <= max(room/2, min(room, s.short())) {
		used += s.least(all[from])
		from++
	}
	for from < to && used+s.least(all[to-1]) <= room && (s.between.count == 0 || to > len(s.first)) {
		to--
		used += s.least(all[to])
	}
	omitted := s.between
	for _, st := range all[from:to] {
		omitted.add(st)
	}
	write(all[:from], s.short())
	b.WriteString(omitted.line())
	write(all[to:], s.short())
	return b.String() + tail
}

func (s *Sheet) short() int { return min(shortLine, s.budget/3) }

// least is the room that a statement needs if it is to appear at all.
func (s *Sheet) least(st statement) int { return min(st.width(), s.short()) }

// fairWidth is the greatest width to which all can be cut and still fit in room.
func fairWidth(all []statement, room int) int {
	widths := make([]int, len(all))
	for i, st := range all {
		widths[i] = st.width()
	}
	slices.Sort(widths)
	for i, width := range widths {
		if share := room / (len(widths) - i); width > share {
			return share
		}
		room -= width
	}
	return math.MaxInt
}
