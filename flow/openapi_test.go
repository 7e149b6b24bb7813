package flow

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/flows/schema"
	"github.com/cellblock-run/cellblock/internal/host/outbound"
)

func shopSpec(t *testing.T) []byte {
	t.Helper()
	spec, err := os.ReadFile("testdata/shop.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return spec
}

// openShop serves the shop from a loopback server.
func openShop(t *testing.T, o OpenAPIOptions, handler http.HandlerFunc) cell.Catalog {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	o.Name, o.Spec, o.BaseURL = "shop", shopSpec(t), server.URL+"/v1"
	flows, err := OpenAPI(o)
	if err != nil {
		t.Fatal(err)
	}
	return flows
}

func echoRequest(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	seen := fmt.Sprint(r.Method, " ", r.RequestURI, " ", r.Header.Get("X-Trace"), " ", r.Header.Get("Content-Type"), " ", string(body))
	w.Header().Set("Content-Type", "application/json")
	_, _ = io.WriteString(w, strconv.Quote(strings.Join(strings.Fields(seen), " ")))
}

func operationOn(t *testing.T, flows cell.Catalog, route string) cell.Flow {
	t.Helper()
	for _, f := range flows {
		if strings.HasSuffix(f.Description, "("+route+")") {
			return f
		}
	}
	t.Fatalf("no flow is for %s", route)
	return cell.Flow{}
}

func TestOpenAPIRequests(t *testing.T) {
	flows := openShop(t, OpenAPIOptions{}, echoRequest)
	for _, c := range []struct{ flow, input, want string }{
		{"listOrders", `{"status":["a&b=c#","é +"],"X-Trace":"t1"}`, "GET /v1/orders?status=a%26b%3Dc%23&status=%C3%A9%20%2B t1"},
		{"listOrders", `null`, "GET /v1/orders"},
		{"getOrder", `{"id":"a/b?c#%41 {id}","id_query":1e21}`, "GET /v1/orders/a%2Fb%3Fc%23%2541%20%7Bid%7D?id=1000000000000000000000"},
		{"delete_orders_id", `{"id":"..."}`, "DELETE /v1/orders/..."},
		{"orders/create", `{"body":` + exact + `}`, "POST /v1/orders application/json " + exact},
		{"login", `{"body":{"a b":"x&y","list":[1,2],"meta":{"k":[{"z":true}]},"none":null,"o":{"p":1}}}`,
			"POST /v1/login application/x-www-form-urlencoded a%20b=x%26y&list=1&list=2&meta%5Bk%5D%5B0%5D%5Bz%5D=true&o=%7B%22p%22%3A1%7D"},
	} {
		wantResult(t, flows["shop."+c.flow], c.input, strconv.Quote(c.want))
	}
	wantResult(t, operationOn(t, flows, "PUT /files"), `{"body":{"$bytes":"UE5H"}}`, `"PUT /v1/files image/png PNG"`)
	wantFailure(t, operationOn(t, flows, "PUT /files"), `{"body":{"$bytes":"?"}}`, cell.InvalidInput, "not base64")
}

func TestOpenAPIMultipart(t *testing.T) {
	flows := openShop(t, OpenAPIOptions{}, func(w http.ResponseWriter, r *http.Request) {
		file, header, err := r.FormFile("upload")
		if err != nil {
			t.Error(err)
			return
		}
		data, _ := io.ReadAll(file)
		fmt.Fprintf(w, "%s %s %d %v", header.Filename, header.Header.Get("Content-Type"), data, r.MultipartForm.Value)
	})
	wantResult(t, operationOn(t, flows, "POST /files"), `{"body":{"upload":{"$bytes":"AP8=","filename":"a\"\r\n.png"},"tag":["x",2]}}`,
		`"a%22%0D%0A.png image/png [0 255] map[tag:[x 2]]"`)
}

func TestOpenAPIRefusesInputThatWouldChangeTheRequest(t *testing.T) {
	flows := openShop(t, OpenAPIOptions{Rules: Rules{Deny: []string{"export"}}}, func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("%s was sent", r.RequestURI)
	})
	for id, says := range map[string]string{
		`".."`: "dot segment", `"."`: "dot segment", `[".."]`: "dot segment", `""`: "empty", `null`: "empty",
		`"../login"`: `".."`, `"%2e%2e"`: `".."`, `"..\\x"`: `".."`, `"` + strings.Repeat("x", 70000) + `"`: "64 KiB",
	} {
		wantFailure(t, flows["shop.getOrder"], `{"id":`+id+`}`, cell.InvalidInput, says)
	}
	wantFailure(t, flows["shop.listOrders"], `{"X-Trace":"a\r\nX-Admin: 1"}`, cell.InvalidInput, "X-Trace", "one line")
	wantFailure(t, flows["shop.listOrders"], `{"status":[`+strings.Repeat("1,", 20000)+`1]}`, cell.InvalidInput, "query of over")
	for _, id := range []string{"export", "Export/"} {
		wantFailure(t, flows["shop.getOrder"], `{"id":"`+id+`"}`, cell.CapabilityRefused, "another operation")
	}
}

