package server

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/app/server/jails"
	"github.com/cellblock-run/cellblock/internal/app/server/refusal"
	"github.com/cellblock-run/cellblock/internal/app/server/runs"
	"github.com/cellblock-run/cellblock/jail"
	"github.com/cellblock-run/cellblock/module"
	"github.com/cellblock-run/cellblock/smoke"
)

// The integration tests also hold every request and answer to the document.

func document(t *testing.T) *openapi3.T {
	doc, err := openapi3.NewLoader().LoadFromData(openAPI)
	if err == nil {
		err = doc.Validate(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func TestDocumentHasTheRoutes(t *testing.T) {
	served, described := map[string]bool{}, map[string]bool{}
	for _, r := range routes() {
		served[r.method+" "+strings.ReplaceAll(r.path, "...", "")] = r.public
	}
	for path, item := range document(t).Paths.Map() {
		for method, operation := range item.Operations() {
			described[method+" "+path] = operation.Security != nil
		}
	}
	if !maps.Equal(served, described) {
		t.Errorf("routes, and whether each is public:\nserved    %v\ndescribed %v", served, described)
	}
}

func TestDocumentHasTheFields(t *testing.T) {
	schemas := document(t).Components.Schemas
	for name, value := range map[string]any{
		"RunRequest": runRequest{}, "OpenRequest": openRequest{}, "SmokeRequest": smokeRequest{}, "Cell": cellFields{},
		"Flow": cell.Flow{}, "Call": cell.Call{}, "Frame": cell.Frame{}, "Outcome": cell.Outcome{}, "Verdict": smoke.Verdict{}, "SmokeFinding": smoke.Finding{},
		"Result": runs.Result{}, "Run": runs.View{}, "RunSummary": runs.Summary{}, "Event": event{}, "Error": refusal.Error{},
		"ModulesRequest": modulesRequest{}, "ModulesAnswer": modulesAnswer{}, "ModuleResult": module.Result{}, "ModuleError": module.Error{}, "PolicyFinding": module.Finding{},
		"ForkRequest": forkRequest{}, "Runs": runsPage{}, "Approvals": approvalsPage{}, "WaitingApproval": runs.Waiting{},
		"JailRequest": jails.Request{}, "JailInfo": jails.View{}, "JailPolicy": jail.InForce{}, "JailOutcome": jail.Outcome{}, "JailUsage": jail.Usage{}, "EgressRefusal": jail.Refusal{},
		"ProcessRequest": jails.ProcessRequest{}, "ProcessInfo": jails.ProcessView{}, "Output": jails.Output{}, "Chunk": jails.Chunk{},
		"DeclarationsRequest": declarationsRequest{},
	} {
		var fields []string
		for _, field := range reflect.VisibleFields(reflect.TypeOf(value)) {
			if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); key != "" && key != "-" {
				fields = append(fields, key)
			}
		}
		slices.Sort(fields)
		if described := slices.Sorted(maps.Keys(schemas[name].Value.Properties)); !slices.Equal(fields, described) {
			t.Errorf("%s has the fields %v, and the document says %v", name, fields, described)
		}
	}
}
