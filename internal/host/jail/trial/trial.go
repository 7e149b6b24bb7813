// Package trial proves a jail: our own executable runs in one, and tries what must be refused.
package trial

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"time"

	"github.com/cellblock-run/cellblock/internal/host/doctor"
	"github.com/cellblock-run/cellblock/jail"
)

// argument, as the first, makes our executable try everything and print the results.
const argument = "--cellblock-jail-trial"

func init() {
	if len(os.Args) != 4 || os.Args[1] != argument {
		return
	}
	port, _ := strconv.Atoi(os.Args[3])
	if json.NewEncoder(os.Stdout).Encode(tryAll(outside{file: os.Args[2], port: port})) != nil {
		os.Exit(1)
	}
	os.Exit(0)
}

// outside is what the supervisor has set up for the program to miss.
type outside struct {
	file string // is not granted
	port int    // listens on the host's loopback
}

// Examine reports on jails here.
func Examine(ctx context.Context) doctor.Jail {
	report := doctor.Jail{Layers: []string{}, Probes: []doctor.Probe{}}
	self, err := os.Executable()
	var j *jail.Jail
	if err == nil {
		j, err = jail.Open(ctx, jail.Policy{ReadOnly: []string{self}, Limits: jail.Limits{Time: time.Minute}})
	}
	if err != nil {
		report.Error = err.Error()
		return report
	}
	defer j.Close()
	probes, err := run(ctx, j, self)
	if errors.Is(err, jail.ErrNotFound) || errors.Is(err, jail.ErrNotExecutable) {
		report.Error = "a jail was made, but this program can't run in it to prove it: " + err.Error()
		return report
	} else if err != nil {
		probes = []doctor.Probe{{Name: "run", Detail: err.Error()}}
	}
	return doctor.Jail{Available: true, Layers: j.InForce().Layers, Probes: probes}
}

func run(ctx context.Context, j *jail.Jail, self string) (probes []doctor.Probe, err error) {
	port := 0 // which is refused anywhere, on a host that has no loopback to miss
	if listener, err := net.Listen("tcp", "127.0.0.1:0"); err == nil {
		defer listener.Close()
		port = listener.Addr().(*net.TCPAddr).Port
	}
	hidden := "/sys" // for a host with nowhere to write
	if file, err := os.CreateTemp("", "cellblock-doctor-"); err == nil {
		defer os.Remove(file.Name())
		hidden, _ = file.Name(), file.Close()
	}
	var stdout, stderr bytes.Buffer
	argv := []string{self, argument, hidden, strconv.Itoa(port)}
	p, err := j.Start(ctx, jail.Command{Argv: argv, Env: []string{"GOMAXPROCS=2"}, Stdout: &stdout, Stderr: &stderr})
	if err != nil {
		return nil, err
	}
	result, err := p.Wait(ctx)
	if err != nil {
		return nil, err
	}
	if json.Unmarshal(stdout.Bytes(), &probes) != nil || len(probes) == 0 {
		return nil, fmt.Errorf("it ended with %+v: %.200q", result.Outcome, stderr.String())
	}
	return probes, nil
}
