package flow

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/flows/openapi"
	"github.com/cellblock-run/cellblock/internal/host/flows/traceparent"
	"github.com/cellblock-run/cellblock/internal/shared/value"
)

func (a *api) call(ctx context.Context, op *openapi.Operation, base *target, call cell.Call) (json.RawMessage, error) {
	request, err := a.request(ctx, op, base, call.Input)
	if err != nil {
		return nil, err
	}
	response, body, err := a.send(request)
	if refused, ok := errors.AsType[*cell.Failure](err); ok && refused.Code == cell.CapabilityRefused {
		return nil, failure(refused.Code, `The host must add that address to the API's "addresses".`, "%s", refused.Message)
	} else if err != nil {
		return nil, err
	}
	return a.result(op, response, body)
}

func (a *api) request(ctx context.Context, op *openapi.Operation, base *target, input json.RawMessage) (*http.Request, error) {
	r, err := op.Request(input)
	if err != nil {
		return nil, failure(cell.InvalidInput, hintInput, "%s", head(err.Error()))
	}
	for _, other := range a.guarded {
		if _, kept := a.flows[other]; other.Takes(r) && (!kept || !a.flows[op].Approval) {
			return nil, failure(cell.CapabilityRefused, hintInput, "%s %s is the path of another operation, which this flow may not call", op.Method, head(r.Path))
		}
	}
	// An object's fields can become parameters of any name.
	pairs := slices.DeleteFunc(r.Query, func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		name, _ = url.QueryUnescape(name)
		return a.query.Has(name)
	})
	if len(a.query) > 0 {
		pairs = append(pairs, a.query.Encode())
	}
	t, err := parseTarget(strings.TrimSuffix(base.String(), "/") + r.Path + "?" + strings.Join(pairs, "&"))
	if err != nil {
		return nil, failure(cell.InvalidInput, hintInput, "input makes a URL that is refused: %s", head(err.Error()))
	} else if !(allowlist{base}).allows(t) {
		return nil, failure(cell.CapabilityRefused, hintRetry, "%s is outside the API's base URL", head(r.Path))
	}
	request, err := http.NewRequestWithContext(ctx, op.Method, t.String(), bytes.NewReader(r.Body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "cellblock") // some APIs refuse a request with none
	maps.Copy(request.Header, r.Header)
	if _, traced := traceparent.From(ctx); traced {
		request.Header.Del("Tracestate") // the cell's, if the spec has such a parameter
		traceparent.Each(ctx, request.Header.Set)
	}
	maps.Copy(request.Header, a.header)
	request.Host = cmp.Or(a.header.Get("Host"), request.Host)
	return request, nil
}

func (a *api) result(op *openapi.Operation, response *http.Response, body []byte) (json.RawMessage, error) {
	// Secrets go first, since one that is cut short or in base64 would not be found.
	excerpt := func() string { return head(a.secrets.Text(string(body))) }
	answered := fmt.Sprintf("%s %s answered %d %s", op.Method, op.Path, response.StatusCode, http.StatusText(response.StatusCode))
	location := a.secrets.Text(response.Header.Get("Location"))
	switch status := response.StatusCode; {
	case status >= 400 && response.Header.Get("Retry-After") != "":
		return nil, failure(cell.FlowFailed, hintRetry, "%s (Retry-After: %.40s): %s", answered, response.Header.Get("Retry-After"), excerpt())
	case status >= 400:
		return nil, failure(cell.FlowFailed, hintRetry, "%s", strings.TrimSuffix(answered+": "+excerpt(), ": "))
	case status == http.StatusNotModified:
		return json.RawMessage("null"), nil
	case status >= 300 && op.Redirects:
		return value.Marshal(map[string]any{"status": status, "location": location})
	case status >= 300:
		return nil, failure(cell.FlowFailed, "Redirects are not followed. The request may have had its effect.", "%s, a redirect to %q", answered, head(location))
	}
	text, kind := bytes.TrimPrefix(body, []byte("\ufeff")), openapi.KindOf(response.Header.Get("Content-Type"))
	switch isText := utf8.Valid(text); {
	case len(body) == 0 && (op.OnlyJSON || kind != openapi.Text && kind != openapi.Binary || op.Method == "HEAD" || response.StatusCode == 204):
		return json.RawMessage("null"), nil
	case (kind == openapi.JSON || kind == openapi.Unspecified || op.OnlyJSON) && isText && json.Valid(text):
		return bytes.TrimSpace(text), nil
	case kind == openapi.JSON:
		return nil, failure(cell.FlowFailed, hintRetry, "%s, but its JSON is malformed: %s", answered, excerpt())
	case kind != openapi.Binary && isText:
		return value.Marshal(string(text))
	}
	return value.Marshal(map[string][]byte{"$bytes": []byte(a.secrets.Text(string(body)))})
}
