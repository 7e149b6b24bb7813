package live

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cellblock-run/cellblock/internal/shared/value"
)

func TestOffersReachTheHostChecked(t *testing.T) {
	t.Parallel()
	var got []Offer
	c := mounted(t, Options{Source: source(t, "testdata/offers.tsx"), OnOffer: func(_ context.Context, o Offer) Answer {
		got = append(got, o)
		return Answer{OK: o.Kind == "prompt", Text: "Grace"}
	}})
	for _, step := range []struct {
		id, says string
		want     []Offer
	}{
		{"alert", "alert undefined", []Offer{{Kind: "alert", Text: "<b>Saved</b>\nAll of it"}}},
		{"confirm", "confirm false", []Offer{{Kind: "confirm", Text: "Delete it?"}}},
		{"prompt", "prompt Grace", []Offer{{Kind: "prompt", Text: "Your name?", Default: "Ada"}}},
		{"copy", "", []Offer{{Kind: "copy", Text: "naïve <i>text</i>"}}},
		{"old", "", []Offer{{Kind: "copy", Text: "the old way"}}},
		{"blob", "", []Offer{{Kind: "download", Text: "table.csv", Data: []byte("é,b\n\x00\xff")}}},
		{"data", "", []Offer{{Kind: "download", Text: "note.txt", Data: []byte("café 100%")}}},
		{"program", "", []Offer{{Kind: "download", Text: "_run.exe.txt", Data: []byte("hi")}}},
		{"open", "", []Offer{{Kind: "link", Text: "https://example.com/opened"}}},
		{"plain", "", []Offer{{Kind: "link", Text: "https://example.com/plain"}}},
		{"prevented", "prevented", nil},
		{"large", "", nil},
		{"print", "", nil},
	} {
		got = nil
		do(t, c, "#"+step.id, click)
		if says := find(t, c, "output").TextContent(); !reflect.DeepEqual(got, step.want) || step.says != "" && says != step.says {
			t.Errorf("%s: got %q and %q, want %q and %q", step.id, got, says, step.want, step.says)
		}
	}
	want := []string{
		`download: "../run.exe" is offered as "_run.exe.txt"`, "download: a file past 2 MiB is not offered", "window.print() does nothing in a live component",
	}
	if !slices.Equal(c.Violations(), want) {
		t.Errorf("got the violations %q", c.Violations())
	}
}

func TestWhatOnlyStandsInIsAViolation(t *testing.T) {
	t.Parallel()
	c := mounted(t, Options{Source: `import Lottie from "lottie-react"; import Add from "@mui/icons-material/Add"; import { IconHome } from "@tabler/icons-react";
		import { FiHome } from "react-icons/fi"; import { getAuth } from "firebase/auth";
		const bytes = new Uint8Array(8), { subtle } = crypto;
		subtle.importKey("raw", bytes, "PBKDF2", false, ["deriveBits"]).then((key) => subtle.deriveBits({ name: "PBKDF2", hash: "SHA-1", salt: bytes, iterations: 101 }, key, 8));
		export default () => <p onClick={getAuth}><Lottie /><Add /><IconHome /><FiHome /></p>`})
	var want []string
	for _, name := range []string{"lottie-react", "@mui/icons-material", "@tabler/icons-react", "firebase/auth"} {
		want = append(want, `The stand-in for "`+name+`" does nothing in a live component`)
	}
	if want = append(want, "PBKDF2's count past 100 iterations does nothing in a live component"); !slices.Equal(c.Violations(), want) {
		t.Errorf("got the violations %q", c.Violations())
	}
}

func TestWithNobodyToAskDialogsAnswerThemselves(t *testing.T) {
	t.Parallel()
	c := mounted(t, Options{Source: onClick("show(`${alert('a')} ${confirm('b')} ${prompt('c', 'd')}`)")})
	do(t, c, "button", click)
	if got := c.Tree().TextContent(); got != "undefined true null" || len(c.Violations()) != 3 {
		t.Errorf("got %q, with the violations %q", got, c.Violations())
	}
}

func TestAPersonsWaitIsNoPartOfTheBudget(t *testing.T) {
	t.Parallel()
	budgets := Budgets{Boot: roomy.Boot, Entry: 2 * time.Second, CPUShare: 1}
	c := mounted(t, Options{
		Source: onClick("if (text) for (;;) alert('again'); const yes = confirm('slow'); for (let i = 0; i < 1e5; i++); show(`${yes}`)"), Budgets: budgets,
		OnOffer: func(_ context.Context, o Offer) Answer {
			if o.Text == "slow" {
				time.Sleep(budgets.Entry + time.Second)
			}
			return Answer{OK: true}
		},
	})
	do(t, c, "button", click)
	await(t, c, "true")
	err := c.Dispatch(t.Context(), Event{Type: "click", Target: find(t, c, "button").ID})
	if why, ok := errors.AsType[*Stopped](err); !ok || why.Outcome.Limit != "entryMs" {
		t.Errorf("an endless loop of alerts: got %v", err)
	}
}

func TestClosingEndsAQuestion(t *testing.T) {
	t.Parallel()
	asked := make(chan struct{})
	c := mounted(t, Options{Source: onClick("confirm('?')"), OnOffer: func(ctx context.Context, _ Offer) Answer {
		close(asked)
		<-ctx.Done()
		return Answer{}
	}})
	go func() {
		<-asked
		c.Close()
	}()
	if err := c.Dispatch(t.Context(), Event{Type: "click", Target: find(t, c, "button").ID}); err == nil || !strings.Contains(err.Error(), "closed") {
		t.Errorf("got %v", err)
	}
}

func FuzzGesture(f *testing.F) {
	f.Add(`{"type":"scroll","gesture":{"scrolled":{"top":1e308}}}`)
	f.Add(`{"type":"drop","gesture":{"outside":true,"text":"smuggled"}}`)
	f.Add(`{"type":"touchmove","gesture":{"touches":` + list(11, `{"id":#}`) + `}}`)
	f.Add(`{"answer":{"ok":true,"text":"\ud800"}}`)
	f.Fuzz(func(t *testing.T, text string) {
		var event pageEvent
		if json.Unmarshal([]byte(text), &event) != nil || !event.Gesture.fits(event.Type) {
			return
		}
		if data, err := value.Marshal(event.Gesture); err != nil || len(data) > 4<<10 || strings.Contains(string(data), "smuggled") {
			t.Errorf("the guest would get %s (%v)", data, err)
		}
	})
}
