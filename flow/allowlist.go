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

	"github.com/cellblock-run/cellblock/internal/host/outbound"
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
	} else if !outbound.IsName(u.Hostname()) {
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

// lists reports whether an entry has this very host and port.
func (list allowlist) lists(host string, port uint16) bool {
	return slices.ContainsFunc(list, func(entry *target) bool { return entry.host == host && entry.port == port })
}

func (list allowlist) String() string {
	var entries []string
	for _, entry := range list {
		entries = append(entries, entry.String())
	}
	return cmp.Or(strings.Join(entries, ", "), "nothing")
}
