package flow

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/flows/traceparent"
	"github.com/cellblock-run/cellblock/internal/host/outbound"
	"github.com/cellblock-run/cellblock/internal/shared/value"
)

// FetchOptions says what a fetch flow may reach.
type FetchOptions struct {
	// Allow lists URL prefixes, matched by origin and by whole path segments.
	// Default: nothing. A name that resolves to a private, loopback or link-local
	// address is refused unless an entry has that address and port as its origin.
	Allow []string
	// Methods lists the HTTP methods. Default: GET alone.
	Methods []string
	// MaxBodyBytes bounds a response's body, while it is read. Default 4 MiB.
	MaxBodyBytes int64
}

// Fetch makes a flow that takes {url, method?, headers?, body?} and gives
// {status, headers, body}. A body that is not UTF-8 comes as base64, with
// "encoding":"base64" beside it, and may be sent so too.
//
// Of the cell's headers only Accept and Content-Type go out. No cookie passes
// either way, no proxy is used, and a redirect is returned, not followed. The
// flow is Idempotent if its methods only read.
func Fetch(o FetchOptions) (cell.Flow, error) {
	return newFetch(o, outbound.System())
}

type fetcher struct {
	*sender
	methods []string
}

const fetchSchema = `{"type":"object","required":["url"],"additionalProperties":false,"properties":{` +
	`"url":{"type":"string"},"method":{"type":"string"},` +
	`"headers":{"type":"object","additionalProperties":{"type":"string"},"description":"Only Accept and Content-Type are sent."},` +
	`"body":{"description":"A string is sent as it is, and anything else as JSON."},` +
	`"encoding":{"const":"base64","description":"The body is a string of base64."}}}`

func newFetch(o FetchOptions, outside outbound.Network) (cell.Flow, error) {
	allow, err := parseAllowlist(o.Allow)
	if err != nil {
		return cell.Flow{}, err
	}
	f := new(fetcher)
	if f.sender, err = newSender(outside, allow, o.MaxBodyBytes); err != nil {
		return cell.Flow{}, err
	}
	if o.Methods == nil {
		o.Methods = []string{http.MethodGet}
	}
	reads, writes := []string{"GET", "HEAD", "OPTIONS"}, []string{"POST", "PUT", "PATCH", "DELETE"}
	onlyReads := true
	for _, method := range o.Methods {
		method = strings.ToUpper(method)
		if known := slices.Concat(reads, writes); !slices.Contains(known, method) {
			return cell.Flow{}, fmt.Errorf("unknown method %q; want one of %s", method, strings.Join(known, ", "))
		}
		f.methods, onlyReads = append(f.methods, method), onlyReads && slices.Contains(reads, method)
	}
	return cell.Flow{
		Description: "Makes an HTTP request and gives {status, headers, body}, with body a string. Redirects are not followed. " + f.terms(),
		Input:       json.RawMessage(fetchSchema),
		Idempotent:  onlyReads,
		Run:         f.run,
	}, nil
}

func (f *fetcher) terms() string {
	return fmt.Sprintf("Allowed: %s under %s.", cmp.Or(strings.Join(f.methods, ", "), "no method"), f.allow)
}

func (f *fetcher) run(ctx context.Context, call cell.Call) (json.RawMessage, error) {
	request, err := f.request(ctx, call.Input)
	if err != nil {
		return nil, err
	}
	response, body, err := f.send(request)
	if err != nil {
		return nil, err
	}
	return encodeResponse(response, body)
}

func (f *fetcher) request(ctx context.Context, input json.RawMessage) (*http.Request, error) {
	var in struct {
		URL      string            `json:"url"`
		Method   string            `json:"method"`
		Headers  map[string]string `json:"headers"`
		Body     json.RawMessage   `json:"body"`
		Encoding string            `json:"encoding"`
	}
	if err := json.Unmarshal(input, &in); err != nil {
		return nil, undecodable(err)
	}
	t, err := parseTarget(in.URL)
	if err != nil {
		return nil, failure(cell.CapabilityRefused, f.terms(), "the URL is refused: %s", head(err.Error()))
	}
	method := strings.ToUpper(cmp.Or(in.Method, http.MethodGet))
	if !f.allow.allows(t) || !slices.Contains(f.methods, method) {
		return nil, failure(cell.CapabilityRefused, f.terms(), "%s is not allowed", head(method+" "+t.String()))
	}

	header := http.Header{"User-Agent": {""}} // empty, or Go sends its own
	var body []byte
	if in.Encoding == "base64" {
		if json.Unmarshal(in.Body, &body) != nil {
			return nil, failure(cell.InvalidInput, hintInput, "input.body is not base64")
		}
	} else if text := ""; json.Unmarshal(in.Body, &text) == nil {
		body = []byte(text)
	} else if body = in.Body; len(body) > 0 {
		header.Set("Content-Type", "application/json")
	}
	for name, value := range in.Headers {
		if name = http.CanonicalHeaderKey(name); name == "Accept" || name == "Content-Type" {
			if strings.ContainsAny(value, "\r\n\x00") {
				return nil, failure(cell.InvalidInput, hintInput, "input.headers: the value of %s must be one line", name)
			}
			header.Set(name, value)
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, t.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	// Only the random ids: tracestate is a client's text, and a cell may fetch from strangers.
	if trace, ok := traceparent.From(ctx); ok {
		header.Set("Traceparent", trace.Parent)
	}
	request.Header = header
	return request, nil
}

func encodeResponse(response *http.Response, body []byte) (json.RawMessage, error) {
	out := struct {
		Status   int               `json:"status"`
		Headers  map[string]string `json:"headers"`
		Body     string            `json:"body"`
		Encoding string            `json:"encoding,omitempty"`
	}{Status: response.StatusCode, Headers: map[string]string{}, Body: strings.TrimPrefix(string(body), "\ufeff")}
	for name, values := range response.Header {
		if name = strings.ToLower(name); !strings.HasPrefix(name, "set-cookie") {
			out.Headers[name] = strings.Join(values, ", ")
		}
	}
	if !utf8.Valid(body) {
		out.Body, out.Encoding = base64.StdEncoding.EncodeToString(body), "base64"
	}
	return value.Marshal(out)
}
