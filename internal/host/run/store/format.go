package store

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"time"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/check/cells"
)

// This file is the stored format. A field may be added if an older version can
// safely ignore it; any other change needs a migration.

// An Entry is one event of a run: a JSON head, and bytes that are kept exactly.
type Entry struct {
	Seq  int64
	Kind string
	// CRC is as read. A Database writes [Entry.Sum].
	CRC  int64
	Head string
	Data []byte
}

// The kinds of entry, and what their data is.
const (
	kindOpen    = "open"    // ctx.input
	kindCatalog = "catalog" // ctx.flows
	kindCell    = "cell"    // the source
	kindInput   = "input"   // a new ctx.input, just after the cell that brought it
	kindOutput  = "output"  // the schema of a flow's result, which the cell saw
	kindLibrary = "library" // none
	kindCall    = "call"    // the input
	kindResult  = "result"  // what the call resolved to
	kindWake    = "wake"    // none
	kindEnd     = "end"     // the outcome's value

	// Each of these is in a table of its own.
	kindSnapshot = "snapshot"
	kindFiles    = "files"
)

func newEntry(kind string, head any, data []byte) Entry {
	text, err := json.Marshal(head)
	if err != nil {
		panic(err) // the heads always encode
	}
	return Entry{Kind: kind, Head: string(text), Data: data}
}

// Sum covers the entry's place as well as its content. No database checks either.
func (e Entry) Sum(run int64) int64 {
	return int64(crc32.Update(crc32.ChecksumIEEE(fmt.Appendf(nil, "%d %d %s %s\n", run, e.Seq, e.Kind, e.Head)), crc32.IEEETable, e.Data))
}

func (e Entry) intact(run int64) bool { return e.CRC == e.Sum(run) }

// FilesRow is one set of changes to a run's files.
type FilesRow struct {
	Seq int64
	// Frame is the first that sees them.
	Frame   int
	CRC     int64
	Changes []byte
}

// Entry is what the row's checksum covers.
func (f FilesRow) Entry() Entry {
	return Entry{Seq: f.Seq, Kind: kindFiles, CRC: f.CRC, Head: fmt.Sprint(f.Frame), Data: f.Changes}
}

type openHead struct {
	Key    string      `json:"key"`
	Limits cell.Limits `json:"limits"`
	Clock  bool        `json:"clock,omitempty"`
	Seed   *uint64     `json:"seed,omitempty,string"`
	// These are missing in format 1, which means minimal and edition 1.
	Profile cell.Profile `json:"profile,omitempty"`
	Edition int          `json:"edition,omitempty"`
	Entropy []byte       `json:"entropy,omitempty"`
	Holes   []hole       `json:"holes,omitempty"`
	Build   build        `json:"build"`
	Fork    forkHead     `json:"fork,omitzero"`
}

type forkHead struct {
	// Of is the id that the parent had, and Frames how many it had.
	Of     string `json:"of"`
	Frames int    `json:"frames"`
	Forks  int    `json:"forks"`
	// Salt is the key of the first run of the line, so that a secret has one tag in all of it.
	Salt string `json:"salt"`
}

type build struct {
	Engine  string `json:"engine"`
	Image   string `json:"image"`
	Version string `json:"version"`
}

type cellHead struct {
	Frame    int         `json:"frame"`
	Name     string      `json:"name,omitempty"`
	Lang     cell.Lang   `json:"lang,omitempty"`
	Markdown bool        `json:"markdown,omitempty"`
	Limits   cell.Limits `json:"limits"`
	// Catalog is the seq of a catalog entry.
	Catalog int64  `json:"catalog"`
	NowMs   int64  `json:"nowMs,omitempty"`
	Holes   []hole `json:"holes,omitempty"`
	Label   string `json:"label,omitempty"`
}

type inputHead struct {
	Holes []hole `json:"holes,omitempty"`
}

type outputHead struct {
	Flow string `json:"flow"`
}

type libraryHead struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

type callHead struct {
	Index      int      `json:"index"`
	Flow       string   `json:"flow"`
	At         string   `json:"at,omitempty"`
	State      string   `json:"state"`
	Idempotent bool     `json:"idempotent,omitempty"`
	Redacted   bool     `json:"redacted,omitempty"`
	Progress   progress `json:"progress"`

	Approval *cell.Approval `json:"approval,omitempty"`
}

// eventHead is that of a result or a wake.
type eventHead struct {
	Index    int      `json:"index"`
	Failed   bool     `json:"failed,omitempty"`
	NowMs    int64    `json:"nowMs,omitempty"`
	Progress progress `json:"progress"`
	// Trace has no flow, which may hold a secret: the call's entry has that.
	Trace cell.CallTrace `json:"trace,omitzero"`
}

type progress struct {
	Exchanges int   `json:"exchanges"`
	ComputeUs int64 `json:"computeUs"`
	TotalUs   int64 `json:"totalUs"`
}

func storedProgress(p cells.Progress) progress {
	return progress{p.Exchanges, p.Compute.Microseconds(), p.Total.Microseconds()}
}

func (p progress) read() cells.Progress {
	return cells.Progress{Exchanges: p.Exchanges, Compute: time.Duration(p.ComputeUs) * time.Microsecond, Total: time.Duration(p.TotalUs) * time.Microsecond}
}

type endHead struct {
	Outcome   cell.Outcome `json:"outcome"`
	Prints    string       `json:"prints,omitempty"`
	Warnings  []string     `json:"warnings,omitempty"`
	Files     []cell.File  `json:"files,omitempty"`
	Usage     cell.Usage   `json:"usage"`
	Void      bool         `json:"void,omitempty"`
	Cut       string       `json:"cut,omitempty"`
	Exchanges int          `json:"exchanges"`
	Position  int64        `json:"position,omitempty"`
	Digest    string       `json:"digest,omitempty"`
	Redacted  bool         `json:"redacted,omitempty"`
	Build     build        `json:"build"`
}

type snapshotHead struct {
	Frames      int            `json:"frames"`
	Build       build          `json:"build"`
	Bindings    []cell.Binding `json:"bindings,omitempty"`
	Checkpoints []string       `json:"checkpoints,omitempty"`
	Files       *wholeFiles    `json:"files,omitempty"`
}
