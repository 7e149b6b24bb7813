package config

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/flow"
	"github.com/cellblock-run/cellblock/internal/host/flows/redact"
)

// Flows are a section's, ready to be called by any number of runs at once.
type Flows struct {
	// Catalog is as it was when they were opened. See [Flows.Changed].
	Catalog cell.Catalog
	// Checkpoint is nil if none is configured.
	Checkpoint func(context.Context, cell.Call) (id string, err error)
	// Secrets are the values to keep out of anything stored or logged. The flows
	// hide them already.
	Secrets []string

	servers  []*flow.MCPServer
	changes  changes
	life     context.Context
	end      context.CancelFunc
	commands sync.RWMutex // read-locked by each running command
	admit    func(context.Context) (release func(), err error)
	charge   func(time.Duration)
}

// LimitCommands has each command, the checkpoint's included, wait for admit, and
// gives charge its CPU time. Call it before any flow is called.
func (fs *Flows) LimitCommands(admit func(context.Context) (release func(), err error), charge func(time.Duration)) {
	fs.admit, fs.charge = admit, charge
}

// Open finds the section's programs and connects to its MCP servers; ctx
// bounds only that. Close the Flows afterwards.
func (s *Section) Open(ctx context.Context) (*Flows, error) {
	fs := &Flows{Catalog: cell.Catalog{}, Secrets: s.Secrets()}
	fs.life, fs.end = context.WithCancel(context.Background())
	err := s.openLocal(fs)
	if err == nil {
		err = s.openAPIs(fs)
	}
	if err == nil {
		err = s.openServers(ctx, fs)
	}
	if err != nil {
		fs.Close()
		return nil, redact.New(fs.Secrets...).Error(err)
	}
	return fs, nil
}

// Secrets are those of the flows that Open would give. It starts nothing.
func (s *Section) Secrets() []string {
	var secrets []string
	if s.file != nil {
		secrets = slices.Clone(s.file.secrets)
	}
	if s.Checkpoint != nil {
		secrets = append(secrets, redact.Named(s.Checkpoint.Env)...)
	}
	for _, f := range s.Flows {
		secrets = append(secrets, redact.Named(f.Env)...)
	}
	for _, server := range s.MCPServers {
		if !server.Disabled {
			secrets = slices.Concat(secrets, redact.Named(server.Env), redact.Named(server.Headers))
		}
	}
	for _, api := range s.OpenAPI {
		secrets = slices.Concat(secrets, redact.Named(api.Headers), redact.Named(api.Query))
	}
	slices.Sort(secrets)
	return slices.DeleteFunc(slices.Compact(secrets), func(secret string) bool { return len(secret) < redact.Shortest })
}

func (s *Section) openLocal(fs *Flows) error {
	for _, name := range slices.Sorted(maps.Keys(s.Flows)) {
		entry := s.Flows[name]
		f, err := fs.command(s.commandOptions(entry.Program, entry.MaxOutputBytes))
		if err != nil {
			return fmt.Errorf("flow %q: %w", name, err)
		}
		f.Description, f.Input, f.Output = entry.Description, entry.Input, entry.Output
		fs.Catalog[name] = entry.Mark(f)
	}
	if s.Checkpoint != nil {
		f, err := fs.command(s.commandOptions(*s.Checkpoint, 0))
		if err != nil {
			return fmt.Errorf("checkpoint: %w", err)
		}
		fs.Checkpoint = checkpointFrom(f)
	}
	if s.Fetch == nil {
		return nil
	}
	f, err := flow.Fetch(flow.FetchOptions{Allow: s.Fetch.Allow, Methods: s.Fetch.Methods, MaxBodyBytes: s.Fetch.MaxBodyBytes})
	if err != nil {
		return fmt.Errorf("fetch: %w", err)
	}
	return fs.add("fetch", redact.New(fs.Secrets...).Flow(s.Fetch.Mark(f)))
}

func (s *Section) commandOptions(p Program, maxOutput int64) flow.CommandOptions {
	return flow.CommandOptions{Argv: p.argv(), Env: p.Env, Dir: s.Resolve(p.Cwd), Jail: s.policy(p.Jail), MaxOutputBytes: maxOutput}
}

func (fs *Flows) add(name string, f cell.Flow) error {
	if _, taken := fs.Catalog[name]; taken {
		return fmt.Errorf("two flows are named %q", name)
	}
	fs.Catalog[name] = f
	return nil
}

// AddCommand adds a flow that runs program, found from the working directory,
// with no arguments and no environment.
func (fs *Flows) AddCommand(name, program string) error {
	f, err := fs.command(flow.CommandOptions{Argv: []string{program}})
	if err != nil {
		return fmt.Errorf("flow %q: %w", name, err)
	}
	return fs.add(name, f)
}

// command ties a program to the life of the Flows. A run abandons a call at its
// timeout, and the process must not exit before that call's tree is killed.
func (fs *Flows) command(o flow.CommandOptions) (cell.Flow, error) {
	o.Secrets = fs.Secrets
	o.OnCPU = func(cpu time.Duration) {
		if fs.charge != nil {
			fs.charge(cpu)
		}
	}
	f, err := flow.Command(o)
	run := f.Run
	f.Run = func(ctx context.Context, call cell.Call) (json.RawMessage, error) {
		fs.commands.RLock()
		defer fs.commands.RUnlock()
		if fs.life.Err() != nil {
			return nil, errors.New("the host is shutting down")
		}
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(fs.life, cancel)()
		if fs.admit != nil {
			release, err := fs.admit(ctx)
			if err != nil {
				return nil, err
			}
			defer release()
		}
		return run(ctx, call)
	}
	return f, err
}

// checkpointFrom takes the id from a command's answer: "id", 7 or {"checkpoint":"id"}.
func checkpointFrom(f cell.Flow) func(context.Context, cell.Call) (string, error) {
	return func(ctx context.Context, call cell.Call) (string, error) {
		answer, err := f.Run(ctx, call)
		if err != nil {
			return "", err
		}
		var wrapped struct{ Checkpoint, ID json.RawMessage }
		if json.Unmarshal(answer, &wrapped) == nil {
			if answer = wrapped.Checkpoint; answer == nil {
				answer = wrapped.ID
			}
		}
		var id string
		if json.Unmarshal(answer, &id) != nil && json.Unmarshal(answer, new(float64)) == nil {
			id = string(answer)
		}
		if id == "" {
			return "", errors.New(`the checkpoint command must answer with an id, as "id" or {"checkpoint":"id"}`)
		}
		return id, nil
	}
}

// Close kills the commands that still run and ends the MCP servers, and waits for both.
func (fs *Flows) Close() error {
	fs.end()
	var group errgroup.Group
	for _, server := range fs.servers {
		if server != nil {
			group.Go(server.Close)
		}
	}
	fs.commands.Lock()
	defer fs.commands.Unlock()
	return group.Wait()
}
