package live

import (
	"context"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/coder/websocket"
)

// FuzzPage sends each line as a message, down a real socket, to a page that is as far behind as it may be.
func FuzzPage(f *testing.F) {
	f.Add(strings.Repeat(`{"type":"drawn"}`+"\n", maxUnpainted+2))
	f.Add(`{"answer":{"ok":true,"text":"a"}}` + "\n" + `{"answer":{},"type":"click"}` + "\n" + `{"type":"focusrefused"}`)
	f.Add(`{"type":"resize","boxes":[{"id":1,"content":[1,2,3]}]}` + "\n" + `{"type":"wheel","gesture":{}}` + "\n" + `{"type":"load"}` + "\n" + `{"type":"click"}`)
	f.Add(`{"type":"scroll"}` + "\nnull\n[")
	pages := make(chan *page, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		conn, err := websocket.Accept(w, r, nil)
		if err != nil {
			return
		}
		defer conn.CloseNow() //nolint:errcheck // the test has what it needs
		p := &page{conn: conn, events: make(chan pageEvent, maxWaiting), answers: make(chan Answer, 1), display: newDisplay(r)}
		p.ctx, p.leave = context.WithCancel(r.Context())
		for range maxUnpainted {
			p.display.sent("a drawing")
		}
		p.read()
		pages <- p
	}))
	defer server.Close()
	f.Fuzz(func(t *testing.T, text string) {
		conn, _, err := websocket.Dial(t.Context(), server.URL, nil)
		if err != nil {
			t.Fatal(err)
		}
		for _, line := range strings.SplitN(text, "\n", maxWaiting) {
			_ = conn.Write(t.Context(), websocket.MessageText, []byte(line)) // the page may have been shut out
		}
		_ = conn.Close(websocket.StatusNormalClosure, "")
		p := <-pages
		if d := p.display; d.unpainted < 0 || (d.caughtUp != nil) != (d.unpainted >= maxUnpainted) {
			t.Errorf("%d drawings behind, and timers wait on %v", d.unpainted, d.caughtUp)
		}
		known := slices.Concat(eventTypes, gestureTypes, []string{"resize", focusRefused})
		for len(p.events) > 0 {
			if event := <-p.events; !slices.Contains(known, event.Type) || event.Answer != nil {
				t.Errorf("%+v waits for the component", event)
			}
		}
	})
}
