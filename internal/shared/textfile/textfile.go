// Package textfile reads text as people save it: UTF-8 or UTF-16, with or
// without a byte order mark, and with any line ending. XML and HTML may declare Latin-1.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// ErrTooLarge is wrapped by the error for input past the caller's cap.
var ErrTooLarge = errors.New("too large")

// Read decodes the file at path, which may hold at most limit bytes.
func Read(path string, limit int64) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	if info, err := f.Stat(); err == nil && info.Mode().IsRegular() && info.Size() > limit {
		return "", tooLarge(path, limit)
	}
	return ReadFrom(f, path, limit)
}

// ReadFrom decodes r, which may hold at most limit bytes. Errors begin with name.
func ReadFrom(r io.Reader, name string, limit int64) (string, error) {
	data, err := io.ReadAll(io.LimitReader(r, limit+1))
	if err != nil {
		if pathErr, ok := errors.AsType[*os.PathError](err); ok {
			err = pathErr.Err
		}
		return "", fmt.Errorf("%s: %w", name, err)
	}
	if int64(len(data)) > limit {
		return "", tooLarge(name, limit)
	}
	text, err := Decode(data)
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	return text, nil
}

func tooLarge(name string, limit int64) error {
	if limit > 0 && limit%(1<<20) == 0 {
		return fmt.Errorf("%s is %w: the cap is %d MiB", name, ErrTooLarge, limit>>20)
	}
	return fmt.Errorf("%s is %w: the cap is %d bytes", name, ErrTooLarge, limit)
}

// Decode returns data as UTF-8 with LF line endings and no byte order mark.
func Decode(data []byte) (string, error) {
	if bytes.HasPrefix(data, []byte("\xff\xfe\x00\x00")) || bytes.HasPrefix(data, []byte("\x00\x00\xfe\xff")) {
		return "", errors.New("the text is UTF-32; save it as UTF-8")
	}
	text := string(data)
	if order, is := utf16Order(data); is {
		var err error
		if text, err = fromUTF16(data, order); err != nil {
			return "", err
		}
	}
	text = Normalize(text)
	if utf8.ValidString(text) {
		return text, nil
	}
	if declaresLatin1(text) {
		return charmap.Windows1252.NewDecoder().String(text)
	}
	at := 0
	for {
		r, size := utf8.DecodeRuneInString(text[at:])
		if r == utf8.RuneError && size <= 1 {
			return "", fmt.Errorf("line %d: byte 0x%02X is not valid UTF-8; save the text as UTF-8", lineAfter(text[:at]), text[at])
		}
		at += size
	}
}

// Normalize gives text that came as a string the line endings and start that [Decode] gives a file's.
func Normalize(text string) string { return toLF(strings.TrimLeft(text, "\ufeff")) }

// declaresLatin1 reports whether text is XML or HTML that names that encoding, as older drawing programs write it.
func declaresLatin1(text string) bool {
	const declaration = `(?is)^\s*(<\?xml[^>]*encoding|<.*<meta[^>]*charset)\s*=\s*["']?(iso-8859-1|latin1|windows-1252)\b`
	return regexp.MustCompile(declaration).MatchString(text[:min(len(text), 1024)])
}

// utf16Order tells UTF-16 from UTF-8. Without a mark, it shows in the zero halves
// of its ASCII characters, which all fall on one side.
func utf16Order(data []byte) (order unicode.Endianness, is bool) {
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		return unicode.LittleEndian, true
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		return unicode.BigEndian, true
	case len(data)%2 != 0:
		return order, false
	}
	var zeros [2]int
	sample := data[:min(len(data), 4096)]
	for i, b := range sample {
		if b == 0 {
			zeros[i%2]++
		}
	}
	mostly := func(side int) bool { return zeros[side]*3 > len(sample)/2 && zeros[side] > 4*zeros[1-side] }
	switch {
	case mostly(1):
		return unicode.LittleEndian, true
	case mostly(0):
		return unicode.BigEndian, true
	}
	return order, false
}

// fromUTF16 refuses what the decoder would mend with U+FFFD, which shows when the text is encoded again.
func fromUTF16(data []byte, order unicode.Endianness) (string, error) {
	utf16 := unicode.UTF16(order, unicode.IgnoreBOM)
	text, _ := utf16.NewDecoder().Bytes(data) // neither direction fails
	again, _ := utf16.NewEncoder().Bytes(text)
	if bytes.Equal(again, data) {
		return string(text), nil
	}
	same := 0
	for same < len(data) && data[same] == again[same] {
		same++
	}
	text, _ = utf16.NewDecoder().Bytes(data[:same])
	return "", fmt.Errorf("line %d: half a character is not valid UTF-16; save the text as UTF-8", lineAfter(toLF(string(text))))
}

func toLF(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

func lineAfter(text string) int { return 1 + strings.Count(text, "\n") }
