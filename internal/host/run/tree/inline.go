package tree

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/cellblock-run/cellblock/cell"
)

// Inline is files as a request carries them: {"a.csv":"text","b.xlsx":{"$bytes":"base64"}}.
type Inline []inlineFile

type inlineFile struct {
	name string
	data []byte
}

// UnmarshalJSON refuses a bad name, and stops at the cap on their number.
func (files *Inline) UnmarshalJSON(data []byte) error {
	decoder, seen := json.NewDecoder(bytes.NewReader(data)), map[string]bool{}
	if open, _ := decoder.Token(); open != json.Delim('{') && open != nil {
		return errors.New(`"files" must be an object, with each file under its name`)
	}
	for *files = nil; decoder.More(); {
		token, _ := decoder.Token()
		name, _ := token.(string)
		var content InlineContent
		full, err := Resolve(name)
		switch {
		case len(*files) == cell.MaxFiles:
			return fmt.Errorf("a run may have %d files", cell.MaxFiles)
		case err == nil && seen[full]:
			err = errors.New("it is given twice")
		case err == nil:
			err = decoder.Decode(&content)
		}
		if err != nil {
			return fmt.Errorf("file %.100q: %w", name, err)
		}
		*files, seen[full] = append(*files, inlineFile{name, content}), true
	}
	return nil
}

// All is for a run's WriteFiles.
func (files Inline) All(yield func(string, io.Reader) bool) {
	for _, file := range files {
		if !yield(file.name, bytes.NewReader(file.data)) {
			return
		}
	}
}

// InlineContent is bytes that a request gives as a string, or as {"$bytes":"base64"}.
type InlineContent []byte

// UnmarshalJSON implements json.Unmarshaler.
func (c *InlineContent) UnmarshalJSON(data []byte) error {
	if text := ""; data[0] == '"' && json.Unmarshal(data, &text) == nil {
		*c = []byte(text)
		return nil
	}
	var wrapped struct {
		Bytes *[]byte `json:"$bytes"`
	}
	if json.Unmarshal(data, &wrapped) != nil || wrapped.Bytes == nil {
		return errors.New(`its content must be a string, or {"$bytes":"..."} with padded base64`)
	}
	*c = *wrapped.Bytes
	return nil
}
