// Package egress is a jail's only way out: an HTTP proxy in the supervisor that
// reaches exactly the named hosts.
//
//	rules, err := egress.Parse([]string{"api.example", "10.0.0.7:5000"})
//	proxy := egress.Serve(listenerInTheJail, rules)
//	defer proxy.Close()
//
// It does not look inside a tunnel. So a program may ask an allowed host's server
// for any other site that the same server holds.
package egress

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/idna"

	"github.com/cellblock-run/cellblock/internal/host/outbound"
)

const (
	maxRules     = 1024
	maxNameBytes = 253
)

// target is a host and a port in normal form. What is matched is also what is dialled.
type target struct {
	host string
	port uint16 // zero if none was given
}

// ports are those that a rule opens: its own, or else the web's.
func (t target) ports() []uint16 {
	if t.port == 0 {
		return []uint16{80, 443}
	}
	return []uint16{t.port}
}

func (t target) String() string {
	text := net.JoinHostPort(t.host, strconv.Itoa(int(t.port)))
	if t.port == 0 {
		return strings.TrimSuffix(text, ":0")
	}
	return text
}

// Rules are the hosts that a jail may reach. The zero value allows none.
type Rules struct{ targets []target }

// Parse reads entries of the form HOST or HOST:PORT. A bare HOST opens ports 80
// and 443. A name covers neither its subdomains nor its addresses.
func Parse(hosts []string) (Rules, error) {
	if len(hosts) > maxRules {
		return Rules{}, fmt.Errorf("%d hosts are allowed; the most is %d", len(hosts), maxRules)
	}
	var r Rules
	for i, entry := range hosts {
		if strings.Contains(entry, "@") {
			return Rules{}, fmt.Errorf("allowed host number %d may not hold credentials", i+1)
		}
		t, err := parseTarget(strings.TrimSpace(entry))
		if err != nil {
			return Rules{}, fmt.Errorf("allowed host %.80q: %w", entry, err)
		}
		if !slices.Contains(r.targets, t) {
			r.targets = append(r.targets, t)
		}
	}
	return r, nil
}

func parseTarget(text string) (t target, err error) {
	switch {
	case strings.Contains(text, "/"):
		return t, errors.New("write HOST or HOST:PORT, with no scheme, path or range")
	case strings.Contains(text, "*"):
		return t, errors.New("there are no wildcards; name each host")
	}
	host := text
	if _, notAddr := netip.ParseAddr(text); notAddr != nil && strings.LastIndexByte(text, ':') > strings.LastIndexByte(text, ']') {
		colon := strings.LastIndexByte(text, ':')
		port, err := strconv.ParseUint(text[colon+1:], 10, 16)
		if err != nil || port == 0 {
			return t, errors.New("its port must be from 1 to 65535")
		}
		if host, t.port = text[:colon], uint16(port); strings.Contains(host, ":") && host[0] != '[' {
			return t, errors.New("an IPv6 address with a port is written [ADDRESS]:PORT")
		}
	}
	t.host, err = normalHost(host)
	return t, err
}

func normalHost(host string) (string, error) {
	if len(host) > 4*maxNameBytes || !utf8.ValidString(host) {
		return "", errNoHost
	}
	literal := host
	if strings.HasPrefix(host, "[") && strings.HasSuffix(host, "]") && strings.Contains(host, ":") {
		literal = host[1 : len(host)-1]
	}
	if addr, err := netip.ParseAddr(literal); err == nil && addr.Zone() == "" {
		return addr.Unmap().String(), nil
	}
	if strings.ContainsFunc(host, func(r rune) bool { return r > unicode.MaxASCII }) {
		var err error
		if host, err = idna.Lookup.ToASCII(host); err != nil {
			return "", errNoHost
		}
	}
	name := strings.ToLower(strings.TrimSuffix(host, "."))
	if name == "" || name[0] == '.' || len(name) > maxNameBytes || !outbound.IsName(host) {
		return "", errNoHost
	}
	// Some resolvers read 127.1, 0x7f000001 and 010.0.0.1 as addresses, and not all alike.
	last := name[strings.LastIndexByte(name, '.')+1:]
	if hex, ok := strings.CutPrefix(last, "0x"); strings.Trim(last, "0123456789") == "" || ok && strings.Trim(hex, "0123456789abcdef") == "" {
		return "", errors.New("an IPv4 address is four decimal numbers up to 255, with no leading zeros")
	}
	return name, nil
}

var errNoHost = errors.New("it is neither a host's name nor an address")

func (r Rules) allows(host string, port uint16) bool {
	return slices.ContainsFunc(r.targets, func(t target) bool { return t.host == host && slices.Contains(t.ports(), port) })
}

// Covers reports whether r allows all that other does.
func (r Rules) Covers(other Rules) bool {
	for _, t := range other.targets {
		for _, port := range t.ports() {
			if !r.allows(t.host, port) {
				return false
			}
		}
	}
	return true
}

// Hosts returns the entries in normal form, each once.
func (r Rules) Hosts() []string {
	hosts := make([]string, len(r.targets))
	for i, t := range r.targets {
		hosts[i] = t.String()
	}
	return hosts
}

// Env returns the variables that send programs to a proxy at address. The jail's own
// loopback is left to them, unless the rules name the host's, which is spelt the same.
func (r Rules) Env(address string) []string {
	url := "http://" + address
	env := []string{"HTTP_PROXY=" + url, "http_proxy=" + url, "HTTPS_PROXY=" + url, "https_proxy=" + url, "NODE_USE_ENV_PROXY=1"}
	if slices.ContainsFunc(r.targets, func(t target) bool {
		addr, _ := netip.ParseAddr(t.host)
		return addr.IsLoopback() || t.host == "localhost"
	}) {
		return env
	}
	const own = "localhost,127.0.0.1,::1"
	return append(env, "NO_PROXY="+own, "no_proxy="+own)
}
