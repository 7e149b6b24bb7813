package smoke

import (
	"encoding/json"

	"github.com/cellblock-run/cellblock/engine"
	"github.com/cellblock-run/cellblock/internal/wire"
)

// checkHTML judges a page. The lines of source are those of its file.
func checkHTML(_ *engine.Instance, _ wire.Smoke, _ string, _ json.RawMessage) (wire.Verdict, string) {
	return wire.Verdict{Status: inconclusive, Message: "HTML is not checked."}, ""
}
