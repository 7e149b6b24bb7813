// Package outbound makes the connections that untrusted code asks for, through
// fetch, an HTTP API or a jail's proxy. It holds their one rule on private addresses.
package outbound

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Network is all that is used of the outside, so that tests can stand in for it.
type Network struct {
	Resolve func(ctx context.Context, family, host string) ([]netip.Addr, error)
	Dial    func(ctx context.Context, protocol, address string) (net.Conn, error)
}

// System is the host's own network.
func System() Network {
	dialer := &net.Dialer{Timeout: 10 * time.Second}
	return Network{Resolve: net.DefaultResolver.LookupNetIP, Dial: dialer.DialContext}
}

// ErrPrivate follows a host's name in the error for one that has no address to dial.
var ErrPrivate = errors.New("resolves to a private or link-local address that is not listed")

// DialChecked connects to a public address of a host:port, or to another that is
// listed with that port. It dials the very addresses that it checked, so a name
// can't be pointed elsewhere in between.
func (n Network) DialChecked(ctx context.Context, address string, listed func(addr string, port uint16) bool) (net.Conn, error) {
	host, portText, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	port, err := strconv.ParseUint(portText, 10, 16)
	if err != nil {
		return nil, err
	}
	addr, err := netip.ParseAddr(host)
	addrs := []netip.Addr{addr}
	if err != nil {
		if addrs, err = n.Resolve(ctx, "ip", host); err != nil {
			return nil, err
		}
	}
	err = fmt.Errorf("%s %w", host, ErrPrivate)
	for _, addr := range addrs {
		if addr = addr.Unmap(); IsPublic(addr) || listed(addr.String(), uint16(port)) {
			var conn net.Conn
			if conn, err = n.Dial(ctx, "tcp", netip.AddrPortFrom(addr, uint16(port)).String()); err == nil {
				return conn, nil
			}
		}
	}
	return nil, err
}

// IsName reports whether host is made as an ASCII name is.
func IsName(host string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."
	return strings.Trim(host, allowed) == "" && !strings.Contains(host, "..")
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

// IsPublic reports whether addr is neither private, loopback, link-local nor a wrapping of such.
func IsPublic(addr netip.Addr) bool {
	addr = addr.Unmap().WithZone("")
	if netip.MustParsePrefix("64:ff9b::/96").Contains(addr) { // NAT64 reaches the IPv4 address at its end
		addr, _ = netip.AddrFromSlice(addr.AsSlice()[12:])
	}
	return addr.IsGlobalUnicast() && !addr.IsPrivate() &&
		!slices.ContainsFunc(notPublic, func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(addr) })
}
