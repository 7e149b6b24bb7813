// Package live runs an untrusted React component or HTML page in a confined worker, and lets
// a program or a person use it.
//
//	c, err := live.Mount(ctx, sup, live.Options{Source: source})
//	...
//	defer c.Close()
//	button := c.Tree().Find(func(n *live.Node) bool { return n.Tag == "button" })
//	err = c.Dispatch(ctx, live.Event{Type: "click", Target: button.ID})
//	fmt.Println(c.HTML())
//
// A [Handler] shows the same in a browser, which gets checked elements and none
// of the component's code. The allowlist stops scripts and requests. It does not
// stop a component from showing a lie, or from asking for a secret in a text field.
package live

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/check/live"
	"github.com/cellblock-run/cellblock/internal/host/check/markup"
	"github.com/cellblock-run/cellblock/internal/shared/value"
	"github.com/cellblock-run/cellblock/internal/wire"
)

// Options is a component and how it runs.
type Options struct {
	// Source is an artifact, as package smoke takes it.
	Source string
	// Name stands for the source in messages, and its extension says how to
	// read it. Default: "component.tsx", which may also hold an HTML page.
	Name string
	// Props must encode as a JSON object of at most 64 KiB. Default: none.
	Props any
	// Flows is all that the component can reach: tools.a.b(input) calls the flow
	// "a.b", and fetch calls the flow "fetch". Default: every call fails.
	Flows cell.Catalog
	// ImageOrigins lists where images may come from, such as "https://img.example".
	// The component can send whatever it knows to these, in a URL. Default: only data URLs.
	ImageOrigins []string
	// AllowFocus lets the component move the browser's focus, while the focus is
	// already inside it. Menus and dialogs need that for the keyboard. Default: never,
	// and each attempt is a violation.
	AllowFocus bool
	Budgets    Budgets

	// OnEmit receives what the component passes to emit(name, data). OnLog receives
	// its first 100 console lines and uncaught errors, and OnViolation the first
	// 100 things that it was refused. For one component they are called one at a
	// time, in order, perhaps before Mount returns. They may call its methods.
	OnEmit      func(*Component, Emitted)
	OnLog       func(*Component, Log)
	OnViolation func(*Component, string)

	// OnOffer puts a dialog, a copy, a download or a link to the user. The component
	// waits for it, outside its budget, so it must not call the component's methods, and
	// must return when ctx ends. A [Handler] uses its page's bar instead. Default:
	// confirm answers yes and prompt null, and each offer is a violation.
	OnOffer func(ctx context.Context, offer Offer) Answer

	display *display
}

// Emitted is an event that a component sent to its host. It is untrusted.
type Emitted struct {
	Name string          `json:"name"`
	Data json.RawMessage `json:"data"`
}

// Log is a line that a component logged. It is untrusted.
type Log struct {
	// Level is "log", "warn", "error", or "uncaught" for a throw in a handler, a timer or a promise.
	Level string `json:"level"`
	Text  string `json:"text"`
}

// Stopped is the error of a component whose worker is gone.
type Stopped struct {
	// Outcome is Rejected if the source did not compile, Raised if loading or
	// rendering threw, and otherwise Killed. Limit names a budget or a cap.
	Outcome cell.Outcome
}

func (s *Stopped) Error() string {
	text := s.Outcome.Message
	if s.Outcome.Name != "" {
		text = s.Outcome.Name + ": " + text
	}
	if s.Outcome.Line > 0 {
		text = fmt.Sprintf("line %d: %s", s.Outcome.Line, text)
	}
	return text
}

func killed(reason cell.Reason, limit, format string, args ...any) *Stopped {
	return &Stopped{*live.Killed(reason, limit, format, args...)}
}

// settled returns the options with their defaults, and with Props encoded.
func (o Options) settled() (Options, error) {
	if len(o.Source) > cell.MaxSourceBytes {
		return o, fmt.Errorf("the source is %d bytes, and the cap is 4 MiB", len(o.Source))
	}
	o.Name = cmp.Or(o.Name, wire.DefaultComponentName)
	origins := make([]string, len(o.ImageOrigins))
	var err error
	for i, given := range o.ImageOrigins {
		if origins[i], err = origin(given); err != nil {
			return o, err
		}
	}
	o.ImageOrigins = origins
	if o.Props, err = encodeProps(o.Props); err != nil {
		return o, err
	}
	o.Budgets, err = o.Budgets.settled()
	return o, err
}

// origin refuses a path, which would look like a limit and be none.
func origin(given string) (string, error) {
	bare := strings.TrimSuffix(given, "/")
	if o := markup.Origin(bare); o != "" && strings.Count(bare, "/") == 2 && !strings.ContainsAny(bare, "?#") {
		return o, nil
	}
	return "", fmt.Errorf("invalid origin %q: want a scheme and a host, such as https://img.example", given)
}

func encodeProps(props any) (json.RawMessage, error) {
	data, err := value.Marshal(props)
	switch {
	case err != nil:
		return nil, fmt.Errorf("invalid props: %w", err)
	case string(data) == "null":
		return json.RawMessage("{}"), nil
	case data[0] != '{':
		return nil, errors.New("invalid props: want a JSON object")
	case len(data) > wire.MaxLiveValue:
		return nil, fmt.Errorf("invalid props: %d bytes of JSON, and the cap is 64 KiB", len(data))
	}
	return data, nil
}
