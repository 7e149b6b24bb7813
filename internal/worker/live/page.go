package live

import (
	"encoding/json"
	"strings"

	"github.com/cellblock-run/cellblock/engine"
	"github.com/cellblock-run/cellblock/internal/wire"
	"github.com/cellblock-run/cellblock/internal/worker/compile/artifact"
	"github.com/cellblock-run/cellblock/internal/worker/compile/page"
)

// identify finds the artifact in a file, as a smoke check does.
func identify(name, text string) (artifact.Source, error) {
	if name == wire.DefaultComponentName {
		if found, err := artifact.Identify("", text); err == nil && found.Kind == artifact.HTML {
			return found, nil
		}
	}
	return artifact.Identify(name, text)
}

// prepare compiles a component. Or it gives the text of a page, as JSON, whose scripts are compiled as they come.
func (c *Component) prepare(name, file string) (pageText []byte, err error) {
	source, err := identify(name, file)
	switch {
	case err != nil:
		return nil, err
	case source.Kind == artifact.Mermaid:
		return nil, &artifact.Error{Message: "This is a Mermaid diagram. Only React, HTML and SVG can be shown live."}
	case source.Kind == artifact.React:
		c.script, err = artifact.Compile(name, file)
		return []byte("null"), err
	}
	text := page.Text(source.InPlace())
	c.script = &artifact.Script{} // with no map, a frame's line is the file's
	c.page = &page.Runner{Lines: strings.Count(text, "\n") + 1, Compile: func(code string) (engine.Value, error) { return c.compileMarked(code, nil) }}
	c.inst.EnableFixes()
	return json.Marshal(text)
}

// load runs a component's module, which leaves its program for the guest.
func (c *Component) load() error {
	if c.page != nil {
		return nil
	}
	compiled, err := c.compileMarked(c.script.Code, c.script.Map)
	if err == nil {
		_, err = c.inst.Run(compiled)
	}
	return err
}

// line is where in the artifact's file a stack trace leads, or 0.
func (c *Component) line(stack string) int {
	if c.page != nil {
		if line := c.page.LineOfNew(stack); line > 0 {
			return line
		}
	}
	return c.script.Line(stack)
}
