package link

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/cellblock-run/cellblock/engine"
	"github.com/cellblock-run/cellblock/internal/shared/prints"
	"github.com/cellblock-run/cellblock/internal/wire"
	"github.com/cellblock-run/cellblock/internal/worker/compile"
)

const maxMessage = 16 << 10

// Fit cuts a message to the size that a failure may have.
func Fit(text string) string { return FitShown(text, int64(len(text))) }

// FitShown is Fit for the start of a text that has size bytes in all.
func FitShown(text string, size int64) string {
	sheet := prints.New(maxMessage)
	sheet.Add(text, size)
	return strings.TrimSuffix(sheet.String(), "\n")
}

// Failure gives the failure to link that an exception stands for, or nil if a module's own code threw it.
func (g *Graph) Failure(thrown *engine.Exception) *wire.Failure {
	if ours := g.raised[thrown.Message]; ours != nil {
		return ours
	}
	return g.missingExport(thrown)
}

// syntaxFailure words the engine's refusal to compile m. It is nil if err is.
func (g *Graph) syntaxFailure(m *Module, err error) *wire.Failure {
	if err == nil {
		return nil
	}
	failure := &wire.Failure{Type: wire.FailImport, Message: Fit(err.Error()), File: m.Path}
	thrown, ok := errors.AsType[*engine.Exception](err)
	switch {
	case !ok:
	case thrown.Name == "RangeError":
		failure.Type, failure.Message = wire.FailLimit, "its code, or the chain of imports that leads to it, is nested too deeply to compile"
	default:
		if frames := g.Frames(thrown.Stack); len(frames) > 0 && frames[0].Path == m.Path {
			failure.Line = frames[0].Line
		}
		// At the end of a file the engine would complain of our own code.
		if m.mapping == nil && m.format != data && failure.Line == m.lastLine {
			_, better := g.transform(m, m.Source, compile.Print)
			return cmp.Or(better, failure)
		}
	}
	return failure
}

// missingExport finds the import behind a link error, of which the engine names only the other end.
func (g *Graph) missingExport(thrown *engine.Exception) *wire.Failure {
	rest, ok := strings.CutPrefix(thrown.Message, "Could not find export '")
	name, prefix, found := strings.Cut(strings.TrimSuffix(rest, "'"), "' in module '")
	if !ok || !found || thrown.Name != "SyntaxError" {
		return nil
	}
	byPath := func(a, b *Module) int { return strings.Compare(a.Path, b.Path) }
	for _, from := range slices.SortedFunc(maps.Keys(Reachable(g.Entry)), byPath) {
		if from.format != esModule || !slices.ContainsFunc(from.imports, func(m *Module) bool { return strings.HasPrefix(m.Path, prefix) }) {
			continue
		}
		for _, specifier := range slices.Sorted(maps.Keys(g.clauses(from))) {
			if !from.clauses[specifier][name] {
				continue
			}
			// The engine cuts a long path short.
			if target, failure := g.find(from, specifier, false); failure == nil && strings.HasPrefix(target.Path, prefix) {
				message := fmt.Sprintf("SyntaxError: %s has no export named %q", target.Path, name)
				if strings.Contains(target.Source, "interface "+name) || strings.Contains(target.Source, "type "+name) {
					message += `. If that is a type, write "export type" or "import type": each file is compiled on its own`
				}
				return &wire.Failure{Type: wire.FailImport, Message: message, File: from.Path, Line: from.lineOfImport(specifier)}
			}
		}
	}
	return nil
}

// Frames gives the places of a stack that are in files, innermost first.
func (g *Graph) Frames(stack string) []Place {
	var places []Place
	for entry := range strings.Lines(stack) {
		// An entry is "at name (path:line:column)" or "at path:line:column", and both may hold anything.
		rest, column := cutNumber(strings.TrimSuffix(strings.TrimSpace(entry), ")"))
		rest, line := cutNumber(rest)
		rest, more := strings.CutPrefix(rest, "at ")
		for more && g.modules[rest] == nil {
			_, rest, more = strings.Cut(rest, " (")
		}
		switch m := g.modules[rest]; {
		case m == nil:
		case m.origin != nil:
			places = append(places, *m.origin)
		case m.Source != "":
			if line == 1 && m.mapping != nil {
				column = max(1, column-m.shift)
			}
			line, _ = m.mapping.Position(line, column)
			places = append(places, Place{m.Path, min(line, m.lastLine)})
		}
	}
	return places
}

func cutNumber(text string) (string, int) {
	at := strings.LastIndexByte(text, ':')
	if at < 0 {
		return text, 0
	}
	n, _ := strconv.Atoi(text[at+1:]) // 0 is an unknown position
	return text[:at], n
}
