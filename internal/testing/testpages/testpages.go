// Package testpages reads the corpus of HTML pages, for the tests and for bench/agree.
// Every page is sound, and faults.json lists edits that each plant one fault.
package testpages

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Fault is an edit of a page, and a fragment of the message that it should get.
type Fault struct {
	Page, From, To, Says string
	// Interact says that the fault shows only once the page is used.
	Interact bool
}

// Page is a sound page, or one with a Fault at Line.
type Page struct {
	Name, Source string
	Fault        *Fault
	Line         int
}

// Read gives the sound pages of dir, and then the faulty ones.
func Read(dir string) (pages []Page, err error) {
	files, _ := filepath.Glob(filepath.Join(dir, "*.html")) // the pattern is sound
	sources := map[string]string{}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		name := filepath.Base(file)
		sources[name], pages = string(data), append(pages, Page{Name: name, Source: string(data)})
	}
	var faults []*Fault
	data, err := os.ReadFile(filepath.Join(dir, "faults.json"))
	if err == nil {
		err = json.Unmarshal(data, &faults)
	}
	for _, f := range faults {
		before, after, found := strings.Cut(sources[f.Page], f.From)
		if !found {
			return nil, fmt.Errorf("%s has no %q", f.Page, f.From)
		}
		pages = append(pages, Page{Name: f.Page, Source: before + f.To + after, Fault: f, Line: strings.Count(before, "\n") + 1})
	}
	return pages, err
}
