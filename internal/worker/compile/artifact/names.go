package artifact

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"

	"github.com/cellblock-run/cellblock/internal/worker/gc"
)

// maxAnalysed bounds the code whose scopes are read: the parser searches a scope name by name.
const maxAnalysed = 512 << 10

// Names finds the names that an artifact's scripts use and don't define. The zero value is ready to use.
type Names struct {
	uses    []Use
	defined map[string]bool
	size    int
	// unsure says that some code, which might define any name, could not be read.
	unsure bool
}

// Use is a mention of a name that no scope around it declares.
type Use struct {
	Name string `json:"name"`
	// Tag says that it is the type of a JSX element.
	Tag bool `json:"tag"`
	// Handler says that it is in an attribute, where the members of elements are in scope.
	Handler bool `json:"handler"`
	// Line finds its line in the artifact's own file.
	Line func() int `json:"-"`
}

// Read adds a script. What its top level declares counts for all the others.
// lineAt leads from a place in code, counted from 1, to a line of the artifact's file.
func (n *Names) Read(code string, lineAt func(line, column int) int) {
	if n.size += len(code); n.unsure || n.size > maxAnalysed {
		n.unsure = true
		return
	}
	// With room for the parser's end mark, the tree's names are slices of text itself.
	text := append(make([]byte, 0, len(code)+1), code...)
	gc.During(func() {
		tree, err := js.Parse(parse.NewInputBytes(text), js.Options{})
		if err != nil {
			n.unsure = true
			return
		}
		for _, v := range tree.Declared {
			n.Define(string(v.Data))
		}
		js.Walk(&scopeReader{n, text, lineAt}, tree)
	})
}

// Define says that something outside the scripts gives a name.
func (n *Names) Define(name string) {
	if n.defined == nil {
		n.defined = map[string]bool{}
	}
	n.defined[name] = true
}

// Trust defines the names that source, as its author wrote it, says that its host gives.
func (n *Names) Trust(source string) {
	if !strings.Contains(source, "declare ") && !strings.Contains(source, "global ") && !strings.Contains(source, "globals ") {
		return
	}
	promise := regexp.MustCompile(`\bdeclare +(?:const|let|var|function|class|enum|namespace) +([\w$]+)|/\* *globals? ([^*]*)|\bdeclare global *\{((?s:.*?))\n\}`)
	word := regexp.MustCompile(`[\w$]+`)
	for _, m := range promise.FindAllStringSubmatch(source, -1) {
		for _, name := range word.FindAllString(m[1]+m[2]+m[3], -1) {
			n.Define(name)
		}
	}
}

// Free lists each name that the scripts leave to the global object, in order of their names.
func (n *Names) Free() []Use {
	if n.unsure {
		return nil
	}
	uses := map[string][]Use{}
	for _, use := range n.uses {
		if !n.defined[use.Name] && !fromBundler(use.Name) {
			uses[use.Name] = append(uses[use.Name], use)
		}
	}
	var free []Use
	for name, all := range uses {
		if tags := slices.DeleteFunc(slices.Clone(all), func(u Use) bool { return !u.Tag }); len(tags) > 0 {
			all = tags
		}
		free = append(free, Use{Name: name, Tag: all[0].Tag, Handler: !slices.ContainsFunc(all, func(u Use) bool { return !u.Handler }), Line: func() int {
			first := all[0].Line()
			for _, use := range all[1:min(len(all), 20)] {
				first = min(first, use.Line())
			}
			return first
		}})
	}
	slices.SortFunc(free, func(a, b Use) int { return cmp.Compare(a.Name, b.Name) })
	return free
}

// fromBundler reports whether a function or an app's build may supply a name.
func fromBundler(name string) bool {
	return strings.HasPrefix(name, "__") || slices.Contains([]string{"arguments", "process", "global", "Buffer", "module", "exports", "require"}, name)
}

