// Package doctor reports each layer of confinement on this host, and proves the
// filter with real workers.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/jail"
	"github.com/cellblock-run/cellblock/internal/wire"
	"github.com/cellblock-run/cellblock/ipc"
)

// Report is the result of an examination.
type Report struct {
	// OK says that every required layer is active and every probe passed.
	OK     bool   `json:"ok"`
	Worker string `json:"worker"`
	// Error says why no confined worker could be started.
	Error  string       `json:"error,omitempty"`
	Layers []jail.Layer `json:"layers"`
	Probes []Probe      `json:"probes"`
	// Jail is about jails for other programs, if they were examined.
	Jail *Jail `json:"jail,omitempty"`
}

// Jail is what became of a program in a jail. A host that can make none still runs cells, and
// so is OK. One whose jail fails a probe is not.
type Jail struct {
	Available bool `json:"available"`
	// Error says why it is not, and gives the remedy.
	Error  string   `json:"error,omitempty"`
	Layers []string `json:"layers"`
	Probes []Probe  `json:"probes"`
}

// WithJail adds to the report.
func (r Report) WithJail(j Jail) Report {
	r.Jail = &j
	r.OK = r.Problem() == nil
	return r
}

// Probe is what became of one worker.
type Probe struct {
	// Name is what it tried to do.
	Name   string `json:"name"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
}

// control makes no forbidden call. Without it, a filter that killed every worker
// would pass.
const control = "do nothing forbidden"

// Examine starts one worker for each probe. It fails only if config is invalid
// or ctx ends: what is wrong with the host is in the report.
func Examine(ctx context.Context, config jail.Config) (Report, error) {
	required := config.Require
	if err := jail.CheckLayerNames(required); err != nil {
		return Report{}, err
	}
	// A missing layer must not hide the rest.
	config.Require = nil
	report := Report{Worker: config.Worker, Layers: []jail.Layer{}, Probes: []Probe{}}
	if err := report.gather(ctx, config); err != nil {
		report.Error = err.Error()
	}
	for i, layer := range report.Layers {
		report.Layers[i].Required = layer.Required || slices.Contains(required, layer.Name)
	}
	report.OK = report.Problem() == nil
	return report, ctx.Err()
}

// Failed is the report on a host where no worker could even be tried.
func Failed(worker string, err error) Report {
	return Report{Worker: worker, Error: err.Error(), Layers: []jail.Layer{}, Probes: []Probe{}}
}

func (r *Report) gather(ctx context.Context, config jail.Config) error {
	launcher, err := jail.New(config)
	if err != nil {
		return err
	}
	defer launcher.Close()
	for _, name := range append([]string{control}, wire.ForbiddenCalls()...) {
		worker, err := launcher.Spawn(ctx, jail.Image{Job: wire.JobProbe})
		if err != nil {
			return err
		}
		r.Layers = worker.Layers()
		if err := worker.Assign(ctx, jail.Limits{}); err != nil {
			return err
		}
		r.Probes = append(r.Probes, try(ctx, worker, name))
		worker.Close()
	}
	return nil
}

func try(ctx context.Context, worker *jail.Worker, name string) Probe {
	answer, err := worker.Exchange(ctx, ipc.Message{Kind: wire.KindTry, Body: []byte(name)},
		jail.Budget{Compute: 10 * time.Second, Accept: wire.PhaseOf(wire.KindTry).Answers})
	death, died := errors.AsType[*jail.Death](err)
	switch {
	case !died && name == control:
		return Probe{name, true, "lived"}
	case !died:
		return Probe{name, false, fmt.Sprintf("lived: %.100q", answer.Body)}
	case death.Reason == cell.KilledSeccomp:
		return Probe{name, name != control, "killed by " + death.Exit.Signal}
	}
	return Probe{name, false, death.Message}
}

// Problem says why the report is not OK, or is nil.
func (r Report) Problem() error {
	if r.Error != "" {
		return errors.New(r.Error)
	}
	var faults []string
	for _, layer := range r.Layers {
		if layer.Required && !layer.Active {
			faults = append(faults, "the required layer "+layer.Name+" is missing")
		}
	}
	for _, p := range r.Probes {
		if !p.OK {
			faults = append(faults, fmt.Sprintf("the probe %q failed", p.Name))
		}
	}
	if faults != nil {
		return errors.New("workers are not confined as required: " + strings.Join(faults, "; "))
	}
	if r.Jail != nil {
		if i := slices.IndexFunc(r.Jail.Probes, func(p Probe) bool { return !p.OK }); i >= 0 {
			return fmt.Errorf("jails do not hold: the probe %q failed", r.Jail.Probes[i].Name)
		}
	}
	return nil
}

// WriteText writes the layers and the probes for people.
func (r Report) WriteText(out io.Writer) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if len(r.Layers) > 0 {
		fmt.Fprintf(w, "Worker: %s\n\nLayers\n", r.Worker)
	}
	for _, layer := range r.Layers {
		state, need := "missing", "optional"
		if layer.Required {
			state, need = "FAILED", "required"
		}
		if layer.Active {
			state = "ok"
		}
		fmt.Fprintf(w, "  %s\t%s\t%s\t%s\n", state, layer.Name, need, layer.Detail)
	}
	writeProbes(w, "A real worker tried to", r.Probes)
	if j := r.Jail; j != nil && j.Available {
		fmt.Fprintf(w, "\nJails for other programs have %s\n", strings.Join(j.Layers, ", "))
		writeProbes(w, "A jailed program tried to", j.Probes)
	} else if j != nil {
		fmt.Fprintf(w, "\nJails for other programs, which cells don't need, are missing: %s\n", j.Error)
	}
	if r.OK {
		fmt.Fprint(w, "\nWorkers are confined on this host.\n")
	}
	return w.Flush()
}

func writeProbes(w io.Writer, title string, probes []Probe) {
	if len(probes) > 0 {
		fmt.Fprintf(w, "\n%s\n", title)
	}
	for _, p := range probes {
		state := "FAILED"
		if p.OK {
			state = "ok"
		}
		fmt.Fprintf(w, "  %s\t%s\t%s\n", state, p.Name, p.Detail)
	}
}
