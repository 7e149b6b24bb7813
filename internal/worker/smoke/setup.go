package smoke

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"

	"github.com/cellblock-run/cellblock/engine"
	"github.com/cellblock-run/cellblock/internal/wire"
	"github.com/cellblock-run/cellblock/internal/worker/compile/artifact"
	"github.com/cellblock-run/cellblock/internal/worker/link"
)

// surroundings answers the kit's questions about what is around a component: its
// wrapper, props and variables, and the app's files. See guest/kit/src/app/setup.ts.
type surroundings struct {
	wire.Setup
	name, source string
	own          *link.Own
	followUp     wire.FollowUp
	// unread is why the app's settings could not be read.
	unread error
}

func surround(inst *engine.Instance, fs link.FS, name, source string, setup []byte) (*surroundings, error) {
	s := &surroundings{name: name, source: source, own: link.NewOwn(inst, nil, artifact.File+"/")}
	if len(setup) > 0 {
		if err := json.Unmarshal(setup, &s.Setup); err != nil {
			return nil, fmt.Errorf("read a check's setup: %w", err)
		}
	}
	if s.Files {
		s.own.Linker = link.ForBrowser(fs)
		_, _, s.unread = s.own.Linker.ReadApp()
	}
	if w := s.Wrapper; w != nil {
		s.own.Given[cmp.Or(w.Path, w.Name)], w.Source = w.Source, ""
	}
	inst.Host = s.serve
	return s, nil
}

func (s *surroundings) serve(op string, args []string) string {
	switch {
	case op == "setup":
		text, _ := json.Marshal(struct { // it was JSON before
			wire.Setup
			Name string `json:"name"`
		}{s.Setup, s.name})
		return string(text)
	case op == "usesClient" && regexp.MustCompile(`(?m)^\s*['"]use client['"]`).MatchString(s.source),
		op == "isOptional" && len(args) == 1 && isOptional(s.source, args[0]):
		return "yes"
	case op == "followUp" && len(args) == 1:
		_ = json.Unmarshal([]byte(args[0]), &s.followUp) // without it the verdict stands as it is
		return ""
	case op == "ownResolve" && s.unread != nil:
		return "-" + s.unread.Error()
	}
	return s.own.Serve(op, args)
}

// isOptional reports whether every type in source that has a member of that name marks it with "?".
func isOptional(source, name string) bool {
	member, err := regexp.Compile(`\b` + regexp.QuoteMeta(name) + `(\??):`)
	if err != nil {
		return false
	}
	found := member.FindAllStringSubmatch(source, 100)
	for _, match := range found {
		if match[1] == "" {
			return false
		}
	}
	return len(found) > 0
}
