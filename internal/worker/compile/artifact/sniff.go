package artifact

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// pattern puts off compiling, which would cost every worker's start.
func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

var (
	htmlStart = pattern(`(?i)^<(!doctype\s+html|(html|head|body|meta|title)[\s>])`)
	svgStart  = pattern(`(?i)^<(!doctype\s+svg|(\w+:)?svg([\s>/]|$))`)
	tagStart  = pattern(`^<[a-z][a-z0-9-]*[\s>/]`)
	component = pattern(`(?m)^[ \t]*(export\s+(default|function|const|class|\{)|import\s.*['"]react|(function|class|const|let|var)\s+[A-Z])`)
	jsx       = pattern(`(return|=>|render\()\s*\(?\s*<[A-Za-z>]|['"]react(-dom[/a-z]*)?['"]|\bReact(DOM)?\.`)
	// What may follow a diagram's keyword, where JavaScript would have an operator.
	diagramRest = pattern(`^(-[a-zA-Z0-9]+)*(:?\s*$|\s*;|\s+[\w%"<>^])`)
)

type language struct {
	name string
	sign func() *regexp.Regexp
}

// Languages that have no check: those that start with a tag, and the rest.
var (
	markupLanguages = []language{
		{"a Vue or Svelte component", pattern(`(?m)^<template[\s>]|^<script\s+(setup|lang=)|\{#(if|each) |^\s*(export let |\$: )`)},
		{"PHP", pattern(`^<\?php`)},
		{"XML", pattern(`^<\?xml`)},
	}
	plainLanguages = []language{
		{"Python", pattern(`(?m)^(def \w+\(.*:|class \w+(\(.*\))?:|from [\w.]+ import .*|import [\w.]+( as \w+)?|print\(.*\))\s*$`)},
		{"a program in another language", pattern(`(?m)^(#!/|#include\s*[<"]|package [\w.]+;?$|(pub )?fn \w+\(|using System|\\documentclass|(?i:select\s.+\sfrom|create table)\s)`)},
		{"CSS", pattern(`(?m)^(@(tailwind|media|import)\s|([.#:*][\w-]*|html|body|h1)[^{}()=;\n]*\{\s*[\w-]+\s*:)`)},
		{"JSON", pattern(`^(\[\s*)?\{\s*"[^"\n]*"\s*:`)},
	}
)

// diagrams are the words that start a Mermaid diagram, less such endings as "-beta".
var diagrams = []string{
	"graph", "flowchart", "sequenceDiagram", "classDiagram", "stateDiagram", "erDiagram", "journey", "gantt", "pie", "quadrantChart",
	"requirementDiagram", "requirement", "gitGraph", "C4Context", "C4Container", "C4Component", "C4Dynamic", "C4Deployment", "mindmap",
	"timeline", "zenuml", "sankey", "xychart", "block", "packet", "kanban", "architecture", "radar", "treemap", "info",
	"agentflow", "c4-beta", "swimlane", "eventmodeling", "treeView", "ishikawa", "railroad", "venn", "wardley", "cynefin", "usecase", "json-beta", "yaml-beta",
}

func trimStart(text string) string { return strings.TrimLeft(text, "\ufeff \t\r\n") }

// after gives what follows the first end in text, or nothing.
func after(text, end string) string {
	_, rest, _ := strings.Cut(text, end)
	return trimStart(rest)
}

// firstTag skips the comments and instructions that may come before a root element.
func firstTag(text string) string {
	for text = trimStart(text); ; {
		switch {
		case strings.HasPrefix(text, "<!--"):
			text = after(text, "-->")
		case strings.HasPrefix(text, "<?xml"):
			text = after(text, "?>")
		default:
			return text
		}
	}
}

// document gives the kind that text declares by the way that it starts, if any.
func document(text string) Kind {
	switch tag := firstTag(text); {
	case !strings.HasPrefix(tag, "<"):
		if isDiagram(text) {
			return Mermaid
		}
	case htmlStart().MatchString(tag):
		return HTML
	case svgStart().MatchString(tag):
		// A page may start with a sheet of icons.
		if end := strings.LastIndex(tag, "</svg>"); end >= 0 && tagStart().MatchString(firstTag(tag[end+len("</svg>"):])) {
			return HTML
		}
		return SVG
	}
	return ""
}

func isDiagram(text string) bool {
	if text = trimStart(text); strings.HasPrefix(text, "---") {
		text = after(text, "\n---")
	}
	for strings.HasPrefix(text, "%%") {
		if strings.HasPrefix(text, "%%{") {
			text = after(text, "}%%")
		} else {
			text = after(text, "\n")
		}
	}
	line, _, _ := strings.Cut(text, "\n")
	return slices.ContainsFunc(diagrams, func(word string) bool {
		rest, ok := strings.CutPrefix(line, word)
		return ok && diagramRest().MatchString(rest)
	})
}

// isFragment reports whether text is HTML without <html> around it. Bare JSX is not.
func isFragment(text string) bool {
	tag := firstTag(text)
	if !strings.HasPrefix(tag, "<") || !tagStart().MatchString(tag) {
		return false
	}
	return strings.Contains(tag, "<script") || !strings.Contains(tag, "className=") && !strings.Contains(tag, "={") && !isComponent(tag)
}

func isComponent(text string) bool { return component().MatchString(text) }

// otherLanguage names the language of a text that is plainly not a React component.
func otherLanguage(text string) string {
	candidates := plainLanguages
	if text = trimStart(text); strings.HasPrefix(text, "<") {
		candidates = markupLanguages
	} else if strings.Contains(text, "export default") || jsx().MatchString(text) {
		return ""
	}
	for _, language := range candidates {
		if language.sign().MatchString(text) {
			return language.name
		}
	}
	return ""
}
