package tree

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cellblock-run/cellblock/internal/host/check/markup"
	"github.com/cellblock-run/cellblock/internal/wire"
)

// Tree is the supervisor's copy of a component's tree. It is not safe for concurrent use.
type Tree struct {
	policy markup.Policy
	nodes  map[int32]*node
	// shown is the checked form of each element that the browser has.
	shown map[int32]wire.Element
}

// A node is an element as the worker sent it.
type node struct {
	wire.Element
	bytes, texts int
	// verdict is the policy's answer for the context judgedIn, once judged is set.
	verdict  markup.Element
	attrs    []string
	judgedIn markup.Context
	judged   bool
}

// New returns a tree with an empty root.
func New(policy markup.Policy) *Tree {
	return &Tree{
		policy: policy,
		nodes:  map[int32]*node{Root: {Element: wire.Element{ID: Root, Tag: "div"}}},
		shown:  map[int32]wire.Element{},
	}
}

// Apply takes the elements that a worker sent, and returns the checked change and
// what was dropped from it. An error is a *CapError or a malformed tree, and leaves
// the Tree as it was.
func (t *Tree) Apply(changed []wire.Element) (Delta, []string, error) {
	if len(changed) == 0 {
		return Delta{}, nil, nil
	}
	s := survey{old: t.nodes, sent: map[int32]*node{}, reached: make(map[int32]*node, len(t.nodes)), open: map[int32]bool{}}
	if err := s.run(changed); err != nil {
		return Delta{}, nil, err
	}
	t.nodes = s.reached

	f := filter{tree: t, shown: make(map[int32]wire.Element, len(t.shown))}
	f.judge(t.nodes[Root], markup.HTML)
	f.show(t.nodes[Root])
	for id := range t.shown {
		if _, still := f.shown[id]; !still {
			f.delta.Gone = append(f.delta.Gone, id)
		}
	}
	slices.Sort(f.delta.Gone)
	t.shown = f.shown
	return f.delta, f.dropped, nil
}

// Shown returns the checked form of an element, if the browser may see it. Its slices are not to be changed.
func (t *Tree) Shown(id int32) (wire.Element, bool) {
	e, ok := t.shown[id]
	return e, ok
}

// A survey walks the whole of a proposed tree, with ids expanded, for its shape and size.
type survey struct {
	old, sent, reached map[int32]*node
	open               map[int32]bool
	nodes, bytes       int
}

var (
	errNodes = &CapError{"nodes", "5,000 nodes"}
	errDepth = &CapError{"depth", "128 levels"}
	errText  = &CapError{"textBytes", "1 MiB of text and attributes"}
)

func (s *survey) run(changed []wire.Element) error {
	if len(changed) > MaxNodes {
		return errNodes
	}
	for _, e := range changed {
		switch old := s.old[e.ID]; {
		case s.sent[e.ID] != nil:
			return fmt.Errorf("id %d is defined twice", e.ID)
		case old != nil && old.Tag != e.Tag:
			return fmt.Errorf("id %d changed its tag", e.ID)
		case len(e.Attrs)%2 != 0:
			return fmt.Errorf("id %d has an attribute without a value", e.ID)
		}
		s.sent[e.ID] = measure(e)
	}
	if err := s.visit(Root, 1); err != nil {
		return err
	}
	for _, e := range changed {
		if s.reached[e.ID] == nil {
			return fmt.Errorf("id %d is not in the tree", e.ID)
		}
	}
	return nil
}

func measure(e wire.Element) *node {
	n := &node{Element: e, bytes: len(e.Tag)}
	for _, word := range e.Attrs {
		n.bytes += len(word) + 1 // an empty one is not free
	}
	for _, kid := range e.Kids {
		if kid.ID == 0 {
			n.texts++
			n.bytes += len(kid.Text)
		}
	}
	return n
}

func (s *survey) visit(id int32, depth int) error {
	n := cmp.Or(s.sent[id], s.old[id])
	switch {
	case n == nil:
		return fmt.Errorf("id %d is not defined", id)
	case s.open[id]:
		return fmt.Errorf("id %d is inside itself", id)
	case s.reached[id] != nil:
		return fmt.Errorf("id %d is used twice", id)
	case depth > MaxDepth:
		return errDepth
	}
	if s.nodes += 1 + n.texts; s.nodes > MaxNodes {
		return errNodes
	}
	if s.bytes += n.bytes; s.bytes > MaxText {
		return errText
	}
	s.reached[id], s.open[id] = n, true
	defer delete(s.open, id)
	for _, kid := range n.Kids {
		if kid.ID == 0 {
			continue
		}
		if err := s.visit(kid.ID, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// A filter applies the allowlist to a sound tree, and notes how the result differs from the last.
type filter struct {
	tree    *Tree
	shown   map[int32]wire.Element
	delta   Delta
	dropped []string
}

// judge reports whether n is kept. A subtree that moved is judged again, since its context may differ.
func (f *filter) judge(n *node, in markup.Context) bool {
	if !n.judged || n.judgedIn != in {
		attrs := make([]markup.Attr, len(n.Attrs)/2)
		for i := range attrs {
			attrs[i] = markup.Attr{Name: n.Attrs[2*i], Value: n.Attrs[2*i+1]}
		}
		n.verdict, n.judgedIn, n.judged, n.attrs = f.tree.policy.Element(in, n.Tag, attrs), in, true, nil
		for _, a := range n.verdict.Attrs {
			n.attrs = append(n.attrs, a.Name, a.Value)
		}
		f.dropped = append(f.dropped, n.verdict.Dropped...)
		n.verdict.Attrs, n.verdict.Dropped = nil, nil
	}
	return n.verdict.Tag != ""
}

func (f *filter) show(n *node) {
	inside := n.verdict.Inside
	// Among SVG tags, title and desc alone give another context.
	e := wire.Element{ID: n.ID, Tag: n.verdict.Tag, Attrs: n.attrs, Kids: n.Kids, SVG: inside == markup.SVG || n.judgedIn == markup.SVG}
	lost := func(kid wire.Kid) bool {
		if kid.ID == 0 {
			return inside == markup.Void
		}
		return !f.judge(f.tree.nodes[kid.ID], inside)
	}
	if slices.ContainsFunc(e.Kids, lost) {
		e.Kids = slices.DeleteFunc(slices.Clone(e.Kids), lost)
	}
	f.shown[n.ID] = e
	if old, had := f.tree.shown[n.ID]; !had || !slices.Equal(old.Attrs, e.Attrs) || !slices.Equal(old.Kids, e.Kids) {
		f.delta.Set = append(f.delta.Set, e)
	}
	for _, kid := range e.Kids {
		if kid.ID != 0 {
			f.show(f.tree.nodes[kid.ID])
		}
	}
}