func TestOpenAPICredentialsWinAndStayHidden(t *testing.T) {
	const key, token = "key-12345", "tok-67890"
	flows := openShop(t, OpenAPIOptions{Headers: map[string]string{"X-API-KEY": key}, Query: map[string]string{"token": token}}, func(w http.ResponseWriter, r *http.Request) {
		if !slices.Equal(r.Header["X-Api-Key"], []string{key}) || r.URL.RawQuery != "token="+token || r.Header.Get("Cookie") != "" || r.Host == "mine" {
			t.Errorf("got %s with %v", r.RequestURI, r.Header)
		}
		switch w.Header().Set("Set-Cookie", "a=b"); r.URL.Path {
		case "/v1/orders":
			fmt.Fprintf(w, `[%q]`, key)
		case "/v1/orders/export":
			fmt.Fprint(w, "\x00\xff"+key)
		default:
			http.Error(w, strings.Repeat("x", excerptBytes-6)+token, http.StatusForbidden)
		}
	})
	wantResult(t, flows["shop.listOrders"], `{"x-api-key":"mine","filter":{"token":"mine"},"Host":"mine","session":"s"}`, `["[redacted]"]`)
	wantResult(t, flows["shop.export"], `{}`, `{"$bytes":"`+base64.StdEncoding.EncodeToString([]byte("\x00\xff[redacted]"))+`"}`)
	if got := wantFailure(t, flows["shop.getOrder"], `{"id":"1"}`, cell.FlowFailed, "403 Forbidden"); strings.Contains(got, "tok-") {
		t.Errorf("part of a secret shows: %s", got[len(got)-20:])
	}
	if failure := schema.Lenient(flows["shop.listOrders"].Input).Check([]byte(`null`)); failure != nil {
		t.Errorf("a header that the host sets is still required: %v", failure)
	}
}

func TestOpenAPIResponses(t *testing.T) {
	type response struct {
		status            int
		contentType, body string
	}
	responses := make(chan response, 1)
	flows := openShop(t, OpenAPIOptions{MaxBodyBytes: 100}, func(w http.ResponseWriter, _ *http.Request) {
		next := <-responses
		w.Header()["Content-Type"], w.Header()["Location"] = []string{next.contentType}, []string{"/v1/login"}
		w.WriteHeader(next.status)
		fmt.Fprint(w, next.body)
	})
	for r, want := range map[response]string{
		{200, "application/vnd.shop+json", "\ufeff" + exact + "\n"}: exact,
		{200, "text/csv", "1"}:                 `"1"`,
		{200, "text/plain", ""}:                `""`,
		{200, "", "[1]"}:                       `[1]`,
		{200, "application/octet-stream", "a"}: `{"$bytes":"YQ=="}`,
		{200, "text/plain", "\xe9"}:            `{"$bytes":"6Q=="}`,
		{204, "", ""}:                          `null`,
	} {
		responses <- r
		wantResult(t, flows["shop.getOrder"], `{"id":"1"}`, want)
	}
	for r, says := range map[response]string{
		{404, "application/json", `{"e":"no"}`}:       `GET /orders/{id} answered 404 Not Found: {"e":"no"}`,
		{200, "application/json", `{"a":`}:            "malformed",
		{307, "", ""}:                                 `a redirect to "/v1/login"`,
		{200, "text/plain", strings.Repeat("x", 101)}: "100 bytes",
	} {
		responses <- r
		wantFailure(t, flows["shop.getOrder"], `{"id":"1"}`, cell.FlowFailed, says)
	}
	responses <- response{status: 302}
	wantResult(t, flows["shop.export"], `{}`, `{"location":"/v1/login","status":302}`)
}

func TestOpenAPISchemasStandAlone(t *testing.T) {
	flows := openShop(t, OpenAPIOptions{}, echoRequest)
	create, list := flows["shop.orders/create"], flows["shop.listOrders"]
	for _, c := range []struct {
		schema      json.RawMessage
		value, says string
	}{
		{create.Input, `{"body":{"price":19.99,"note":null,"buyer":7,"parts":[{"price":1}]}}`, ""},
		{create.Input, `{"body":{"price":1,"parts":[{"price":0}]}}`, "input.body.parts[0].price: exclusiveMinimum"},
		{create.Input, `{"price":1}`, `unknown field "price"`},
		{create.Input, `{}`, `required field "body"`},
		{list.Input, `{"x-api-key":"","since":"2024-01-01"}`, ""},
		{list.Input, `{"x-api-key":"","since":"7"}`, ""},
		{create.Output, `[{"id":"a","price":1}]`, ""},
		{list.Output, `[{"price":1}]`, `required field "id"`},
		{flows["shop.export"].Output, `{"$bytes":""}`, ""},
		{flows["shop.delete_orders_id"].Output, `1`, "want null"},
	} {
		s, err := schema.Compile(c.schema)
		if err != nil || strings.Contains(string(c.schema), "Unused") {
			t.Fatalf("%s: %v", c.schema, err)
		}
		if got := s.Check([]byte(c.value)); (got == nil) != (c.says == "") || got != nil && !strings.Contains(got.Message, c.says) {
			t.Errorf("%s: got %v, want %q", c.value, got, c.says)
		}
	}
}

