package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"

	"github.com/cellblock-run/cellblock"
	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/app/config"
	"github.com/cellblock-run/cellblock/internal/app/server"
	"github.com/cellblock-run/cellblock/internal/app/server/logqueue"
	"github.com/cellblock-run/cellblock/internal/app/server/tenant"
	"github.com/cellblock-run/cellblock/internal/app/server/tracing"
	"github.com/cellblock-run/cellblock/internal/host/run"
)

type serveFlags struct {
	listen server.ListenOptions
	config string
	// advertise is a URL.
	advertise string
	profile   cell.Profile
	limits    cell.Limits
	pool      cellblock.Pool
	attached  bool
}

func newServeCommand(a *app) *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use:   "serve --listen HOST:PORT|unix:PATH",
		Short: "Serve runs and smoke renders over HTTP and MCP",
		Long: `Serve runs and smoke renders over HTTP and MCP.

CELLBLOCK_TOKEN sets a single bearer token, and the config file sets several. With
neither, only this user may connect, and only on a unix socket. The limit flags
set the ceilings of tenants that have none of their own, and --profile their
default profile. SIGTERM drains, and SIGHUP reads the config file and the TLS
files again.

Hosts that share a --store each serve any durable run.`,
		Example: `  supervisor serve --listen unix:/tmp/cellblock.sock
  CELLBLOCK_TOKEN=$(openssl rand -hex 32) supervisor serve --listen 127.0.0.1:8080`,
		Args:        cobra.NoArgs,
		Annotations: map[string]string{ownHangUp: ""},
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !cmd.Flags().Changed("log-level") && !f.attached {
				a.logger = a.logger.Level(zerolog.InfoLevel)
			}
			abortOnCrash()
			return f.serve(cmd.Context(), a, a.queueStderr())
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.listen.Address, "listen", "", "`address` to listen on: HOST:PORT or unix:PATH")
	flags.StringVar(&f.listen.CertFile, "tls-cert", "", "PEM `file` with the certificate chain, for TLS")
	flags.StringVar(&f.listen.KeyFile, "tls-key", "", "PEM `file` with its private key")
	flags.StringVar(&f.advertise, "advertise", "", "`URL` at which the hosts that share --store reach this one (default: from --listen)")
	flags.StringVar(&f.config, "config", "", "JSON `file` with tenants, flows and limits")
	flags.IntVar(&f.pool.Cells, "pool", 8, "workers that wait for cells")
	flags.IntVar(&f.pool.Renders, "render-pool", 0, "workers that wait for smoke renders")
	flags.BoolVar(&f.attached, "attached", false, "serve only the program that started this one, and end when stdin does")
	addProfileFlag(flags, &f.profile)
	addLimitFlags(flags, &f.limits, cell.DefaultLimits())
	return cmd
}

func (f *serveFlags) serve(ctx context.Context, a *app, log *logqueue.Queue) (err error) {
	if f.listen.Address == "" {
		return errors.New("give --listen HOST:PORT or --listen unix:PATH")
	}
	if f.attached {
		var detach func()
		if ctx, detach, err = attach(ctx, a, f.listen.Address); err != nil {
			return err
		}
		defer detach()
	}
	reloads := make(chan os.Signal, 1)
	signal.Notify(reloads, syscall.SIGHUP)
	var settings config.Service
	if settings, f.listen.Tenants, err = f.load(); err != nil {
		return err
	}
	listener, err := server.Listen(f.listen)
	if err != nil {
		return err
	}
	defer listener.Close()

	options := a.options()
	address, err := f.address(a, listener)
	if err != nil {
		return err
	}
	options.Pool, options.Lease, options.Advertise = f.pool, server.Lease(settings), string(address)
	sup, err := cellblock.Open(ctx, options)
	if err != nil {
		return err
	}
	defer sup.Close()
	tracer := tracing.FromEnvironment(a.logger)
	defer tracer.Close()
	service, err := server.New(ctx, sup, server.Options{
		Service: settings, Tenants: f.listen.Tenants, Reloads: reloads, Load: f.load, Log: a.logger, DroppedLines: log.Dropped,
		Attached: f.attached, Address: address, Tracer: tracer,
	})
	if err != nil {
		return err
	}
	if listener.Exposed() {
		a.logger.Warn().Msg("tokens cross the network in the clear; use --tls-cert and --tls-key, or a proxy that ends TLS")
	}
	a.logger.Info().Str("url", listener.URL()).Int("tenants", len(f.listen.Tenants)).Msg("listening")
	if f.attached {
		if err := writeJSON(a.stdout, map[string]string{"url": listener.URL()}); err != nil {
			return err
		}
	}
	if err := service.Serve(ctx, listener); err != nil {
		a.logger.Error().Err(err).Msg("the listener failed")
		return exitFailed // not exitUsage, after which nobody would start it again
	}
	return nil
}

// address is empty unless other hosts may pass requests to this one.
func (f *serveFlags) address(a *app, listener *server.Listener) (server.Address, error) {
	where, err := run.StoreOptions{URL: a.store}.Complete()
	switch {
	case err != nil:
		return "", err
	case f.advertise != "" && (where.URL == "" || f.attached):
		return "", errors.New("--advertise is for hosts that share a database: give --store too, and not --attached")
	case where.URL == "" || f.attached:
		return "", nil
	}
	address, err := listener.Advertise(f.advertise)
	if err == nil && f.advertise == "" && address.Local() {
		a.logger.Warn().Str("advertise", address.URL()).Msg("only hosts on this machine can reach this one; if others share the store, give --advertise URL")
	} else if err == nil {
		a.logger.Info().Str("advertise", address.URL()).Msg("other hosts will reach this one here")
	}
	return address, err
}

// load reads the config file, and joins it with the flags and the environment.
func (f *serveFlags) load() (_ config.Service, _ config.Tenants, err error) {
	file := new(config.Config)
	if f.config != "" {
		if file, err = config.Load(f.config); err != nil {
			return config.Service{}, nil, err
		}
	}
	file.Profile, file.Limits = cmp.Or(f.profile, file.Profile), f.limits.Or(file.Limits)
	if f.attached {
		return ownerOf(file)
	}
	tenants, err := tenant.Configured(file, os.Getenv("CELLBLOCK_TOKEN"))
	return file.Service, tenants, err
}

// abortOnCrash has a panic end in SIGABRT. Go's own exit code for one is that of wrong usage.
func abortOnCrash() {
	debug.SetTraceback("crash")
	var core unix.Rlimit
	if os.Getenv("GOTRACEBACK") != "crash" && unix.Getrlimit(unix.RLIMIT_CORE, &core) == nil {
		core.Cur = 0 // a core file would have every tenant's tokens and data
		_ = unix.Setrlimit(unix.RLIMIT_CORE, &core)
	}
}

const (
	logQueueBytes = 4 << 20
	logFlushTime  = 5 * time.Second
)

// queueStderr keeps the log, and what workers write, from ending or stalling the process.
func (a *app) queueStderr() *logqueue.Queue {
	// Not signal.Ignore, which flows would inherit.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	queue := logqueue.New(a.stderr, logQueueBytes)
	a.stderr, a.logger = queue, a.logger.Output(queue)
	a.atExit = func() { queue.Close(logFlushTime) }
	return queue
}
