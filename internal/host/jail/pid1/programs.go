package pid1

import (
	"errors"
	"sync"
	"syscall"
	"unsafe"
)

// trees is what init knows of the programs. Each has its tree's ID for its RLIMIT_LOCKS,
// which all its descendants inherit and the filter lets none change.
type trees struct {
	threads uint64        // how many the programs may have
	started chan struct{} // tells the reaper that there is a child again

	mu       sync.Mutex // held to reap, so no pid is reused under a signal
	programs map[int]*program
	kills    []kill
}

type program struct {
	tree     uint64
	cpu      int64
	peakSize int64
}

// kill is a request that waits for its tree to be gone.
type kill struct{ request, tree uint64 }

func (j *jail) start(m Message) *failure {
	dir, search := m.Texts[0], m.Texts[1]
	argv, env := m.Texts[2:2+m.Nums[0]], m.Texts[2+m.Nums[0]:]
	files, given := [3]uintptr{uintptr(j.null), uintptr(j.null), uintptr(j.null)}, m.FDs
	for i := range files {
		if m.Nums[1]&(1<<i) == 0 {
			continue
		} else if len(given) == 0 {
			return failed("receive its streams", syscall.EMFILE)
		}
		files[i], given = uintptr(given[0]), given[1:]
	}
	fd, err := j.openat(atCWD, dir, oPath|syscall.O_DIRECTORY, 0, resolveNoMagicLinks)
	if err == nil {
		err = syscall.Fchdir(fd)
		syscall.Close(fd)
	}
	if err != nil {
		return failed(FailedDirectory, err)
	}
	path, err := j.find(argv[0], search)
	if err != nil {
		return failed(FailedProgram, err)
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	pid, err := j.run(m.ID, path, argv, env, files)
	if err != nil {
		return failed(FailedProgram, err)
	}
	j.programs[pid] = &program{tree: m.ID}
	j.send(Message{Op: Answer, ID: m.ID, Nums: []uint64{0, uint64(pid)}})
	select {
	case j.started <- struct{}{}:
	default:
	}
	return nil
}

// find looks for a program as a shell does.
func (j *jail) find(name, search string) (string, error) {
	if _, _, isPath := cut(name, '/'); isPath {
		return name, j.runnable(name)
	}
	worst := error(syscall.ENOENT)
	for more := true; more; {
		var dir string
		if dir, search, more = cut(search, ':'); dir == "" {
			dir = "."
		}
		if err := j.runnable(dir + "/" + name); err == nil {
			return dir + "/" + name, nil
		} else if errors.Is(err, syscall.EACCES) {
			worst = err
		}
	}
	return "", worst
}

func (j *jail) runnable(path string) error {
	fd, err := j.openat(atCWD, path, oPath, 0, resolveNoMagicLinks)
	if err != nil {
		return err
	}
	defer syscall.Close(fd)
	var stat syscall.Stat_t
	if err := syscall.Fstat(fd, &stat); err != nil {
		return err
	} else if stat.Mode&syscall.S_IFMT == syscall.S_IFDIR {
		return syscall.EISDIR
	}
	const execute = 1
	return syscall.Access(path, execute)
}

// treeOf gives 0 for a process that has gone.
func (j *jail) treeOf(pid int) uint64 {
	var mark syscall.Rlimit
	if err := j.limit(pid, rlimitLocks, nil, &mark); err != nil && !errors.Is(err, syscall.ESRCH) {
		syscall.Exit(1) // a process that no kill could find must not live
	}
	return mark.Cur
}

func (j *jail) sharing(pairs []uint64) (firsts []uint64) {
	const memory = 1
	for ; len(pairs) > 1; pairs = pairs[2:] {
		if order, _ := result(syscall.RawSyscall6(sysKcmp(), uintptr(pairs[0]), uintptr(pairs[1]), memory, 0, 0, j.key)); order == 0 {
			firsts = append(firsts, pairs[0])
		}
	}
	return firsts
}

func (j *jail) signal(tree uint64, signal syscall.Signal) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	for pid, p := range j.programs {
		if p.tree == tree {
			return syscall.Kill(pid, signal)
		}
	}
	return syscall.ESRCH
}

func (j *jail) kill(request, tree uint64) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.kills = append(j.kills, kill{request, tree})
	j.sweep()
}

// sweep kills what it finds of the trees that must end, and answers for those of which it
// finds nothing. Forking can't outrun that: a tree has a child of ours for as long as it has
// any process, and none of those vanishes while we don't reap.
func (j *jail) sweep() {
	if len(j.kills) == 0 {
		return
	}
	left := map[uint64]bool{}
	for _, k := range j.kills {
		left[k.tree] = false
	}
	err := eachNumber(j.pids, func(pid int) {
		tree := j.treeOf(pid)
		if _, doomed := left[tree]; doomed && pid != 1 {
			left[tree] = true
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	})
	if err != nil {
		syscall.Exit(1) // which kills it for certain
	}
	waiting := j.kills[:0]
	for _, k := range j.kills {
		if left[k.tree] {
			waiting = append(waiting, k)
		} else {
			j.send(Message{Op: Answer, ID: k.request})
		}
	}
	j.kills = waiting
}

func (j *jail) reap() {
	for {
		if _, err := endedChild(0); errors.Is(err, syscall.ECHILD) {
			<-j.started
			continue
		}
		j.mu.Lock()
		// The bound lets a sweep and a request in while orphans keep ending.
		for range 1024 {
			pid, _ := endedChild(syscall.WNOHANG)
			if pid == 0 {
				break
			}
			j.collect(pid)
		}
		j.sweep()
		j.mu.Unlock()
	}
}

// endedChild leaves the child to be reaped.
func endedChild(flags uintptr) (pid int, err error) {
	const anyChild, pidField = 0, 4
	var info [32]int32
	err = check(syscall.Syscall6(syscall.SYS_WAITID, anyChild, 0, uintptr(unsafe.Pointer(&info)), syscall.WEXITED|syscall.WNOWAIT|syscall.WALL|flags, 0, 0))
	return int(info[pidField]), err
}

// collect reaps a child, and charges it to its tree's program if that still runs.
func (j *jail) collect(pid int) {
	tree := j.treeOf(pid)
	var status syscall.WaitStatus
	var used syscall.Rusage
	if _, err := syscall.Wait4(pid, &status, syscall.WALL, &used); err != nil {
		return
	}
	for _, p := range j.programs {
		if p.tree == tree {
			p.cpu, p.peakSize = p.cpu+used.Utime.Nano()+used.Stime.Nano(), max(p.peakSize, used.Maxrss<<10)
		}
	}
	if p := j.programs[pid]; p != nil {
		delete(j.programs, pid)
		j.send(Message{Op: Exited, ID: p.tree, Nums: []uint64{uint64(status), uint64(p.cpu), uint64(p.peakSize)}})
	}
}
