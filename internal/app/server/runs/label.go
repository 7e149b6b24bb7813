package runs

import (
	"encoding/json"
	"fmt"
	"maps"
	"time"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/app/server/refusal"
	"github.com/cellblock-run/cellblock/internal/app/server/tenant"
	"github.com/cellblock-run/cellblock/internal/host/run"
)

// label is what is stored beside a durable run, and beside a cell that brings its own flows.
type label struct {
	Hosted cell.Catalog `json:"hosted,omitempty"`
	Pinned time.Time    `json:"clock,omitzero"`
}

// MaxCatalogBytes bounds the JSON of the hosted flows.
const MaxCatalogBytes = 1 << 20

func (l label) text(durable bool) (string, error) {
	text, err := json.Marshal(l)
	if len(text) > MaxCatalogBytes || durable && len(text) > run.MaxLabelBytes {
		err = refusal.New(refusal.InvalidRequest, "The flows are %d bytes of JSON. They may be %d, or in a durable run %d.", len(text), MaxCatalogBytes, run.MaxLabelBytes)
	}
	return string(text), err
}

func readLabel(t *tenant.Tenant, text string) (l label, err error) {
	if err := json.Unmarshal([]byte(text), &l); err != nil {
		return l, fmt.Errorf("the run's stored flows can't be read: %w", err)
	}
	l.Hosted = withoutTenants(t, l.Hosted)
	return l, nil
}

// withoutTenants lets a flow that the tenant has been given since take the name. It changes hosted.
func withoutTenants(t *tenant.Tenant, hosted cell.Catalog) cell.Catalog {
	own := t.Terms().Flows.Catalog
	maps.DeleteFunc(hosted, func(name string, _ cell.Flow) bool { return own[name].Run != nil })
	return hosted
}
