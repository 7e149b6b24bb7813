package store

import (
	"crypto/pbkdf2"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"strings"

	"github.com/cellblock-run/cellblock/internal/host/flows/redact"
)

// ErrSecret means that a source or the input can't be put together again.
var ErrSecret = errors.New("it held a secret, which the store does not keep and which was not given again; configure the same secret as before")

// A hole is where a secret stood in a source or the input. The stored text has
// redact.Mark there, and the secret comes back from the configuration.
type hole struct {
	At int `json:"at"`
	// Tag tells the secret among those configured.
	Tag string `json:"tag"`
}

// vault takes a run's secrets out of what is stored.
type vault struct {
	secrets *redact.Secrets
	salt    string
	tags    map[string]string // by form
	// exposed is set once the realm is known to hold a secret. Its heap then can't be stored.
	exposed bool
	// lenient leaves the marks of a secret that was not given again.
	lenient bool
}

// tag is slow on purpose, against guessing.
func (v *vault) tag(form string) string {
	if v.tags[form] == "" {
		if v.tags == nil {
			v.tags = map[string]string{}
		}
		key, _ := pbkdf2.Key(sha256.New, form, []byte(v.salt), 20_000, 16) // the sizes are valid
		v.tags[form] = hex.EncodeToString(key)
	}
	return v.tags[form]
}

// punch takes the secrets out of text that must come back exactly.
func (v *vault) punch(text string) (string, []hole) {
	if v.secrets.Text(text) == text {
		return text, nil
	}
	v.exposed = true
	forms := v.secrets.Forms()
	var out strings.Builder
	var holes []hole
scan:
	for len(text) > 0 {
		for _, form := range forms {
			if rest, ok := strings.CutPrefix(text, form); ok {
				holes, text = append(holes, hole{At: out.Len(), Tag: v.tag(form)}), rest
				out.WriteString(redact.Mark)
				continue scan
			}
		}
		out.WriteByte(text[0])
		text = text[1:]
	}
	return out.String(), holes
}

// fill undoes punch.
func (v *vault) fill(text string, holes []hole) (string, error) {
	if len(holes) == 0 {
		return text, nil
	}
	v.exposed = true
	byTag := map[string]string{}
	for _, form := range v.secrets.Forms() {
		byTag[v.tag(form)] = form
	}
	var out strings.Builder
	from := 0
	for _, h := range holes {
		if h.At < from || h.At+len(redact.Mark) > len(text) {
			return "", Damage("a secret's place is out of range")
		}
		if byTag[h.Tag] == "" {
			return "", ErrSecret
		}
		out.WriteString(text[from:h.At] + byTag[h.Tag])
		from = h.At + len(redact.Mark)
	}
	return out.String() + text[from:], nil
}

// hide takes the secrets out of what the realm gave, for good, and reports whether it found any.
func (v *vault) hide(data *[]byte, texts ...*string) bool {
	if v.secrets == nil {
		return false
	}
	clean := v.secrets.JSON(*data)
	found := string(clean) != string(*data)
	*data = clean
	for _, text := range texts {
		clean := v.secrets.Text(*text)
		found, *text = found || clean != *text, clean
	}
	v.exposed = v.exposed || found
	return found
}
