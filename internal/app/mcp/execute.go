package mcp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/run/tree"
)

const executeSchema = `{
  "type": "object",
  "properties": {
    "code": {"type": "string", "description": "The cell's source."},
    "lang": {"type": "string", "enum": ["js", "ts"], "description": "Default: js. With ts, types are stripped, not checked."},
    "files": {"type": "object", "description": "Files to write first, in the standard profile: each name's text, or {\"$bytes\":\"base64\"}.", "additionalProperties": {"anyOf": [{"type": "string"}, {"type": "object"}]}},
    "reset": {"type": "boolean", "description": "Discard every name first, and start a new realm."}
  },
  "required": ["code"],
  "additionalProperties": false
}`

func executeTool(o Options) *mcp.Tool {
	return &mcp.Tool{
		Name: "execute", Title: "Run code", InputSchema: json.RawMessage(executeSchema),
		Description: description(o),
		Annotations: &mcp.ToolAnnotations{OpenWorldHint: new(len(o.Flows) > 0), DestructiveHint: new(len(o.Flows) > 0)},
	}
}

func (s *Server) execute(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	var args struct {
		Code  *string     `json:"code"`
		Lang  cell.Lang   `json:"lang"`
		Files tree.Inline `json:"files"`
		Reset bool        `json:"reset"`
	}
	switch err := readArguments(request, &args); {
	case err != nil:
		return nil, err
	case args.Code == nil:
		return nil, errors.New(`invalid arguments: "code" is required`)
	case args.Lang != "" && args.Lang != cell.JavaScript && args.Lang != cell.TypeScript:
		return nil, errors.New(`invalid arguments: "lang" is "js" or "ts"`)
	}
	session := s.sessionOf(request.Session)
	select {
	case session.turn <- struct{}{}:
		defer func() { <-session.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if id := request.Params.RequestState; id == "" {
		if err := s.start(ctx, session, cell.Cell{Source: *args.Code, Lang: args.Lang}, args.Files, args.Reset); err != nil {
			return nil, err
		}
	} else if r := session.running; r != nil && r.asked != nil && r.asked.id == id {
		r.asked.take(request)
		r.asked = nil
	} else {
		return nil, errors.New("that question is no longer open, so nothing was decided and the cell was not run again")
	}
	ended := session.running
	if asking := session.await(ctx, request); asking != nil {
		return asking, nil
	}
	if errors.Is(ended.err, ErrRealmGone) {
		session.discard()
	}
	if ended.err != nil {
		return nil, ended.err
	}
	return &mcp.CallToolResult{
		Content: contentOf(ended.frame, session.realm), StructuredContent: ended.frame, IsError: ended.frame.Outcome.Failed(),
	}, nil
}

// start begins a frame, in place of any whose question was never answered.
func (s *Server) start(ctx context.Context, session *session, c cell.Cell, files tree.Inline, reset bool) error {
	if session.stop(); reset {
		session.discard()
	}
	if session.realm == nil {
		realm, err := s.options.Open(ctx, session.approve)
		if err != nil {
			return err
		}
		session.realm = realm
	}
	if len(files) > 0 {
		if err := session.realm.WriteFiles(files.All); err != nil {
			if errors.Is(err, ErrRealmGone) {
				session.discard()
			}
			return err
		}
	}
	session.begin(ctx, s.life, c)
	return nil
}

func readArguments(request *mcp.CallToolRequest, into any) error {
	if len(request.Params.Arguments) == 0 {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(request.Params.Arguments))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("invalid arguments: %q can't be a JSON %s", cmp.Or(wrong.Field, "arguments"), wrong.Value)
	} else if err != nil {
		return fmt.Errorf("invalid arguments: %s", strings.TrimPrefix(err.Error(), "json: "))
	}
	return nil
}
