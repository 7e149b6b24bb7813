// Package report writes smoke verdicts and policy findings for people and for CI.
//
// Every field of an [Item] may come from untrusted code. In each format it stays
// text: it can't move a terminal's cursor, start a workflow command or end an
// XML element.
package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
)

// Format is an output format. It can be the value of a command-line flag.
type Format string

// The formats. All but JUnit write each item as it comes.
const (
	Text   Format = "text"
	JSON   Format = "json"
	JUnit  Format = "junit"
	GitHub Format = "github"
)

// Set refuses a name that is not a format's.
func (f *Format) Set(name string) error {
	if !slices.Contains([]Format{Text, JSON, JUnit, GitHub}, Format(name)) {
		return fmt.Errorf("unknown format %q: want text, json, junit or github", name)
	}
	*f = Format(name)
	return nil
}

func (f *Format) String() string { return string(*f) }

// Type names the flag's value in help.
func (*Format) Type() string { return "format" }

// Level is how CI should take an item.
type Level int

// The levels, and what each is in JUnit and on GitHub.
const (
	Pass    Level = iota // passes; no annotation
	Info                 // passes; a notice
	Warning              // passes; a warning
	Skipped              // is skipped; a warning
	Error                // fails; an error
)

// Item is one verdict or finding.
type Item struct {
	Level Level
	// Label is the word that people see, such as "ok", "failed" or "warning".
	Label string
	File  string
	// Line counts from 1; 0 is none.
	Line int
	// Name says what spoke or broke: a check's id, or a phase.
	Name string
	// Case, if a file has several items, is added to the name of the JUnit test
	// case. CI follows a test by that name, so it must not depend on the outcome.
	Case    string
	Message string
	// Detail follows the message: a source line or a stack.
	Detail   string
	Warnings []string
	Findings []Finding
	Elapsed  time.Duration
	// JSON is the value that the JSON format writes, on one line.
	JSON any
}

// Finding is a likely fault in an item's file, beside its verdict.
type Finding struct {
	Kind, Message string
	// Line counts from 1; 0 is none.
	Line int
	// Fatal says that its kind fails the item.
	Fatal bool
}

// Writer writes items in one format. It is not safe for concurrent use.
type Writer struct {
	out    io.Writer
	format Format
	suite  string
	cases  []junitCase
	labels []string
	counts map[string]int
}

// New returns a Writer. suite names the command, such as "smoke". The zero Format is Text.
func New(out io.Writer, format Format, suite string) *Writer {
	return &Writer{out: out, format: format, suite: suite, counts: map[string]int{}}
}

// Write adds an item.
func (w *Writer) Write(item Item) error {
	if w.counts[item.Label]++; w.counts[item.Label] == 1 {
		w.labels = append(w.labels, item.Label)
	}
	var text string
	switch w.format {
	case JUnit:
		w.cases = append(w.cases, newJUnitCase(w.suite, item))
		return nil
	case JSON:
		var err error
		if text, err = jsonLine(item.JSON); err != nil {
			return err
		}
	case GitHub:
		text = annotations(w.suite, item)
	default:
		text = textLines(item)
	}
	_, err := io.WriteString(w.out, text)
	return err
}

// Close writes what could not be streamed. It does not close the destination.
func (w *Writer) Close() error {
	if w.format == JUnit {
		return writeJUnit(w.out, w.suite, w.cases)
	}
	return nil
}

// Summary counts the items by label, such as "3 ok, 1 failed". It is empty if there were none.
func (w *Writer) Summary() string {
	parts := make([]string, len(w.labels))
	for i, label := range w.labels {
		parts[i] = fmt.Sprintf("%d %s", w.counts[label], Line(label))
	}
	return strings.Join(parts, ", ")
}
