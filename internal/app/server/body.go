package server

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"reflect"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/cellblock-run/cellblock/internal/app/server/refusal"
)

var errHeld = refusal.New(refusal.TooManyRequests, "This tenant's requests under way hold too many bytes.")

// readBody charges the tenant for the body as it arrives, so that neither slow
// nor queued requests can fill the daemon's memory.
func (x *exchange) readBody() ([]byte, error) {
	if x.body != nil {
		return x.body, nil
	}
	most := x.settings.maxBodyBytes
	tooLarge := func() error {
		return refusal.New(refusal.TooLarge, "The body is over the cap of %d bytes (maxBodyBytes).", most)
	}
	if x.request.ContentLength > most {
		return nil, tooLarge()
	}
	var body bytes.Buffer
	for {
		n, err := io.CopyN(&body, x.request.Body, 64<<10)
		if !x.tenant.Bodies.Take(n) {
			return nil, errHeld
		}
		switch x.held += n; {
		case x.held > most:
			return nil, tooLarge()
		case errors.Is(err, io.EOF):
			// A deadline left in place would end the request's context.
			_ = x.control.SetReadDeadline(time.Time{})
			if x.settings.runs.Forwards {
				x.body = body.Bytes() // its run may turn out to be elsewhere
			}
			return body.Bytes(), nil
		case errors.Is(err, os.ErrDeadlineExceeded):
			return nil, refusal.New(refusal.RequestTimeout, "The body did not arrive within %v (clientMs).", x.settings.client)
		case err != nil:
			return nil, invalid("The body can't be read: %v.", err)
		}
	}
}

// read decodes the body, where an empty one stands for {}.
func (x *exchange) read(into any) error {
	body, err := x.readBody()
	switch {
	case err != nil || len(bytes.TrimSpace(body)) == 0:
		return err
	case !utf8.Valid(body):
		return invalid("The body is not UTF-8.")
	}
	if err := checkBulk(body); err != nil {
		return err
	}
	err = decodeStrictly(body, into)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return invalid("The body is not JSON: %v, at byte %d.", err, syntax.Offset)
	} else if errors.Is(err, io.ErrUnexpectedEOF) {
		return invalid("The body is not JSON: it ends too soon.")
	} else if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return invalid("%s must be %s, not %.40s.", fieldName(wrong.Field), kindName(wrong.Type), wrong.Value)
	} else if err != nil {
		return invalid("The body can't be used: %.300s.", strings.ReplaceAll(err.Error(), "json: ", ""))
	}
	return nil
}

func decodeStrictly(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return errors.New("more text follows the object")
	}
	return nil
}

// fieldName drops the Go names of embedded structs from a decoder's path.
func fieldName(path string) string {
	if path == "" {
		return "The body"
	}
	return strings.NewReplacer("realmFields.", "", "cellFields.", "", "waitFields.", "").Replace(path)
}

func kindName(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "a list"
	case reflect.Struct, reflect.Map:
		return "an object"
	case reflect.Float64:
		return "a number"
	}
	return "a whole number in range"
}

func invalid(format string, args ...any) error {
	return refusal.New(refusal.InvalidRequest, format, args...)
}
