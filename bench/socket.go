package main

import (
	"net/http"
	"net/http/httptest"

	"github.com/coder/websocket"

	"github.com/cellblock-run/cellblock/live"
)

// openPage serves a component, and connects to it as its page does.
func (r *rig) openPage(options live.HandlerOptions) (page *websocket.Conn, closePage func(), err error) {
	handler, err := live.NewHandler(r.ctx, r.sup, options)
	if err != nil {
		return nil, nil, err
	}
	server := httptest.NewServer(handler)
	stop := func() {
		handler.Close()
		server.Close()
	}
	page, _, err = websocket.Dial(r.ctx, server.URL+"?token="+handler.Token(), &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {server.URL}}})
	if err != nil {
		stop()
		return nil, nil, err
	}
	page.SetReadLimit(-1)
	return page, func() {
		_ = page.CloseNow() // nothing more is read
		stop()
	}, nil
}
