package live

import (
	"slices"
	"strings"

	"github.com/cellblock-run/cellblock/internal/host/check/markup"
	"github.com/cellblock-run/cellblock/internal/host/check/tree"
	"github.com/cellblock-run/cellblock/internal/wire"
)

// Node is an element or a piece of text in a component's checked tree.
type Node struct {
	// ID names an element for as long as it is in the tree. It is 0 for text.
	ID  int    `json:"id,omitempty"`
	Tag string `json:"tag,omitempty"`
	// Attrs has a field's present state as "value", "checked" and "selected".
	// Ids and names start with "cb-".
	Attrs    map[string]string `json:"attrs,omitempty"`
	Children []*Node           `json:"children,omitempty"`
	Text     string            `json:"text,omitempty"`
}

// Find returns the first of n and its descendants that matches, or nil.
func (n *Node) Find(match func(*Node) bool) *Node {
	if match(n) {
		return n
	}
	for _, child := range n.Children {
		if found := child.Find(match); found != nil {
			return found
		}
	}
	return nil
}

// TextContent joins all the text in n.
func (n *Node) TextContent() string {
	var out strings.Builder
	n.Find(func(part *Node) bool {
		out.WriteString(part.Text)
		return false
	})
	return out.String()
}

// Tree returns a copy of what a browser would be shown. Its root is a div that
// stands for the component's document.body.
func (c *Component) Tree() *Node {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.node(wire.Kid{ID: tree.Root})
}

func (c *Component) node(kid wire.Kid) *Node {
	e, _ := c.checker.Tree.Shown(kid.ID)
	n := &Node{ID: int(e.ID), Tag: e.Tag, Text: kid.Text}
	if len(e.Attrs) > 0 {
		n.Attrs = map[string]string{}
	}
	for pair := range slices.Chunk(e.Attrs, 2) {
		n.Attrs[pair[0]] = pair[1]
	}
	for _, kid := range e.Kids {
		n.Children = append(n.Children, c.node(kid))
	}
	return n
}

// HTML returns what is inside the tree's root. It runs no code, but may position
// itself anywhere: show it in a frame.
func (c *Component) HTML() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	var out strings.Builder
	root, _ := c.checker.Tree.Shown(tree.Root)
	c.writeHTML(&out, root.Kids)
	return out.String()
}

func (c *Component) writeHTML(out *strings.Builder, kids []wire.Kid) {
	for _, kid := range kids {
		e, isElement := c.checker.Tree.Shown(kid.ID)
		if !isElement {
			markup.WriteText(out, kid.Text)
			continue
		}
		var attrs []markup.Attr
		for pair := range slices.Chunk(e.Attrs, 2) {
			if e.Tag == "textarea" && pair[0] == "value" {
				e.Kids = []wire.Kid{{Text: pair[1]}}
			} else {
				attrs = append(attrs, markup.Attr{Name: pair[0], Value: pair[1]})
			}
		}
		if markup.WriteStart(out, e.Tag, attrs); !markup.IsVoid(e.Tag) {
			c.writeHTML(out, e.Kids)
			out.WriteString("</" + e.Tag + ">")
		}
	}
}

// Sheets returns the component's checked style sheets, in order. Like HTML, they are for a frame.
func (c *Component) Sheets() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.checker.Styles.Shown.Sheets)
}

// Violations lists the first 100 distinct things that the component was refused.
func (c *Component) Violations() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.violations)
}

func (c *Component) shows(id int) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	e, _ := c.checker.Tree.Shown(int32(id))
	return id != 0 && int(e.ID) == id
}
