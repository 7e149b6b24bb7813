package flow

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// target is a URL in normal form. What is matched is also what is sent.
type target struct {
	scheme, host string
	port         uint16
	segments     []string // decoded, without . or ..
	rawSegments  []string // the same, as they were escaped
	query        string
}

var defaultPorts = map[string]uint16{"http": 80, "https": 443}

func parseTarget(raw string) (*target, error) {
	u, err := url.Parse(raw)
	if err != nil {
		return nil, errors.Unwrap(err) // the wrapper quotes the URL, credentials and all
	}
	t := &target{scheme: u.Scheme, port: defaultPorts[u.Scheme], query: escapeQuery(u.RawQuery)}
	t.host = strings.TrimSuffix(strings.ToLower(u.Hostname()), ".")
	switch {
	case t.port == 0 || t.host == "":
		return nil, errors.New("it must start with http:// or https:// and a host")
	case u.User != nil:
		return nil, errors.New("it may not hold credentials")
	}
	if addr, err := netip.ParseAddr(t.host); err == nil && addr.Zone() == "" {
		t.host = addr.Unmap().String()
	} else if !isHostName(u.Hostname()) {
		return nil, errors.New("its host must be an address or an ASCII name, with no wildcard")
	}
	if u.Port() != "" {
		port, err := strconv.ParseUint(u.Port(), 10, 16)
		if err != nil || port == 0 {
			return nil, errors.New("its port is out of range")
		}
		t.port = uint16(port)
	}
	return t, t.setPath(u.EscapedPath())
}

func isHostName(host string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."
	return strings.Trim(host, allowed) == "" && !strings.Contains(host, "..")
}

// escapeQuery escapes what a browser would, so that the request line is well formed.
func escapeQuery(query string) string {
	var out strings.Builder
	for _, c := range []byte(query) {
		if c <= ' ' || c > '~' || strings.IndexByte(`"<>`, c) >= 0 {
			fmt.Fprintf(&out, "%%%02X", c)
		} else {
			out.WriteByte(c)
		}
	}
	return out.String()
}

func (t *target) setPath(escaped string) error {
	parts := strings.Split(strings.TrimPrefix(escaped, "/"), "/")
	for i, raw := range parts {
		segment, err := url.PathUnescape(raw)
		if err != nil {
			return err
		}
		if segment == "." || segment == ".." {
			if keep := len(t.segments) - 1; segment == ".." && keep >= 0 {
				t.segments, t.rawSegments = t.segments[:keep], t.rawSegments[:keep]
			}
			if i < len(parts)-1 {
				continue
			}
			segment, raw = "", ""
		}
		if mayClimb(segment) {
			return errors.New(`its path hides ".." or a control character in a segment`)
		}
		t.segments, t.rawSegments = append(t.segments, segment), append(t.rawSegments, raw)
	}
	return nil
}

// mayClimb reports whether some server would read a step up in the segment: by
// decoding it again, taking \ or %2F for /, or dropping what follows a semicolon.
func mayClimb(segment string) bool {
	if strings.ContainsFunc(segment, unicode.IsControl) {
		return true
	}
	again := strings.NewReplacer("%25", "%", "%2e", ".", "%2f", "/", "%5c", `\`, "%3b", ";")
	segment = strings.ToLower(segment)
	for round := 0; strings.Contains(segment, "%"); round++ {
		decoded := again.Replace(segment)
		if decoded == segment {
			break
		}
		if segment = decoded; round == 8 {
			return true
		}
	}
	for piece := range strings.FieldsFuncSeq(segment, func(r rune) bool { return strings.ContainsRune(`/\;`, r) }) {
		if strings.TrimSpace(piece) == ".." {
			return true
		}
	}
	return false
}

func (t *target) String() string {
	host := net.JoinHostPort(t.host, strconv.Itoa(int(t.port)))
	if t.port == defaultPorts[t.scheme] {
		host = host[:strings.LastIndexByte(host, ':')]
	}
	text := t.scheme + "://" + host + "/" + strings.Join(t.rawSegments, "/")
	if t.query != "" {
		text += "?" + t.query
	}
	return text
}

// allowlist is the URL prefixes that fetch may reach.
type allowlist []*target

func parseAllowlist(entries []string) (allowlist, error) {
	var list allowlist
	for i, entry := range entries {
		t, err := parseTarget(entry)
		if err == nil && strings.ContainsAny(entry, "?#*") {
			err = errors.New("it is a prefix, so it takes no query, fragment or wildcard")
		}
		if err != nil {
			return nil, fmt.Errorf("allowed URL number %d: %w", i+1, err)
		}
		list = append(list, t)
	}
	return list, nil
}

// allows matches the origin, then whole segments: /v1 covers /v1/x but not /v10.
func (list allowlist) allows(t *target) bool {
	return slices.ContainsFunc(list, func(entry *target) bool {
		prefix := entry.segments
		if prefix[len(prefix)-1] == "" {
			prefix = prefix[:len(prefix)-1]
		}
		return entry.scheme == t.scheme && entry.host == t.host && entry.port == t.port &&
			len(prefix) <= len(t.segments) && slices.Equal(prefix, t.segments[:len(prefix)])
	})
}

// mayDial allows a public address, and another only if it was listed with this port.
func (list allowlist) mayDial(addr netip.Addr, port uint16) bool {
	return isPublic(addr) || slices.ContainsFunc(list, func(entry *target) bool {
		return entry.host == addr.Unmap().String() && entry.port == port
	})
}

func (list allowlist) String() string {
	var entries []string
	for _, entry := range list {
		entries = append(entries, entry.String())
	}
	return cmp.Or(strings.Join(entries, ", "), "nothing")
}

// notPublic is the special ranges that netip has no method for.
var notPublic = []string{
	"0.0.0.0/8",      // this network
	"100.64.0.0/10",  // carrier NAT, VPNs and some clouds' services
	"192.0.0.0/24",   // protocol assignments
	"198.18.0.0/15",  // benchmarking
	"240.0.0.0/4",    // reserved
	"::/96",          // IPv4-compatible
	"64:ff9b:1::/48", // local NAT64
	"2001::/32",      // Teredo, which wraps an IPv4 address
	"2002::/16",      // 6to4, which does too
	"fec0::/10",      // site-local
}

func isPublic(addr netip.Addr) bool {
	addr = addr.Unmap().WithZone("")
	if netip.MustParsePrefix("64:ff9b::/96").Contains(addr) { // NAT64 reaches the IPv4 address at its end
		addr, _ = netip.AddrFromSlice(addr.AsSlice()[12:])
	}
	return addr.IsGlobalUnicast() && !addr.IsPrivate() &&
		!slices.ContainsFunc(notPublic, func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(addr) })
}
