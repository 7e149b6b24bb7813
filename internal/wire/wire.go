// Package wire is all that a supervisor and a worker say to each other.
//
// The supervisor asks and the worker answers, one [ipc.Message] at a time: a kind,
// a small JSON body, and a blob of bulk. This file has what every job shares, and
// the table of what may answer what. Each job's bodies are in a file of its own.
package wire

import (
	"encoding/json"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/shared/clip"
	"github.com/cellblock-run/cellblock/ipc"
)

// The jobs that a worker can be started for.
const (
	JobCell   = "cell"
	JobModule = "module"
	JobSmoke  = "smoke"
	JobLive   = "live"
	// JobKit builds an image from a user's app.
	JobKit = "kit"
	// JobPackages builds an image for cells from a user's packages.
	JobPackages = "packages"
	// JobSealed builds an image from a user's bundle, or calls the bundle in one.
	JobSealed = "sealed"
	// JobProbe is the doctor's. It needs no assets.
	JobProbe = "probe"
)

// A Phase is what a worker may answer to one request.
type Phase struct {
	Answers []string
	MaxBlob int64
}

// PhaseOf returns the phase that a request begins. An entry begins none: the
// phase in which the worker asked its question goes on.
func PhaseOf(request string) Phase {
	allow := func(maxBlob int64, answers ...string) Phase { return Phase{answers, maxBlob} }
	switch request {
	case KindEval, KindResult:
		return allow(MaxWaitingBytes, KindCalls, KindCut, KindFrame, KindLarge, KindFlows, KindTree, KindLibrary)
	case KindSend:
		return allow(cell.MaxValueBytes, KindFrame)
	case KindStop:
		return allow(MaxWaitingBytes, KindCut)
	case KindFinish:
		return allow(0, KindFrame, KindFlows)
	case KindSave:
		return allow(MaxSnapshotBytes, KindSnapshot)
	case KindLoad:
		return allow(0, KindLoaded)
	case KindImport, KindChecks, KindCheck:
		return allow(cell.MaxValueBytes, KindLook, KindRead, KindDone)
	case KindSmoke:
		return allow(MaxMarkup, KindLook, KindRead, KindVerdict)
	case KindVersions:
		return allow(MaxMarkup, KindVerdict)
	case KindMount, KindProps, KindEvent, KindReply, KindWake, KindMore:
		return allow(MaxLiveMessage, KindUpdate, KindFailed, KindOffer, KindMeasure)
	case KindBuild:
		return allow(ChunkBytes, KindLook, KindRead, KindList, KindChunk, KindFailed)
	case KindNext:
		return allow(ChunkBytes, KindChunk, KindBuilt)
	case KindCall:
		return allow(cell.MaxValueBytes, KindOutput, KindFailed)
	case KindTry:
		return allow(0, KindSurvived)
	}
	return Phase{}
}

// Message encodes body, which must be one of this package's types or nil.
func Message(kind string, body any, blob []byte) ipc.Message {
	data, err := json.Marshal(body)
	if err != nil {
		panic(err) // these types always encode
	}
	return ipc.Message{Kind: kind, Body: data, Blob: blob}
}

// The kinds of note, which reach the supervisor even if the worker is then killed.
// A path is a module's, and is empty in other jobs.
const (
	// NotePrint is a statement's full size as a uvarint, a path, a NUL and its text.
	NotePrint = 'p'
	// NoteSkipped is the request's count of unprinted statements, as a uvarint.
	NoteSkipped = 's'
	// NoteCompiling is the path of what the compiler has until the next NoteRunning.
	NoteCompiling = 'c'
	// NoteRunning is the path of what now runs.
	NoteRunning = 'r'
)

// PrintIntake is how many times its print budget a frame or a step may send.
const PrintIntake = 16

// Cut is why the guest was cut short.
type Cut string

// The reasons for a cut.
const (
	CutTime    Cut = "time"
	CutSteps   Cut = "steps"
	CutMemory  Cut = "memory"
	CutCalls   Cut = "calls"
	CutStopped Cut = "stopped"
)

// Known reports whether c is one of the reasons.
func (c Cut) Known() bool {
	return c == CutTime || c == CutSteps || c == CutMemory || c == CutCalls || c == CutStopped
}

// Limit is the JSON name of the limit behind c, or "".
func (c Cut) Limit() string {
	return map[Cut]string{CutTime: "timeMs", CutSteps: "steps", CutMemory: "memoryBytes", CutCalls: "calls"}[c]
}

// KindFailed is an answer whose body is a Failure.
const KindFailed = "failed"

// Failure is why a user's code gave no result, in a job other than cells.
type Failure struct {
	// Type is one of the Fail constants. Cut says which limit, if the engine met one.
	Type                 string
	Cut                  Cut    `json:",omitempty"`
	Name, Message, Stack string `json:",omitempty"`
	// File and Line are where the fault lies.
	File string `json:",omitempty"`
	Line int    `json:",omitempty"`
}

func (f *Failure) Error() string { return f.Message }

// The types of Failure. Modules have the first four.
const (
	FailImport     = "import"
	FailPermission = "permission"
	FailStalled    = "stalled"
	FailLimit      = "limit"
	FailCompile    = "compile"
	FailThrew      = "threw"
	// FailSize is a live update that is over its cap.
	FailSize = "size"
)

// MaxText bounds each warning, and each text of a Failure or a Verdict. The worker
// clips to these, and the supervisor again.
const (
	MaxText     = 8 << 10
	MaxWarnings = 50
)

// ClipText cuts text to MaxText, the mark included.
func ClipText(text string) string {
	const mark = " [cut]"
	if len(text) <= MaxText {
		return text
	}
	return clip.Marked(text, MaxText-len(mark), mark)
}
