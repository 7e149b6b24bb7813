package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/cellblock-run/cellblock/internal/host/jail/view"
	"github.com/cellblock-run/cellblock/jail"
)

type execFlags struct {
	policy jail.Policy
	env    []string
	cwd    string
	asJSON bool
}

func (f *execFlags) add(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.policy.ReadOnly, "ro", nil, "a folder or file that it may read, at the same `path`")
	flags.StringArrayVar(&f.policy.ReadWrite, "rw", nil, "a folder or file that it may write too, at the same `path`")
	flags.StringArrayVar(&f.policy.AllowHosts, "allow-host", nil, "a `host[:port]` that it may reach through the proxy; with no port, 80 and 443")
	flags.StringArrayVar(&f.env, "env", nil, "a variable, as `NAME=VALUE`, or NAME to pass on yours")
	flags.StringVar(&f.cwd, "cwd", "", "its working `directory` (default: yours if it holds a grant or lies in one, else /tmp)")
	flags.BoolVar(&f.asJSON, "json", false, "capture its output, and print one JSON object with its outcome and usage")

	limits, defaults := &f.policy.Limits, jail.DefaultLimits()
	flags.Var(orNone(&limits.Time, durationFlag(&limits.Time, defaults.Time.String())), "time", "time by the clock, or none")
	flags.Var(orNone(&limits.CPU, durationFlag(&limits.CPU, "none")), "cpu", "CPU time of all its processes, or none")
	flags.Var(sizeFlag(&limits.MemoryBytes, defaults.MemoryBytes), "memory", "memory of all its processes, with /tmp")
	flags.Var(orNone(&limits.OutputBytes, sizeFlag(&limits.OutputBytes, defaults.OutputBytes)), "output", "stdout and stderr together, or none")
	flags.Var(sizeFlag(&limits.TmpBytes, defaults.TmpBytes), "tmp", "the size of /tmp")
	flags.Var(countFlag(&limits.Procs, defaults.Procs), "procs", "processes and threads at once")
}

// orNone has a limit's flag take "none" for no bound.
func orNone[T int64 | time.Duration](field *T, flag *limitFlag) *limitFlag {
	return &limitFlag{kind: flag.kind, shown: flag.shown, set: func(text string) error {
		if text != "none" {
			return flag.set(text)
		}
		*field = -1
		return nil
	}}
}

func (f *execFlags) environment() (env []string, err error) {
	for _, entry := range f.env {
		name, _, given := strings.Cut(entry, "=")
		if name == "" {
			return nil, errors.New("--env needs a name, as in NAME=VALUE")
		}
		if !given {
			ours, set := os.LookupEnv(name)
			if !set {
				return nil, fmt.Errorf("--env %s: that variable is not set; write %s=VALUE", name, name)
			}
			entry += "=" + ours
		}
		env = append(env, entry)
	}
	return env, nil
}

func (f *execFlags) dir(j *jail.Jail) (string, error) {
	if f.cwd == "" {
		return view.Dir(j, "."), nil
	} else if filepath.IsAbs(f.cwd) {
		return f.cwd, nil
	}
	ours, err := view.Resolve(".")
	return filepath.Join(ours, f.cwd), err
}
