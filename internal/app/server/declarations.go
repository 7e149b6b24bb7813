package server

import (
	"cmp"
	"io"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/flow"
	"github.com/cellblock-run/cellblock/internal/app/server/runs"
)

// showDeclarations gives the tenant's flows as TypeScript, for a model's prompt.
func (s *Server) showDeclarations(x *exchange) error {
	terms, profile := x.tenant.Terms(), cell.Profile(x.request.URL.Query().Get("profile"))
	if err := profile.Validate(); err != nil {
		return invalid("The query can't be used: %v.", err)
	}
	return x.replyText(terms.Flows.Declarations(cmp.Or(profile, terms.Profile)))
}

type declarationsRequest struct {
	Profile cell.Profile `json:"profile"`
	Flows   cell.Catalog `json:"flows"`
}

// declareFlows is showDeclarations with the client's flows among the tenant's.
func (s *Server) declareFlows(x *exchange) error {
	var request declarationsRequest
	if err := x.read(&request); err != nil {
		return err
	}
	if err := request.Profile.Validate(); err != nil {
		return invalid("The body can't be used: %v.", err)
	}
	terms := x.tenant.Terms()
	profile := cmp.Or(request.Profile, terms.Profile)
	if len(request.Flows) == 0 {
		return x.replyText(terms.Flows.Declarations(profile))
	}
	// The text is written anew, and a large catalog takes long, so it waits its turn as a frame does.
	slot, err := x.tenant.Admit(x.context(), 0)
	if err != nil {
		return err
	}
	defer slot.Release()
	catalog, err := runs.Catalog(request.Flows, terms.Flows)
	if err != nil {
		return err
	}
	text := flow.DeclarationsFor(profile, catalog)
	slot.Release()
	return x.replyText(text)
}

func (x *exchange) replyText(text string) error {
	if err := x.awaitRoom(int64(len(text))); err != nil {
		return err
	}
	x.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = io.WriteString(x, text) // only the connection can fail
	return nil
}
