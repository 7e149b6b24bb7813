package flow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/outbound"
)

// sender makes the HTTP requests that cells ask for. It reaches no private address that allow lacks.
type sender struct {
	outside   outbound.Network
	allow     allowlist
	maxBody   int64
	transport *http.Transport
}

func newSender(outside outbound.Network, allow allowlist, maxBody int64) (*sender, error) {
	if maxBody < 0 || maxBody > cell.MaxValueBytes {
		return nil, fmt.Errorf("the cap on bodies is %d; want from 1 byte to %s", maxBody, size(cell.MaxValueBytes))
	}
	s := &sender{outside: outside, allow: allow, maxBody: cmp.Or(maxBody, 4<<20)}
	s.transport = &http.Transport{
		DialContext:            s.dial,
		DisableCompression:     true,
		MaxResponseHeaderBytes: 64 << 10,
		MaxIdleConns:           16,
		IdleConnTimeout:        30 * time.Second,
		TLSHandshakeTimeout:    10 * time.Second,
	}
	return s, nil
}

// send returns the response with all its body.
func (s *sender) send(request *http.Request) (*http.Response, []byte, error) {
	ctx := request.Context()
	// A bare transport, unlike a client, knows no cookies and no redirects.
	response, err := s.transport.RoundTrip(request)
	if refused, ok := errors.AsType[*cell.Failure](err); ok {
		return nil, nil, refused
	} else if err != nil {
		return nil, nil, cmp.Or(ctx.Err(), failure(cell.FlowFailed, hintRetry, "the request to %s failed: %s", request.Host, head(err.Error())))
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, s.maxBody+1))
	if err != nil {
		return nil, nil, cmp.Or(ctx.Err(), failure(cell.FlowFailed, hintRetry, "the response from %s broke off: %v", request.Host, err))
	}
	if int64(len(body)) > s.maxBody {
		return nil, nil, failure(cell.FlowFailed, hintLess, "the response's body is larger than the cap of %s", size(s.maxBody))
	}
	return response, body, nil
}

func (s *sender) dial(ctx context.Context, _, address string) (net.Conn, error) {
	conn, err := s.outside.DialChecked(ctx, address, s.allow.lists)
	if errors.Is(err, outbound.ErrPrivate) {
		return nil, failure(cell.CapabilityRefused, "The host must add that address to the allowlist.", "%v", err)
	}
	return conn, err
}
