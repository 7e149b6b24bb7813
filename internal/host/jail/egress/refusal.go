package egress

import (
	"fmt"
	"slices"
	"sync"
)

// Reason says why the proxy refused.
type Reason string

// The reasons.
const (
	NotAllowed     Reason = "not_allowed"
	PrivateAddress Reason = "private_address"
	BadRequest     Reason = "bad_request"
	TooMany        Reason = "too_many_connections"
)

// Refusal counts the requests that were refused for one host and reason.
type Refusal struct {
	// Host is HOST:PORT in normal form, and so safe to print. It is empty if the request
	// named none, and in the entries that count what came after the first 32.
	Host   string `json:"host,omitempty"`
	Reason Reason `json:"reason"`
	Count  int64  `json:"count"`
}

// String is a clause such as "example.com:443 is not an allowed host (2 times)".
func (r Refusal) String() string {
	host := r.Host
	if host == "" {
		host = "a further host"
	}
	text := host + " is not an allowed host"
	switch r.Reason {
	case NotAllowed:
	case PrivateAddress:
		text = host + " resolves to a private address, which must be allowed too, with that port"
	case BadRequest:
		text = "a request was neither CONNECT HOST:PORT nor for an http:// URL with a well-formed host"
	case TooMany:
		text = fmt.Sprintf("more than %d connections were open at once", maxConnections)
	}
	if r.Count > 1 {
		text += fmt.Sprintf(" (%d times)", r.Count)
	}
	return text
}

const maxRefusals = 32

type refusals struct {
	mu   sync.Mutex
	list []Refusal
}

// add counts a refusal, and returns the words for it.
func (rs *refusals) add(host string, reason Reason) string {
	words := "cellblock: " + Refusal{Host: host, Reason: reason}.String()
	rs.mu.Lock()
	defer rs.mu.Unlock()
	same := func(r Refusal) bool { return r.Host == host && r.Reason == reason }
	if len(rs.list) >= maxRefusals && !slices.ContainsFunc(rs.list, same) {
		host = ""
	}
	if i := slices.IndexFunc(rs.list, same); i >= 0 {
		rs.list[i].Count++
	} else {
		rs.list = append(rs.list, Refusal{Host: host, Reason: reason, Count: 1})
	}
	return words
}

func (rs *refusals) all() []Refusal {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	return slices.Clone(rs.list)
}
