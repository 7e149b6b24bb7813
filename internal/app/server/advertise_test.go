package server

import (
	"net"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestWhatMayBeAdvertised(t *testing.T) {
	for given, want := range map[string]string{
		"http://10.0.0.1:80": "http://10.0.0.1:80", "HTTPS://a.example/": "https://a.example", "http://[fd00::1]:80": "http://[fd00::1]:80", "unix:/run/a b": "unix:/run/a b",
		"a.example:80": "", "http://:80": "", "http://0.0.0.0:80": "", "http://u:p@a.example": "", "http://a.example/v1": "", "http://a.example?": "",
		"http://a.example#k": "", "ftp://a.example": "", "unix:": "", "http://$(POD_IP):80": "", "http://fd00::1:80": "",
	} {
		if got, err := checkAdvertised(given); got != want || (err == nil) != (want != "") {
			t.Errorf("%q gave %q, %v", given, got, err)
		}
	}
}

func TestAWildcardNeedsOneAddress(t *testing.T) {
	for given, want := range map[string]string{
		"127.0.0.1 10.0.0.1 fe80::1 fd00::1": "10.0.0.1", "::1 fd00::1": "fd00::1", "10.0.0.1 172.17.0.1": "<nil>", "127.0.0.1": "<nil>",
	} {
		var all []net.Addr
		for ip := range strings.FieldsSeq(given) {
			all = append(all, &net.IPNet{IP: net.ParseIP(ip)})
		}
		if got, err := soleAddress(all); got.String() != want || (err == nil) != (got != nil) {
			t.Errorf("%s gave %v, %v", given, got, err)
		}
	}
}

func TestAProofHoldsForOneProcessUserAndRequest(t *testing.T) {
	s := &Server{options: Options{Address: "http://a#key"}}
	proof := vouch(s.options.Address, httptest.NewRequest("GET", "/v1/runs/a", nil), "7")
	for _, c := range []struct {
		method, path, header string
		holds                bool
	}{
		{"GET", "/v1/runs/a", proof, true}, {"DELETE", "/v1/runs/a", proof, false}, {"GET", "/v1/runs/b", proof, false}, {"GET", "/v1/runs/a", "0" + proof[1:], false},
		{"GET", "/v1/runs/a", vouch("http://a#old", httptest.NewRequest("GET", "/v1/runs/a", nil), "7"), false},
	} {
		request := httptest.NewRequest(c.method, c.path, nil)
		request.Header.Set(forwardedHeader, c.header)
		if _, holds := s.vouched(request); holds != c.holds {
			t.Errorf("%+v", c)
		}
	}
	// A service with no address has no key, which anyone could use.
	request := httptest.NewRequest("GET", "/v1/runs/a", nil)
	request.Header.Set(forwardedHeader, vouch("", request, "7"))
	if _, holds := new(Server).vouched(request); holds {
		t.Error("an empty key was taken")
	}
}

// Go would use no proxy for loopback in any case, so daemons on one machine can't show this.
func TestPeersAreReachedWithoutAProxy(t *testing.T) {
	if peerTransport(nil).Proxy != nil {
		t.Error("it has one")
	}
}
