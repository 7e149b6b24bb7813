package artifact

import (
	"path"
	"strings"
)

// Kind is the language of an artifact.
type Kind string

// The kinds that have a check.
const (
	React   Kind = "React"
	HTML    Kind = "HTML"
	SVG     Kind = "SVG"
	Mermaid Kind = "Mermaid"
)

// Source is the artifact that a file is, or holds.
type Source struct {
	Kind Kind
	// Text is the artifact. Of React it is the whole file, since [Compile] finds a reply's block itself.
	Text string
	// Offset is how many of the file's lines come before Text.
	Offset int
	// Named is whether Text is a whole file of the kind that its name says.
	Named bool
	// Unknown names the file's kind, if it is one that has no check. Kind is then
	// only worth a try: the file may pass as that, but a fault proves nothing.
	Unknown string
}

// InPlace is Text after enough empty lines that it keeps the file's line numbers.
func (s Source) InPlace() string { return strings.Repeat("\n", s.Offset) + s.Text }

var extensions = map[string]Kind{
	".tsx": React, ".jsx": React, ".ts": React, ".js": React, ".mts": React, ".mjs": React, ".cts": React, ".cjs": React,
	".html": HTML, ".htm": HTML, ".svg": SVG, ".mmd": Mermaid, ".mermaid": Mermaid,
}

// Identify finds the artifact in a file: by its name, or by its text where the
// name says nothing. A reply whose block is cut short is an [*Error].
func Identify(name, text string) (Source, error) {
	extension := strings.ToLower(path.Ext(name))
	named := extensions[extension]
	switch {
	case named == React:
		return Source{Kind: React, Text: text}, nil
	case extension == ".md" || extension == ".markdown":
		return inReply(text)
	case named != "":
		return misnamed(named, text)
	case !isExtension(extension):
		return unnamed(text)
	}
	source := Source{Kind: React, Text: text}
	if extension == ".txt" || extension == ".xml" {
		if found, err := unnamed(text); err == nil {
			source = found
		}
	}
	source.Unknown = "a " + extension + " file"
	return source, nil
}

// isExtension tells ".vue" from the end of "Dashboard v1.2" or "Mr. Smith's page".
func isExtension(s string) bool {
	return len(s) > 1 && len(s) <= 12 && 'a' <= s[1] && s[1] <= 'z' && strings.Trim(s[1:], "abcdefghijklmnopqrstuvwxyz0123456789+") == ""
}

// misnamed believes the name, unless a whole reply or a component was saved under it.
func misnamed(named Kind, text string) (Source, error) {
	switch {
	case strings.HasPrefix(trimStart(text), "<") && named != Mermaid, document(text) == named:
	case isReply("", text):
		return inReply(text)
	case isComponent(text):
		return Source{Kind: React, Text: text}, nil
	}
	return Source{Kind: named, Text: text, Named: true}, nil
}

func unnamed(text string) (Source, error) {
	kind := document(text)
	switch {
	case kind == Mermaid && isReply("", text): // prose that starts with such a word as "timeline"
		return inReply(text)
	case kind != "":
		return Source{Kind: kind, Text: text}, nil
	case isReply("", text), strings.Contains("\n"+text, "\n~~~") && !isComponent(text):
		return inReply(text)
	}
	if language := otherLanguage(text); language != "" {
		return Source{Kind: React, Text: text, Unknown: language}, nil
	}
	if isFragment(text) {
		return Source{Kind: HTML, Text: text}, nil
	}
	return Source{Kind: React, Text: text}, nil
}
