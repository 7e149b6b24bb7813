package main

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// A row compares our figure with a peer's, or with another of our own.
type row struct {
	work, beside string
	ours, peer   figure
	// The target bounds ours/peer. With neither, the ratio is only reported.
	atMost, atLeast float64
}

// A figure is a number to divide, and how it reads. The zero figure is a peer
// that is not installed.
type figure struct {
	value float64
	text  string
}

// times are samples of one piece of work.
type times []time.Duration

func (t times) quantile(q float64) time.Duration {
	return slices.Sorted(slices.Values(t))[int(q*float64(len(t)-1)+0.5)]
}

func (t times) median() time.Duration { return t.quantile(0.5) }

// figure is the median, with the 99th percentile beside it.
func (t times) figure() figure {
	if len(t) == 0 {
		return figure{}
	}
	return figure{t.median().Seconds(), fmt.Sprintf("%s (p99 %s)", millis(t.median()), millis(t.quantile(0.99)))}
}

func millis(d time.Duration) string {
	ms := d.Seconds() * 1000
	if ms >= 100 {
		return fmt.Sprintf("%.0f ms", ms)
	}
	return fmt.Sprintf("%.3g ms", ms)
}

func duration(d time.Duration) figure { return figure{d.Seconds(), millis(d)} }

func megabytes(bytes int64) figure {
	return figure{float64(bytes), fmt.Sprintf("%.1f MB", float64(bytes)/1e6)}
}

func number(n float64, unit string) figure { return figure{n, fmt.Sprintf("%.0f %s", n, unit)} }

func (r row) ratio() float64 { return r.ours.value / r.peer.value }

func (r row) met() bool {
	return (r.atMost == 0 || r.ratio() <= r.atMost) && r.ratio() >= r.atLeast
}

func table(rows []row) string {
	var out strings.Builder
	out.WriteString("| Work | Cellblock | Beside | Its figure | Ratio | Target |\n|---|---|---|---|---|---|\n")
	for _, r := range rows {
		if r.peer == (figure{}) {
			fmt.Fprintf(&out, "| %s | %s | %s | not installed | | |\n", r.work, r.ours.text, r.beside)
			continue
		}
		target := ""
		if r.atMost > 0 {
			target = fmt.Sprintf("at most %.3g: ", r.atMost)
		} else if r.atLeast > 0 {
			target = fmt.Sprintf("at least %.3g: ", r.atLeast)
		}
		if target != "" {
			target += map[bool]string{true: "met", false: "**missed**"}[r.met()]
		}
		fmt.Fprintf(&out, "| %s | %s | %s | %s | %.3g | %s |\n", r.work, r.ours.text, r.beside, r.peer.text, r.ratio(), target)
	}
	return out.String()
}
