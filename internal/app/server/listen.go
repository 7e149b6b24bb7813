package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"strings"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/cellblock-run/cellblock/internal/app/config"
)

// ListenOptions says where to listen.
type ListenOptions struct {
	// Address is HOST:PORT or unix:PATH.
	Address string
	// CertFile and KeyFile turn TLS on.
	CertFile, KeyFile string
	// Tenants must be able to sign in there.
	Tenants config.Tenants
}

// Listener knows its peers' users, on a unix socket.
type Listener struct {
	net.Listener
	options     ListenOptions
	tls         *tls.Config
	certificate atomic.Pointer[tls.Certificate]
}

// Listen refuses an address that anyone, or no one, could use.
func Listen(options ListenOptions) (*Listener, error) {
	l := &Listener{options: options}
	var err error
	if (options.CertFile == "") != (options.KeyFile == "") {
		return nil, errors.New("TLS needs both --tls-cert and --tls-key")
	} else if options.CertFile != "" {
		if err := l.loadCertificate(); err != nil {
			return nil, err
		}
		l.tls = &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
			return l.certificate.Load(), nil
		}}
	}
	if path, ok := l.socketPath(); ok {
		l.Listener, err = listenUnix(path, socketMode(options.Tenants))
	} else if _, _, err = net.SplitHostPort(options.Address); err != nil {
		err = fmt.Errorf("can't listen on %q: want HOST:PORT or unix:PATH", options.Address)
	} else if err = l.suits(options.Tenants); err == nil {
		l.Listener, err = net.Listen("tcp", options.Address)
	}
	return l, err
}

func (l *Listener) socketPath() (string, bool) { return strings.CutPrefix(l.options.Address, "unix:") }

// loadCertificate keeps the one in use if the files are bad.
func (l *Listener) loadCertificate() error {
	pair, err := tls.LoadX509KeyPair(l.options.CertFile, l.options.KeyFile)
	if err != nil {
		return fmt.Errorf("the TLS certificate can't be used: %w", err)
	}
	l.certificate.Store(&pair)
	return nil
}

// suits refuses tenants of whom none could sign in here.
func (l *Listener) suits(tenants config.Tenants) error {
	_, local := l.socketPath()
	for _, t := range tenants {
		if local || t.Token != nil {
			return nil
		}
	}
	return errors.New("TCP needs a token, or anyone who can connect could run code: set CELLBLOCK_TOKEN, give the config file's tenants tokens, or listen on unix:PATH")
}

// socketMode only keeps out those who could never pass. Every request is checked anyway.
func socketMode(tenants config.Tenants) fs.FileMode {
	for _, t := range tenants {
		if t.Token != nil || t.UID != nil && int(*t.UID) != os.Geteuid() {
			return 0o666
		}
	}
	return 0o600
}

// setTenants changes a socket's mode only if they need another, so that one set by hand stays.
func (l *Listener) setTenants(tenants config.Tenants) error {
	was, mode := socketMode(l.options.Tenants), socketMode(tenants)
	l.options.Tenants = tenants
	if path, ok := l.socketPath(); ok && mode != was {
		return os.Chmod(path, mode)
	}
	return nil
}

// listenUnix takes over a socket file that nothing answers on, and no other kind of file.
func listenUnix(path string, mode fs.FileMode) (net.Listener, error) {
	if most := len(unix.RawSockaddrUnix{}.Path) - 1; path == "" || path[0] == '@' || len(path) > most {
		return nil, fmt.Errorf("can't listen on unix:%s: want a file's path of at most %d bytes", path, most)
	}
	if info, err := os.Lstat(path); err == nil {
		if info.Mode().Type() != fs.ModeSocket {
			return nil, fmt.Errorf("can't listen on unix:%s: it exists, and is not a socket", path)
		}
		conn, err := net.Dial("unix", path)
		if err == nil {
			conn.Close()
			return nil, fmt.Errorf("can't listen on unix:%s: another program is listening there", path)
		}
		if errors.Is(err, syscall.ECONNREFUSED) {
			os.Remove(path)
		}
	}
	listener, err := net.Listen("unix", path)
	if err != nil {
		return nil, err
	}
	if err := os.Chmod(path, mode); err != nil {
		listener.Close()
		return nil, err
	}
	return listener, nil
}

// URL is where clients find the service.
func (l *Listener) URL() string {
	switch address := l.Addr(); {
	case address.Network() == "unix":
		return "unix:" + address.String()
	case l.tls != nil:
		return "https://" + address.String()
	default:
		return "http://" + address.String()
	}
}

// Exposed reports whether tokens would cross a network in the clear.
func (l *Listener) Exposed() bool {
	address, ok := l.Addr().(*net.TCPAddr)
	return ok && l.tls == nil && !address.IP.IsLoopback()
}

func (l *Listener) secure(inner net.Listener) net.Listener {
	if l.tls == nil {
		return inner
	}
	return tls.NewListener(inner, l.tls)
}

// Accept puts a unix peer's user in its address, which survives any wrapping of the connection.
func (l *Listener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	local, ok := conn.(*net.UnixConn)
	if !ok {
		return conn, err
	}
	if raw, err := local.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			if credentials, err := unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED); err == nil {
				conn = peerConn{local, peer(credentials.Uid)}
			}
		})
	}
	return conn, nil
}

// peer is the user at the other end of a unix socket.
type peer uint32

func (peer) Network() string  { return "unix" }
func (p peer) String() string { return fmt.Sprint("uid:", uint32(p)) }

type peerConn struct {
	net.Conn
	peer peer
}

func (c peerConn) RemoteAddr() net.Addr { return c.peer }

type peerKey struct{}

func withPeer(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, peerKey{}, conn.RemoteAddr())
}