// scopeReader walks one script.
type scopeReader struct {
	*Names
	text   []byte
	lineAt func(line, column int) int
}

func (r *scopeReader) Exit(js.INode) {}

func (r *scopeReader) Enter(node js.INode) js.IVisitor {
	switch node := node.(type) {
	case *js.Var:
		r.use(node, false)
	case *js.CallExpr:
		callee, _ := node.X.(*js.Var)
		if callee != nil && bytes.HasPrefix(callee.Data, []byte("jsxDEV")) && len(node.Args.List) > 0 {
			if tag, ok := node.Args.List[0].Value.(*js.Var); ok {
				r.use(tag, true)
			}
		}
	case *js.UnaryExpr:
		if node.Op == js.TypeofToken { // the code knows that it may be missing
			r.assign(node.X)
		}
	case *js.BinaryExpr:
		if node.Op == js.EqToken {
			r.assign(node.X)
		}
	case *js.ForInStmt:
		r.assign(node.Init)
	case *js.ForOfStmt:
		r.assign(node.Init)
	case *js.DotExpr:
		if isWindow(node.X) { // it is set or tested there
			r.Define(node.Y.String())
		}
	case *js.Args:
		// As in Object.assign(window, {save, load}).
		if len(node.List) > 1 && isWindow(node.List[0].Value) {
			r.defineKeys(node.List[1].Value)
		}
	case *js.IndexExpr:
		if isWindow(node.X) {
			r.defineKeys(node.Y)
		}
	case *js.ClassDecl:
		if node.Name != nil && node.Name.Decl == js.ExprDecl { // the parser gives a class expression's name no scope
			r.Define(string(node.Name.Data))
		}
	case *js.ImportStmt:
		r.Define(string(node.Default))
		for _, alias := range node.List {
			r.Define(string(alias.Binding))
		}
	case *js.WithStmt:
		r.unsure = true
	}
	return r
}

func isWindow(e js.IExpr) bool {
	v, ok := e.(*js.Var)
	return ok && slices.Contains([]string{"window", "globalThis", "self"}, string(v.Data))
}

func (r *scopeReader) defineKeys(e js.IExpr) {
	switch e := e.(type) {
	case *js.LiteralExpr:
		r.Define(strings.Trim(string(e.Data), `"'`))
	case *js.ObjectExpr:
		for _, property := range e.List {
			if property.Name != nil {
				r.defineKeys(&property.Name.Literal)
			} else if method, ok := property.Value.(*js.MethodDecl); ok {
				r.defineKeys(&method.Name.Literal)
			}
		}
	}
}

func isFree(v *js.Var) bool {
	for v.Link != nil {
		v = v.Link
	}
	return v.Decl == js.NoDecl
}

// assign defines the free names that target, which may be a pattern, would set.
func (r *scopeReader) assign(target js.IExpr) {
	switch target := target.(type) {
	case *js.Var:
		if isFree(target) {
			r.Define(string(target.Data))
		}
	case *js.GroupExpr:
		r.assign(target.X)
	case *js.ArrayExpr:
		for _, element := range target.List {
			r.assign(element.Value)
		}
	case *js.ObjectExpr:
		for _, property := range target.List {
			r.assign(property.Value)
		}
	}
}

func (r *scopeReader) use(v *js.Var, tag bool) {
	if isFree(v) {
		r.uses = append(r.uses, Use{Name: string(v.Data), Tag: tag, Line: func() int { return r.lineOf(v.Data) }})
	}
}

// lineOf finds the line of a slice of the text. The parser keeps a name's first place in each scope.
func (r *scopeReader) lineOf(name []byte) int {
	for at := 0; ; at++ {
		next := bytes.Index(r.text[at:], name)
		if next < 0 {
			return 0
		}
		if at += next; &r.text[at] == &name[0] {
			before := r.text[:at]
			return r.lineAt(bytes.Count(before, []byte("\n"))+1, at-bytes.LastIndexByte(before, '\n'))
		}
	}
}
