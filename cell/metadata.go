package cell

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
)

// The caps on a run's metadata.
const (
	MaxMetadataKeys       = 32
	MaxMetadataKeyBytes   = 64
	MaxMetadataValueBytes = 512
)

// Metadata is the strings that a run's owner has attached to it. No cell sees them. It
// never changes, equal ones are ==, and its JSON is an object. The zero value has none.
type Metadata struct{ object string }

// NewMetadata checks the caps. A key has ASCII letters, digits and "_-.:/", and a value any UTF-8 but NUL.
func NewMetadata(pairs map[string]string) (Metadata, error) {
	if len(pairs) > MaxMetadataKeys {
		return Metadata{}, fmt.Errorf("the metadata has %d keys, over the cap of %d", len(pairs), MaxMetadataKeys)
	}
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.:/"
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		switch value := pairs[key]; {
		case key == "" || len(key) > MaxMetadataKeyBytes || strings.Trim(key, allowed) != "":
			return Metadata{}, fmt.Errorf("invalid metadata key %.80q: want 1 to %d ASCII letters, digits and _-.:/", key, MaxMetadataKeyBytes)
		case len(value) > MaxMetadataValueBytes:
			return Metadata{}, fmt.Errorf("the metadata %q has %d bytes, over the cap of %d", key, len(value), MaxMetadataValueBytes)
		case !utf8.ValidString(value) || strings.Contains(value, "\x00"):
			return Metadata{}, fmt.Errorf("the metadata %q must be UTF-8, with no NUL", key)
		}
	}
	return metadataOf(pairs), nil
}

func metadataOf(pairs map[string]string) Metadata {
	if len(pairs) == 0 {
		return Metadata{}
	}
	object, _ := json.Marshal(pairs) // strings always encode
	return Metadata{string(object)}
}

// Map returns a new map, which is never nil.
func (m Metadata) Map() map[string]string {
	pairs := map[string]string{}
	_ = json.Unmarshal([]byte(m.String()), &pairs) // it was made from one
	return pairs
}

// Has reports whether m has each of the other's keys, with the same value.
func (m Metadata) Has(other Metadata) bool {
	pairs := m.Map()
	for key, want := range other.Map() {
		if value, ok := pairs[key]; !ok || value != want {
			return false
		}
	}
	return true
}

// String is its JSON.
func (m Metadata) String() string {
	if m.object == "" {
		return "{}"
	}
	return m.object
}

// MarshalJSON implements json.Marshaler.
func (m Metadata) MarshalJSON() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalJSON implements json.Unmarshaler. It reads what was stored, so it checks no cap.
func (m *Metadata) UnmarshalJSON(object []byte) error {
	var pairs map[string]string
	err := json.Unmarshal(object, &pairs)
	*m = metadataOf(pairs)
	return err
}
