package config

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/flow"
	"github.com/cellblock-run/cellblock/internal/host/flows/dispatch"
)

// MCPServer is a server on stdio or HTTP.
type MCPServer struct {
	Program
	flow.Rules
	// Type is optional. Other MCP clients' files have it, and people paste from them.
	Type     string            `json:"type"`
	URL      string            `json:"url" config:"setting"`
	Headers  map[string]string `json:"headers" config:"setting"`
	Disabled bool              `json:"disabled"`
}

// Check refuses a mixture of the two transports' keys.
func (s *MCPServer) Check() error {
	local := s.URL == ""
	switch {
	case s.Disabled:
		return nil
	case local == (len(s.Command) == 0):
		return errors.New(`needs either a "command" or a "url"`)
	case local && len(s.Headers) > 0:
		return errors.New(`has a "command", so it takes "env", not "headers"`)
	case !local && (len(s.Env) > 0 || len(s.Args) > 0 || s.Cwd != ""):
		return errors.New(`has a "url", so it takes "headers", not "args", "env" or "cwd"`)
	case !local && s.Jail != nil:
		return errors.New(`has a "url", so there is no program for its "jail" to confine`)
	case s.Type == "", local && s.Type == "stdio",
		!local && slices.Contains([]string{"http", "sse", "streamable-http", "streamable_http", "streamableHttp"}, s.Type):
		return nil
	}
	return fmt.Errorf(`has the type %q; want "stdio" with a command, or "http" or "sse" with a url`, s.Type)
}

// connectTimeout leaves a launcher such as npx time to install its server.
const connectTimeout = time.Minute

// openServers connects to all at once, since each may take seconds.
func (s *Section) openServers(ctx context.Context, fs *Flows) error {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(s.MCPServers)), func(name string) bool { return s.MCPServers[name].Disabled })
	fs.servers = make([]*flow.MCPServer, len(names))
	group, ctx := errgroup.WithContext(ctx)
	for i, name := range names {
		entry := s.MCPServers[name]
		if entry.Cwd == "" && s.file != nil {
			entry.Cwd = s.file.workspace()
		}
		group.Go(func() (err error) {
			fs.servers[i], err = flow.MCP(ctx, flow.MCPOptions{
				Name: name, Argv: entry.argv(), Env: entry.Env, Dir: s.Resolve(entry.Cwd), Jail: s.policy(entry.Jail),
				URL: entry.URL, SSE: entry.Type == "sse", Headers: entry.Headers, Secrets: fs.Secrets,
				Rules: entry.Rules, OnChange: fs.changes.note,
			})
			if errors.Is(err, context.DeadlineExceeded) {
				return fmt.Errorf("MCP server %q did not answer in time", name)
			}
			return err
		})
	}
	err := group.Wait()
	for i := 0; i < len(names) && err == nil; i++ {
		for name, f := range fs.servers[i].Flows() {
			err = cmp.Or(err, fs.add(name, f))
			fs.changes.opening = append(fs.changes.opening, name)
		}
	}
	return err
}

// changes follows the servers' lists of tools.
type changes struct {
	// opening has the names in Flows.Catalog that are the servers'.
	opening []string

	mu      sync.Mutex
	stale   bool
	latest  *cell.Catalog
	watcher func()
}

func (c *changes) note() {
	c.mu.Lock()
	c.stale = true
	watcher := c.watcher
	c.mu.Unlock()
	if watcher != nil {
		watcher()
	}
}

// Watch has watcher called whenever a server's tools have changed, perhaps by
// several goroutines at once. It must not call Close.
func (fs *Flows) Watch(watcher func()) {
	fs.changes.mu.Lock()
	defer fs.changes.mu.Unlock()
	fs.changes.watcher = watcher
}

// Latest returns the catalog with the tools that the servers have now. The pointer
// stays the same until they change, and is to Catalog until they first do.
func (fs *Flows) Latest() *cell.Catalog {
	c := &fs.changes
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stale {
		c.stale = false
		catalog := maps.Clone(fs.Catalog)
		for _, name := range c.opening {
			delete(catalog, name)
		}
		// A new tool can't take the name of another flow.
		for _, server := range fs.servers {
			for name, f := range server.Flows() {
				if _, taken := catalog[name]; !taken {
					catalog[name] = f
				}
			}
		}
		// Nor can a list that has grown too large cost runs the flows that they had.
		if _, err := dispatch.Prepare(catalog); err == nil {
			c.latest = &catalog
		}
	}
	return cmp.Or(c.latest, &fs.Catalog)
}

// Changed is what a cell's Flows should be in a run that began with Catalog: nil, unless that is out of date.
func (fs *Flows) Changed() cell.Catalog {
	if latest := fs.Latest(); latest != &fs.Catalog {
		return *latest
	}
	return nil
}
