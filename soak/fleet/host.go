package fleet

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/cellblock-run/cellblock/internal/testing/testpg"
)

// host is one daemon after another. Clients and other hosts reach it through one relay, and it reaches the database through a second.
type host struct {
	supervisor, config, dir, store string
	api, database                  *relay

	process *os.Process
	exited  chan struct{}
}

func (f *fleet) newHost(ctx context.Context, n int, store string) (h *host, err error) {
	h = &host{supervisor: f.Supervisor, config: filepath.Join(f.dir, "config.json"), dir: filepath.Join(f.dir, fmt.Sprint("host", n))}
	if err := os.Mkdir(h.dir, 0o700); err != nil {
		return nil, err
	}
	address, err := url.Parse(store)
	if err != nil {
		return nil, err
	}
	query := address.Query()
	query.Set("host", h.dir)
	address.RawQuery = query.Encode()
	h.store = address.String()
	if h.database, err = newRelay("unix", filepath.Join(h.dir, filepath.Base(f.database.Socket())), "unix", f.database.Socket()); err != nil {
		return nil, err
	}
	if h.api, err = newRelay("tcp", "127.0.0.1:0", "unix", filepath.Join(h.dir, "api")); err != nil {
		return nil, errors.Join(err, h.database.Close())
	}
	if err := h.start(ctx); err != nil {
		h.close()
		return nil, err
	}
	return h, nil
}

func (h *host) url() string { return "http://" + h.api.Addr().String() }

// start returns once the daemon listens.
func (h *host) start(ctx context.Context) error {
	log, err := os.OpenFile(filepath.Join(h.dir, "log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := exec.Command(h.supervisor, "serve", "--listen", "unix:"+h.api.target, "--advertise", h.url(), "--config", h.config, "--pool", "1")
	cmd.Env, cmd.Stderr = append(os.Environ(), "CELLBLOCK_TOKEN="+token, "CELLBLOCK_STORE="+h.store), log
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	exited, err := testpg.StartHeld(cmd)
	if err != nil {
		return err
	}
	for h.process, h.exited = cmd.Process, exited; ; time.Sleep(5 * time.Millisecond) {
		if conn, err := net.Dial("unix", h.api.target); err == nil {
			return conn.Close()
		} else if err := errors.Join(h.alive(), context.Cause(ctx)); err != nil {
			return err
		}
	}
}

func (h *host) alive() error {
	select {
	case <-h.exited:
		return fmt.Errorf("%s ended by itself", filepath.Base(h.dir))
	default:
		return nil
	}
}

func (h *host) kill() {
	if h.process != nil {
		_ = h.process.Kill()
		<-h.exited
	}
}

func (h *host) close() {
	h.kill()
	h.api.Close()
	h.database.Close()
}