func TestOpenAPIRules(t *testing.T) {
	flows := openShop(t, OpenAPIOptions{Rules: Rules{
		Allow: []string{"*Order*", "orders/*", "export"}, Deny: []string{"listOrders"}, TrustHints: true, Tools: map[string]Marks{"export": {Approval: new(true)}},
	}}, echoRequest)
	if names := slices.Sorted(maps.Keys(flows)); !slices.Equal(names, []string{"shop.export", "shop.getOrder", "shop.orders/create"}) {
		t.Errorf("got %v", names)
	}
	if get := flows["shop.getOrder"]; get.Approval || !get.Concurrent || !flows["shop.orders/create"].Approval || !flows["shop.export"].Approval {
		t.Errorf("the marks are wrong: %+v", flows)
	}
	wantFailure(t, flows["shop.getOrder"], `{"id":"export"}`, cell.CapabilityRefused, "another operation")
}

func TestOpenAPIDialsAPrivateAddressOnlyIfItIsListed(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(echoRequest))
	defer server.Close()
	open := func(addresses ...string) cell.Flow {
		spec := strings.Replace(string(shopSpec(t)), "https://{host}", "http://{host}", 1)
		flows, err := newOpenAPI(OpenAPIOptions{Name: "shop", Spec: []byte(spec), Addresses: addresses}, outbound.Network{
			Resolve: func(_ context.Context, _, host string) ([]netip.Addr, error) {
				if host != "shop.example" {
					t.Errorf("%s was looked up", host)
				}
				return []netip.Addr{netip.MustParseAddr("127.0.0.1")}, nil
			},
			Dial: func(ctx context.Context, protocol, _ string) (net.Conn, error) {
				return new(net.Dialer).DialContext(ctx, protocol, server.Listener.Addr().String())
			},
		})
		if err != nil {
			t.Fatal(err)
		}
		return flows["shop.listOrders"]
	}
	wantFailure(t, open(), `{}`, cell.CapabilityRefused, "private")
	wantResult(t, open("127.0.0.1"), `{}`, `"GET /v1/orders"`)
}

func TestOpenAPIErrorsNameTheirCause(t *testing.T) {
	const one = `{"openapi":"3.1.0","paths":{"/a":{"get":{"operationId":"a"%s}}}}`
	bomb := "a0: &a0 [1]\n"
	for n := range 40 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", n+1, n)
	}
	for spec, says := range map[string]string{
		"":                           "empty",
		"swagger: '2.0'":             "Swagger 2.0",
		"<html>":                     `no "openapi" key`,
		"openapi: 4.0.0":             "want OpenAPI 3.0 or 3.1",
		"openapi: 3.0":               "no operation",
		"a: 1\n\tb: 2":               "line 2 is indented with a tab",
		"a:\u00a01\nb: 2":            "line 1 has a no-break space",
		"```yaml\na: 1\n```":         "Markdown fence",
		"// Mine\n{}":                "line 1: JSON has no comments",
		"a: 1\na: 2":                 `line 2: the key "a" appears twice`,
		"{\n\"openapi\":\"3.0.0\",}": "line 2: JSON allows no comma",
		bomb:                         "too large",
		"a: &a [*a]":                 "too large",
		fmt.Sprintf(one, ``):         `needs a "baseUrl"`,
		fmt.Sprintf(one, `,"servers":[{"url":"/v1"}]`):                            `server "/v1"`,
		fmt.Sprintf(one, `,"servers":[{"url":"http://10.0.0.1"}]`):                "private address",
		fmt.Sprintf(one, `,"parameters":[{"$ref":"other.yaml#/p"}]`):              "another document",
		fmt.Sprintf(one, `,"requestBody":{"$ref":"#/gone"}`):                      `"#/gone" names nothing`,
		fmt.Sprintf(one, `,"requestBody":{"$ref":"#/paths/~1a/get/requestBody"}`): "back to itself",
	} {
		// No flow is made, so nothing is sent.
		if _, err := newOpenAPI(OpenAPIOptions{Name: "x", Spec: []byte(spec)}, outbound.Network{}); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%.80q: got %v, want %q", spec, err, says)
		}
	}
	// Two operations have this id, and a rule must not reach just one of them.
	if _, err := newOpenAPI(OpenAPIOptions{Name: "x", Spec: shopSpec(t), Rules: Rules{Deny: []string{"file"}}}, outbound.Network{}); err == nil || !strings.Contains(err.Error(), `"file" in "deny"`) {
		t.Errorf("got %v", err)
	}
}
