package smoke

import (
	"encoding/json"
	"fmt"

	"github.com/cellblock-run/cellblock/engine"
	"github.com/cellblock-run/cellblock/internal/wire"
	"github.com/cellblock-run/cellblock/internal/worker/link"
	"github.com/cellblock-run/cellblock/ipc"
)

// Handle answers a worker's one request.
func Handle(inst *engine.Instance, fs link.FS, m ipc.Message) (ipc.Message, error) {
	if m.Kind == wire.KindVersions {
		var verdict wire.Verdict
		err := ask(inst, &verdict.Libraries, "smokeVersions")
		return wire.Message(wire.KindVerdict, verdict, nil), err
	}
	var request wire.Smoke
	if err := json.Unmarshal(m.Body, &request); err != nil {
		return ipc.Message{}, fmt.Errorf("read a %q request: %w", m.Kind, err)
	}
	source, rest := string(m.Blob[:request.SourceSize]), m.Blob[request.SourceSize:]
	around, err := surround(inst, fs, request.Name, source, rest[:request.SetupSize])
	if err != nil {
		return ipc.Message{}, err
	}
	verdict, markup := Check(inst, request, source, rest[request.SetupSize:])
	verdict.FollowUp = around.followUp
	if len(markup) > request.MaxMarkup { // the kit counts characters, not bytes
		markup, verdict.MarkupDropped = "", true
	}
	return wire.Message(wire.KindVerdict, verdict, []byte(markup)), nil
}
