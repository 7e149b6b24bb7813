package setup

import (
	"fmt"
	"os"
	"sync"

	"github.com/cellblock-run/cellblock/internal/host/jail/pid1"
	"github.com/cellblock-run/cellblock/internal/host/jail/spawn"
	"github.com/cellblock-run/cellblock/internal/shared/landlock"
)

// host is what all jails of this process share. Its threads last as long as the process,
// since a jail dies with the thread that forked it.
type host struct {
	spawner  *spawn.Spawner
	owners   ownerMap
	landlock int      // the kernel's ABI, or 0
	copied   *os.File // of our executable, where there is no Landlock
}

var shared struct {
	sync.Mutex
	*host
	ahead chan *spawn.Process // gives nil if that start failed
}

func thisHost() (*host, error) {
	shared.Lock()
	defer shared.Unlock()
	if shared.host != nil {
		return shared.host, nil
	}
	spawner, err := spawn.New()
	if err != nil {
		return nil, err
	}
	if err := fit(spawner.Host); err != nil {
		return nil, err
	}
	h := &host{spawner: spawner}
	// A script that begins with #!/proc/self/exe would run init's executable, and so show it to the jail. Only Landlock refuses that.
	if h.landlock, err = landlock.ABI(); err != nil {
		if h.copied, err = spawn.CopySelf(); err != nil {
			return nil, fmt.Errorf("without Landlock, a jail needs a copy of this program in memory: %w. Turn Landlock on with the kernel's lsm= option", err)
		}
	}
	shared.host = h
	return h, nil
}

// StartAhead starts the next jail's init now, so that its runtime gets ready while ours does. It
// does not wait, and leaves a failure for Start to meet. An init that nobody takes ends with this process.
func StartAhead() {
	ahead := make(chan *spawn.Process, 1)
	shared.Lock()
	defer shared.Unlock()
	shared.ahead = ahead
	go func() {
		defer close(ahead)
		if h, err := thisHost(); err == nil {
			p, _ := h.spawner.StartInit(pid1.Environment(), h.copied)
			ahead <- p
		}
	}()
}

func (h *host) startInit() (*spawn.Process, error) {
	shared.Lock()
	ahead := shared.ahead
	shared.ahead = nil
	shared.Unlock()
	if ahead != nil {
		if p := <-ahead; p != nil {
			return p, nil
		}
	}
	return h.spawner.StartInit(pid1.Environment(), h.copied)
}
