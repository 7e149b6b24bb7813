package server

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/url"
	"path/filepath"
	"strings"
)

// An Address is how other hosts reach one process: a URL, and after # a key that is its own. They
// learn it only from the store, so whoever has the key is one of them.
type Address string

// URL is the part that may be shown.
func (a Address) URL() string {
	where, _, _ := strings.Cut(string(a), "#")
	return where
}

func (a Address) key() string {
	_, key, _ := strings.Cut(string(a), "#")
	return key
}

// Local reports whether no other machine could reach it.
func (a Address) Local() bool {
	u, err := url.Parse(a.URL())
	return err != nil || u.Scheme == "unix" || u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback()
}

// Advertise makes the process's address from a URL or, without one, from where it listens.
func (l *Listener) Advertise(given string) (_ Address, err error) {
	if given == "" {
		if given, err = l.reachableURL(); err != nil {
			return "", err
		}
	}
	where, err := checkAdvertised(given)
	return Address(where + "#" + rand.Text()), err
}

var errAdvertised = errors.New("--advertise must be http://HOST:PORT, https://HOST:PORT or unix:PATH, " +
	"at which other hosts reach this one alone, with no user, path or query")

func checkAdvertised(text string) (string, error) {
	if path, ok := strings.CutPrefix(text, "unix:"); ok && path != "" && !strings.Contains(path, "#") {
		path, err := filepath.Abs(path)
		return "unix:" + path, err
	}
	text = strings.TrimSuffix(strings.TrimSpace(text), "/")
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || net.ParseIP(u.Hostname()).IsUnspecified() ||
		strings.ContainsAny(u.Host, "$()") || strings.Contains(u.Hostname(), ":") && u.Host[0] != '[' || !strings.EqualFold(text, u.Scheme+"://"+u.Host) {
		return "", errAdvertised
	}
	return u.Scheme + "://" + u.Host, nil
}

func (l *Listener) reachableURL() (string, error) {
	tcp, ok := l.Addr().(*net.TCPAddr)
	if !ok || !tcp.IP.IsUnspecified() {
		return l.URL(), nil
	}
	all, err := net.InterfaceAddrs()
	var ip net.IP
	if err == nil {
		ip, err = soleAddress(all)
	}
	if err != nil {
		return "", fmt.Errorf("other hosts must be told how to reach this one, and %w: give --advertise URL", err)
	}
	scheme, _, _ := strings.Cut(l.URL(), "://")
	return scheme + "://" + (&net.TCPAddr{IP: ip, Port: tcp.Port}).String(), nil
}

// soleAddress is a machine's one IPv4 address or, with none, its one IPv6 address.
func soleAddress(all []net.Addr) (net.IP, error) {
	var v4, v6 []net.IP
	for _, address := range all {
		if network, ok := address.(*net.IPNet); ok && network.IP.IsGlobalUnicast() {
			if network.IP.To4() != nil {
				v4 = append(v4, network.IP)
			} else {
				v6 = append(v6, network.IP)
			}
		}
	}
	found := v4
	if len(found) == 0 {
		found = v6
	}
	if len(found) != 1 {
		return nil, fmt.Errorf("it has %d addresses %v", len(found), found)
	}
	return found[0], nil
}
