package main

import (
	"cmp"
	"go/ast"
	"go/constant"
	"go/types"
	"reflect"
	"regexp"
	"strings"

	"golang.org/x/tools/go/packages"
)

// roots are the internal types that users meet as JSON, each with the name that
// the record knows it by. Every public type with a json tag counts too.
var roots = map[string]string{
	"config.Config": "config", "cli.copied": "cli.Copied", "doctor.Report": "doctor", "refusal.Error": "http.Error", "cell.limitsJSON": "cell.Limits", "jail.limitsJSON": "jail.Limits",
	"server.runRequest": "http.RunRequest", "server.openRequest": "http.OpenRequest", "server.smokeRequest": "http.SmokeRequest",
	"server.event": "http.Event", "runs.View": "http.Run", "runs.Summary": "http.RunSummary", "runs.Result": "http.Result",
	"server.runsPage": "http", "server.approvalsPage": "http", "server.forkRequest": "http.ForkRequest",
}

var routePattern = regexp.MustCompile(`^[A-Z]+ /\S*$`)

// addSource adds the routes and the JSON fields.
func (s surfaces) addSource(all []*packages.Package) {
	for _, p := range all {
		for _, name := range p.Types.Scope().Names() {
			object, _ := p.Types.Scope().Lookup(name).(*types.TypeName)
			if root := roots[p.Name+"."+name]; object != nil && root != "" {
				s.addFields(root, object.Type())
			} else if object != nil && object.Exported() && isPublic(p.Types) && isTagged(object.Type()) {
				s.addFields(p.Name+"."+name, object.Type())
			}
		}
		if side := map[string]string{"cli": "cli", "server": "http"}[p.Name]; side != "" {
			for _, file := range p.Syntax {
				for node := range ast.Preorder(file) {
					s.addLiteral(side, node, p.TypesInfo)
				}
			}
		}
	}
}

// addLiteral adds what has no named type: a row of the table of routes, a map
// passed straight to a call, and a request declared in its handler.
func (s surfaces) addLiteral(side string, node ast.Node, info *types.Info) {
	text := func(e ast.Expr) string {
		if value := info.Types[e].Value; value != nil && value.Kind() == constant.String {
			return constant.StringVal(value)
		}
		return ""
	}
	switch node := node.(type) {
	case *ast.CompositeLit:
		if len(node.Elts) > 2 {
			if route := text(node.Elts[0]) + " " + text(node.Elts[1]); routePattern.MatchString(route) {
				s.add("route " + route)
			}
		}
	case *ast.CallExpr:
		for _, arg := range node.Args {
			if literal, ok := arg.(*ast.CompositeLit); ok {
				for _, element := range literal.Elts {
					if pair, ok := element.(*ast.KeyValueExpr); ok && text(pair.Key) != "" && text(pair.Key) != "cli" { // a stored label
						name := side + "." + text(pair.Key)
						s.add("json "+name, s.shape(name, info.TypeOf(pair.Value)))
					}
				}
			}
		}
	case *ast.ValueSpec:
		if _, ok := node.Type.(*ast.StructType); ok && side == "http" && node.Names[0].Name == "request" {
			s.addFields("http.request", info.TypeOf(node.Type))
		}
	}
}

func isTagged(t types.Type) bool {
	fields, _ := t.Underlying().(*types.Struct)
	return fields != nil && strings.Contains(fields.String(), `json:\"`)
}

func (s surfaces) addFields(at string, t types.Type) {
	fields, _ := t.Underlying().(*types.Struct)
	for i := 0; fields != nil && i < fields.NumFields(); i++ {
		field := fields.Field(i)
		key, options, _ := strings.Cut(reflect.StructTag(fields.Tag(i)).Get("json"), ",")
		if pointer, ok := field.Type().(*types.Pointer); ok && field.Embedded() && key == "" {
			s.addFields(at, pointer.Elem())
		} else if field.Embedded() && key == "" {
			s.addFields(at, field.Type())
		} else if field.Exported() && key != "-" {
			name := at + "." + cmp.Or(key, field.Name())
			s.add("json "+name, s.shape(name, field.Type()))
			if !strings.Contains(options, "omit") {
				s.add("json "+name, "always")
			}
		}
	}
}

// shape names a type as JSON shows it, and adds the fields within it.
func (s surfaces) shape(at string, t types.Type) string {
	if named, ok := t.(interface{ Obj() *types.TypeName }); ok && named.Obj().Pkg() != nil {
		name := named.Obj().Pkg().Name() + "." + named.Obj().Name()
		if isPublic(named.Obj().Pkg()) && isTagged(t) || name == "cell.Limits" || name == "json.RawMessage" || name == "time.Time" {
			return name
		} else if roots[name] != "" {
			return roots[name]
		}
	}
	switch t := t.Underlying().(type) {
	case *types.Pointer:
		return s.shape(at, t.Elem())
	case *types.Map:
		return "{}" + s.shape(at+".*", t.Elem())
	case interface{ Elem() types.Type }:
		return "[]" + s.shape(at+"[]", t.Elem())
	case *types.Struct:
		s.addFields(at, t)
		return "object"
	case *types.Basic:
		if t.Info()&types.IsInteger != 0 && t.Kind() != types.Byte {
			return "integer"
		}
		return types.Default(t).String()
	}
	return "any"
}
