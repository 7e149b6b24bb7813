package process

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cellblock-run/cellblock/internal/testing/testrig"
)

const module = "github.com/cellblock-run/cellblock/"

// dependencies maps each of our packages to all that it links, tests aside.
func dependencies(t *testing.T) map[string][]string {
	list := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...")
	list.Dir = testrig.Root()
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	links := map[string][]string{}
	for line := range strings.Lines(strings.ReplaceAll(string(out), module, "")) {
		names := strings.Fields(line)
		links[names[0]] = names[1:]
	}
	return links
}

func TestTheTwoSidesStayApart(t *testing.T) {
	const engines = `github.com/tetratelabs/wazero|github.com/evanw/esbuild`
	links := dependencies(t)
	for from, never := range map[string]string{
		`internal/host`:                    `internal/worker|internal/app|internal/testing|engine|` + engines,
		`internal/worker|engine`:           `internal/host|internal/app|internal/testing`,
		`internal/wire|internal/shared`:    `internal/host|internal/worker|internal/app|internal/testing|engine|` + engines,
		`cell|ipc|rlimit|seccomp|watchdog`: `internal/host|internal/worker|internal/app`,
		`internal/app|cmd/supervisor`:      `internal/worker|internal/testing|engine|` + engines,
		`flow|smoke|module|live|sealed|jail|` + strings.TrimSuffix(module, "/"): `internal/worker|internal/app|engine|` + engines,
		`cmd/cellworker`: `internal/host|internal/app|internal/testing`,
	} {
		under := func(roots string) *regexp.Regexp { return regexp.MustCompile(`^(` + roots + `)(/|$)`) }
		covered, forbidden := 0, under(never)
		for name, linked := range links {
			if !under(from).MatchString(name) {
				continue
			}
			covered++
			if i := slices.IndexFunc(linked, forbidden.MatchString); i >= 0 {
				t.Errorf("%s links %s", name, linked[i])
			}
		}
		if covered == 0 {
			t.Errorf("no package matches %s", from)
		}
	}
}

// Each would add its initialisers to the start of every worker, or of every program that uses the Go API.
func TestOnlyTheServiceLinksOpenTelemetry(t *testing.T) {
	isTracing := func(name string) bool { return strings.HasPrefix(name, "go.opentelemetry.io/") }
	links := dependencies(t)
	for _, name := range []string{"cmd/cellworker", strings.TrimSuffix(module, "/"), "flow", "smoke", "module", "live", "sealed"} {
		if i := slices.IndexFunc(links[name], isTracing); i >= 0 || links[name] == nil {
			t.Errorf("%s links OpenTelemetry, or is gone: %v", name, links[name][max(i, 0):i+1])
		}
	}
	if !slices.ContainsFunc(links["cmd/supervisor"], isTracing) {
		t.Error("the supervisor links no OpenTelemetry")
	}
	for _, name := range links["cmd/supervisor"] {
		if strings.HasPrefix(name, "go.opentelemetry.io/proto/") {
			t.Errorf("the supervisor links %s, which slows its start and raises the worker's grpc", name)
		}
	}
}

func TestTheArchitecturePageNamesEveryPackage(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(testrig.Root(), "docs/architecture.md"))
	if err != nil {
		t.Fatal(err)
	}
	for name := range dependencies(t) {
		if inner, ok := strings.CutPrefix(name, "internal/"); ok && !strings.Contains(string(page), "`"+inner+"`") {
			t.Errorf("docs/architecture.md does not place `%s`", inner)
		}
	}
}
