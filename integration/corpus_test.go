package integration

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cellblock-run/cellblock/internal/testing/testrig"
	"github.com/cellblock-run/cellblock/smoke"
)

const corpusDir = "testdata/artifacts"

type corpusLabel struct {
	Status           smoke.Status
	Phase            smoke.Phase
	Message, Warning string
	Line             int
	Interact         bool
}

func corpusLabels(t *testing.T) map[string]corpusLabel {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(corpusDir, "expected.json"))
	if err != nil {
		t.Fatal(err)
	}
	var expected struct{ Artifacts map[string]corpusLabel }
	if err := json.Unmarshal(data, &expected); err != nil {
		t.Fatal(err)
	}
	if files, _ := os.ReadDir(corpusDir); len(files)-1 != len(expected.Artifacts) {
		t.Fatalf("%d artifacts have %d labels", len(files)-1, len(expected.Artifacts))
	}
	return expected.Artifacts
}

// checkCorpus runs the labelled artifacts through one command.
func checkCorpus(t *testing.T, labels map[string]corpusLabel, flags ...string) {
	t.Helper()
	// A loaded machine must not turn a verdict into a time limit.
	args := append([]string{"smoke", "--json", "--time", "5m"}, flags...)
	for name := range labels {
		args = append(args, filepath.Join(corpusDir, name))
	}
	result := testrig.CLI(t, args...)
	lines := slices.Collect(strings.Lines(result.Stdout))
	if len(lines) != len(labels) || result.Code != 1 {
		t.Fatalf("got %d verdicts and exit code %d, want %d and 1\n%s", len(lines), result.Code, len(labels), result.Stderr)
	}
	for _, line := range lines {
		var got smoke.Verdict
		if err := json.Unmarshal([]byte(line), &got); err != nil {
			t.Fatal(err)
		}
		want := labels[filepath.Base(got.File)]
		warnings := strings.Join(got.Warnings, "\n")
		if got.Status != want.Status || want.Phase != "" && got.Phase != want.Phase || want.Line != 0 && got.Line != want.Line ||
			!strings.Contains(got.Message, want.Message) || !strings.Contains(warnings, want.Warning) ||
			want.Status == smoke.OK && want.Warning == "" && warnings != "" {
			t.Errorf("got  %swant %+v", line, want)
		}
	}
}

func TestCorpusGetsItsVerdicts(t *testing.T) {
	labels := corpusLabels(t)
	for name, label := range labels {
		if label.Interact {
			labels[name] = corpusLabel{Status: smoke.OK}
		}
	}
	checkCorpus(t, labels)
}

func TestCorpusUnderInteraction(t *testing.T) {
	labels := corpusLabels(t)
	for name, label := range labels {
		if !label.Interact && !testrig.Long() && !slices.Contains([]string{"signup-form.tsx", "tic-tac-toe-root.jsx", "support-chat.jsx"}, name) {
			delete(labels, name)
		}
	}
	checkCorpus(t, labels, "--interact")
}
