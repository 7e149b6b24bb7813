// Command soak puts many mixed runs through real workers, kills and stops some of
// them, and fails unless every run got the right outcome and nothing leaked. Run
// it with make soak, which builds the worker.
//
// The runs are split over legs: as root and as an ordinary user, on one CPU and on
// two. Each leg is a process with a Supervisor of its own. They all run at once,
// beside a busy loop, so that each is starved of CPU. The last leg, that of package
// fleet, comes after them.
package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"sync"
	"syscall"
	"time"

	"github.com/cellblock-run/cellblock"
	"github.com/cellblock-run/cellblock/internal/host"
	"github.com/cellblock-run/cellblock/internal/host/cache/assets"
	"github.com/cellblock-run/cellblock/soak/fleet"
	"golang.org/x/sys/unix"
)

// ordinaryUser needs no account.
const ordinaryUser = 12345

type settings struct {
	runs, jobs  int
	hold, limit time.Duration
	seed        uint64
	worker      string
}

func main() {
	var s settings
	flag.IntVar(&s.runs, "runs", 20_000, "runs in all; 0 leaves only the leg with three hosts")
	flag.IntVar(&s.jobs, "jobs", 3, "runs at once in each leg")
	flag.DurationVar(&s.hold, "hold", 5*time.Minute, "how long each leg keeps one run open")
	flag.DurationVar(&s.limit, "limit", time.Hour, "fail if it all takes longer")
	flag.Uint64Var(&s.seed, "seed", uint64(rand.Uint32()), "picks the mix of runs (default: a new one)")
	flag.StringVar(&s.worker, "worker", "bin/cellworker", "`path` of the cellworker")
	faults := flag.Int("faults", 1000, "faults for the leg with three hosts; 0 leaves it out")
	lease := flag.Duration("lease", 400*time.Millisecond, "their lease time")
	name := flag.String("leg", "", "be one leg, of this `name`, as the present user")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	ctx, cancel := context.WithTimeoutCause(ctx, s.limit, fmt.Errorf("not done after %v", s.limit))
	defer cancel()
	var err error
	if *name != "" {
		err = runLeg(ctx, *name, s, os.Stdout)
	} else if s.runs > 0 {
		err = runLegs(ctx, s)
	}
	if *name == "" && *faults > 0 {
		supervisor := filepath.Join(filepath.Dir(s.worker), "supervisor")
		err = errors.Join(err, fleet.Run(ctx, fleet.Settings{Faults: *faults, Lease: *lease, Seed: s.seed, Supervisor: supervisor}, os.Stdout))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "soak:", err)
		os.Exit(1)
	}
}

// A place is who runs a leg, and where.
type place struct {
	user int
	cpus []int
}

func (p place) String() string {
	if p.user == 0 {
		return fmt.Sprint("root, CPUs ", p.cpus)
	}
	return fmt.Sprint("user ", p.user, ", CPUs ", p.cpus)
}

func places() (all []place, err error) {
	var allowed unix.CPUSet
	if err := unix.SchedGetaffinity(0, &allowed); err != nil {
		return nil, err
	}
	var cpus []int
	for cpu := 0; len(cpus) < min(2, allowed.Count()); cpu++ {
		if allowed.IsSet(cpu) {
			cpus = append(cpus, cpu)
		}
	}
	users := []int{os.Geteuid(), ordinaryUser}
	if users[0] != 0 {
		users = users[:1]
		fmt.Println("There are no legs as root: run as root to get both kinds.")
	}
	for i, user := range users {
		all = append(all, place{user, []int{cpus[i%len(cpus)]}})
		if len(cpus) == 2 {
			all = append(all, place{user, cpus})
		}
	}
	return all, nil
}

func runLegs(ctx context.Context, s settings) error {
	all, err := places()
	if err != nil {
		return err
	}
	stage, err := os.MkdirTemp("", "cellblock-soak-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(stage)
	if err := fillStage(ctx, stage, s.worker); err != nil {
		return err
	}
	fmt.Printf("%d runs in %d legs, seed %d\n", s.runs, len(all), s.seed)

	var legs, load sync.WaitGroup
	ctx, stop := context.WithCancel(ctx)
	load.Go(func() {
		// Both CPUs of the legs, even on a machine that has many.
		pin(all[len(all)-1].cpus)
		for ctx.Err() == nil {
			for start := time.Now(); time.Since(start) < 10*time.Millisecond; {
				continue
			}
		}
	})
	reports, errs := make([]bytes.Buffer, len(all)), make([]error, len(all))
	for i, p := range all {
		share := s
		share.runs, share.seed = (s.runs+i)/len(all), s.seed+uint64(i)
		legs.Go(func() {
			if err := startLeg(ctx, stage, p, share, &reports[i]); err != nil {
				errs[i] = fmt.Errorf("%v: %w", p, err)
			}
		})
	}
	legs.Wait()
	stop()
	load.Wait()
	for _, report := range reports {
		fmt.Printf("\n%s", report.Bytes())
	}
	return errors.Join(errs...)
}

// fillStage lays out a release that any user can run: this program, the worker and the assets.
func fillStage(ctx context.Context, stage, worker string) error {
	unix.Umask(0o022)
	sup, err := cellblock.Open(ctx, cellblock.Options{Worker: worker})
	if err != nil {
		return err
	}
	defer sup.Close()
	for _, set := range assets.Sets() {
		dir, err := (*host.Supervisor)(sup).Workers().Dir(ctx, set)
		if err == nil {
			err = os.CopyFS(filepath.Join(stage, "assets", set.Key(cellblock.Version())), os.DirFS(dir))
		}
		if err != nil {
			return err
		}
	}
	for name, path := range map[string]string{"soak": "/proc/self/exe", "cellworker": worker} {
		program, err := os.ReadFile(path)
		if err == nil {
			err = os.WriteFile(filepath.Join(stage, name), program, 0o755)
		}
		if err != nil {
			return err
		}
	}
	return os.Chmod(stage, 0o755)
}

func startLeg(ctx context.Context, stage string, p place, s settings, report *bytes.Buffer) error {
	home, err := os.MkdirTemp(stage, "home-")
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, filepath.Join(stage, "soak"), "-leg", p.String(), "-worker", filepath.Join(stage, "cellworker"),
		fmt.Sprint("-runs=", s.runs), fmt.Sprint("-jobs=", s.jobs), fmt.Sprint("-hold=", s.hold), fmt.Sprint("-seed=", s.seed), fmt.Sprint("-limit=", s.limit))
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = home, []string{"HOME=" + home, "TMPDIR=" + home}, report, os.Stderr
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, time.Minute
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if p.user != os.Geteuid() {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: uint32(p.user), Gid: uint32(p.user)}
		if err := os.Chown(home, p.user, p.user); err != nil {
			return err
		}
	}
	pin(p.cpus)
	return cmd.Run()
}

// pin ties the calling goroutine, and any process that it starts, to cpus. Its thread ends with it.
func pin(cpus []int) {
	runtime.LockOSThread()
	var set unix.CPUSet
	for _, cpu := range cpus {
		set.Set(cpu)
	}
	if err := unix.SchedSetaffinity(0, &set); err != nil {
		panic(err) // they came from this process's own set
	}
}
