package flow

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/flows/openapi"
	"github.com/cellblock-run/cellblock/internal/host/flows/redact"
	"github.com/cellblock-run/cellblock/internal/host/outbound"
	"github.com/cellblock-run/cellblock/internal/shared/textfile"
)

// OpenAPIOptions describes an HTTP API.
type OpenAPIOptions struct {
	// Name is the prefix of its flows' names.
	Name string
	// Spec is its OpenAPI 3.0 or 3.1 document, as JSON or YAML.
	Spec []byte
	// BaseURL is where the spec's paths start. Default: the first of the spec's servers.
	BaseURL string
	// Addresses are the private or loopback addresses that its host's name may resolve to. Default: none.
	Addresses []string
	// Headers and Query go with every request, and win over a cell's. Those whose
	// names suggest a credential are redacted.
	Headers, Query map[string]string
	// Secrets are more values to redact from results and errors.
	Secrets []string
	// MaxBodyBytes bounds a response's body, while it is read. Default 4 MiB.
	MaxBodyBytes int64
	// Rules choose and mark the operations. For TrustHints, GET, HEAD and OPTIONS
	// only read, and any other method may destroy.
	Rules Rules
}

// OpenAPI makes each operation the flow NAME.OPERATION_ID. Its input has the
// operation's parameters by name, and body. Its value is the response's body: JSON
// as it is, text as a string and anything else as {"$bytes":"base64"}. A status of
// 400 or more is flow_failed.
//
// As with [Fetch], no cookie passes, no proxy is used and no redirect is followed.
// Nothing is sent until a flow is called, and no other document is ever read.
func OpenAPI(o OpenAPIOptions) (cell.Catalog, error) { return newOpenAPI(o, outbound.System()) }

// api is what the flows of one spec share.
type api struct {
	*sender
	header  http.Header
	query   url.Values
	secrets *redact.Secrets
	// guarded are the operations that are left out or need approval.
	guarded []*openapi.Operation
	flows   map[*openapi.Operation]cell.Flow
}

func newOpenAPI(o OpenAPIOptions, outside outbound.Network) (cell.Catalog, error) {
	a := &api{
		header: http.Header{}, query: url.Values{}, flows: map[*openapi.Operation]cell.Flow{},
		secrets: redact.New(slices.Concat(o.Secrets, redact.Named(o.Headers), redact.Named(o.Query))...),
	}
	catalog, err := a.open(o, outside)
	if err != nil {
		return nil, a.secrets.Error(fmt.Errorf("the API %q: %w", o.Name, err))
	}
	return catalog, nil
}

func (a *api) open(o OpenAPIOptions, outside outbound.Network) (cell.Catalog, error) {
	if err := a.preset(o); err != nil {
		return nil, err
	}
	text, err := textfile.Decode(o.Spec)
	var spec *openapi.Spec
	if err == nil {
		spec, err = openapi.Read(text)
	}
	if err != nil {
		return nil, fmt.Errorf("its spec: %w", err)
	}
	kept, err := a.choose(o, spec.Operations)
	if err != nil {
		return nil, err
	}
	if err := spec.Build(kept, func(in, name string) bool {
		return in == "header" && a.header[name] != nil || in == "query" && a.query.Has(name)
	}); err != nil {
		return nil, fmt.Errorf("its spec: %w", err)
	}
	catalog, bases := cell.Catalog{}, map[string]*target{}
	for _, op := range kept {
		server := cmp.Or(o.BaseURL, op.Server)
		if bases[server] == nil {
			if bases[server], err = parseBase(server, o.BaseURL != ""); err != nil {
				return nil, err
			}
		}
		f, base := a.flows[op], bases[server]
		f.Description, f.Input, f.Output, f.ChecksInput = op.Description, op.Input, op.Output, true
		f.Run = func(ctx context.Context, call cell.Call) (json.RawMessage, error) { return a.call(ctx, op, base, call) }
		catalog[o.Name+"."+op.Name] = a.secrets.Flow(f)
	}
	allow, err := withAddresses(slices.Collect(maps.Values(bases)), o.Addresses)
	if err == nil {
		a.sender, err = newSender(outside, allow, o.MaxBodyBytes)
	}
	return catalog, err
}

func (a *api) preset(o OpenAPIOptions) error {
	if o.Name == "" {
		return errors.New("it needs a name")
	}
	for name, text := range o.Headers {
		if text = strings.TrimSpace(text); strings.ContainsFunc(text, unicode.IsControl) {
			return fmt.Errorf("the header %s must be one line of text", name)
		} else if name == "" || strings.ContainsAny(name, " :\r\n") {
			return fmt.Errorf("%q is no name for a header", name)
		}
		a.header.Set(name, text)
	}
	for name, text := range o.Query {
		a.query.Set(name, text)
	}
	return nil
}

func (a *api) choose(o OpenAPIOptions, all []*openapi.Operation) (kept []*openapi.Operation, err error) {
	var names []string
	for _, op := range all {
		hint := mayDestroy
		if slices.Contains([]string{"GET", "HEAD", "OPTIONS"}, op.Method) {
			hint = onlyReads
		}
		f, ok := o.Rules.apply(op.Name, hint, cell.Flow{})
		if names = append(names, op.Name); ok {
			kept, a.flows[op] = append(kept, op), f
		}
		if !ok || f.Approval {
			a.guarded = append(a.guarded, op)
		}
	}
	return kept, o.Rules.check(o.Name, names)
}

func parseBase(server string, configured bool) (*target, error) {
	t, err := parseTarget(server)
	if err == nil && strings.ContainsAny(server, "?#{") {
		err = errors.New("it takes no query, fragment or variable")
	}
	switch {
	case configured && err != nil:
		return nil, fmt.Errorf("its base URL: %w", err)
	case configured:
		return t, nil
	case server == "":
		return nil, errors.New(`its spec names no server, so it needs a "baseUrl"`)
	case err != nil:
		return nil, fmt.Errorf(`it needs a "baseUrl", because its spec's server %.200q won't do: %w`, server, err)
	}
	// Someone else may have written the spec, and a cloud's metadata is at such an address.
	if addr, err := netip.ParseAddr(t.host); err == nil && !outbound.IsPublic(addr) && !addr.IsLoopback() {
		return nil, fmt.Errorf(`its spec's server is at the private address %s; if that is meant, give it as "baseUrl"`, addr)
	}
	return t, nil
}

// withAddresses lets each address be dialled at the ports of the bases.
func withAddresses(bases allowlist, addresses []string) (allowlist, error) {
	allow := slices.Clone(bases)
	for _, text := range addresses {
		addr, err := netip.ParseAddr(text)
		if err != nil {
			return nil, fmt.Errorf(`%q in "addresses" is no IP address`, text)
		}
		for _, base := range bases {
			allow = append(allow, &target{host: addr.Unmap().String(), port: base.port})
		}
	}
	return allow, nil
}
