package wire

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/cellblock-run/cellblock/ipc"
	"github.com/cellblock-run/cellblock/rlimit"
)

// The descriptors that a worker inherits, after the standard three.
const (
	ChannelFD = 3
	FeedFD    = 4
)

// A worker's own exit codes. Go's runtime uses 2.
const (
	// ExitAssets: it could not load its native code or image.
	ExitAssets = 70
	// ExitUnconfined: it could not set a required layer.
	ExitUnconfined = 71
	// ExitVersion: it speaks another protocol.
	ExitVersion = 72
	// ExitSend: a write to the supervisor failed.
	ExitSend = 73
	// ExitStack: the code that it ran overflowed the engine's stack.
	ExitStack = 74
)

// Boot is a worker's command line.
type Boot struct {
	// Job names what the worker is for.
	Job string
	// Assets is the directory of its asset set, and Image the path of its image.
	Assets, Image string
	// UserImage says that a worker made the image, so that none of it may be read before confinement.
	UserImage bool
	Warm      Warmth
	Plan      Plan
}

// Warmth is what a worker that will wait in a pool prepares for. Others have none.
type Warmth string

// The kinds of warmth.
const (
	WarmJob Warmth = "job"
	// WarmCompiler is for the job and for esbuild's first call, which costs a few milliseconds.
	WarmCompiler Warmth = "compiler"
)

// Plan is the confinement that the supervisor asks for.
type Plan struct {
	// User is the uid and gid to change to; 0 keeps the present ones.
	User int
	// DataBytes is RLIMIT_DATA until a run lowers it.
	DataBytes int64
	// Threads is RLIMIT_NPROC; 0 sets none.
	Threads int
}

// Rlimits returns the limits of a worker that has no run yet.
func (p Plan) Rlimits() rlimit.Set {
	set := append(rlimit.Worker(), rlimit.Data(p.DataBytes))
	if p.Threads > 0 {
		set = append(set, rlimit.Threads(p.Threads))
	}
	return set
}

func protocolArg() string { return "--protocol=" + strconv.Itoa(ipc.Version) }

// Args is the inverse of ParseArgs.
func (b Boot) Args() []string {
	return []string{
		"serve", protocolArg(), "--job=" + b.Job, "--assets=" + b.Assets, "--image=" + b.Image,
		"--user-image=" + strconv.FormatBool(b.UserImage), "--warm=" + string(b.Warm),
		"--user=" + strconv.Itoa(b.Plan.User),
		"--data=" + strconv.FormatInt(b.Plan.DataBytes, 10),
		"--threads=" + strconv.Itoa(b.Plan.Threads),
	}
}

// ErrProtocol means that a command line is that of another protocol version.
var ErrProtocol = fmt.Errorf("protocol %d", ipc.Version)

// ParseArgs reads the arguments after the program's name.
func ParseArgs(args []string) (Boot, error) {
	var b Boot
	if len(args) < 2 || args[0] != "serve" {
		return b, errors.New("cellworker is started by the supervisor, not by hand: try `supervisor run -e 'ctx.done(1+2)'`")
	}
	if args[1] != protocolArg() {
		return b, ErrProtocol
	}
	flags := flag.NewFlagSet("serve", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&b.Job, "job", "", "")
	flags.StringVar(&b.Assets, "assets", "", "")
	flags.StringVar(&b.Image, "image", "", "")
	flags.StringVar((*string)(&b.Warm), "warm", "", "")
	flags.BoolVar(&b.UserImage, "user-image", false, "")
	flags.IntVar(&b.Plan.User, "user", 0, "")
	flags.Int64Var(&b.Plan.DataBytes, "data", 0, "")
	flags.IntVar(&b.Plan.Threads, "threads", 0, "")
	return b, flags.Parse(args[2:])
}

// The requests that come before any job's, in order. Each answer has the kind
// of its request.
const (
	// KindHello is answered with a Hello.
	KindHello = "hello"
	// KindSeal says that the outside check is over. Its body is KindAssign if that
	// request will follow, because the supervisor can't set a run's limits itself.
	KindSeal = "seal"
	// KindAssign carries an Assignment.
	KindAssign = "assign"
)

// NewestLandlock is the last version of Landlock whose rights a worker knows.
const NewestLandlock = 11

// Hello is what a confined worker says about itself.
type Hello struct {
	Protocol int
	Version  string
	// LandlockABI is the version in force. If it is 0, NoLandlock says why.
	LandlockABI int
	NoLandlock  string
}

// Assignment is one run's own limits.
type Assignment struct {
	DataBytes int64
	CPU       time.Duration
}

// Rlimits returns the limits as the kernel takes them.
func (a Assignment) Rlimits() rlimit.Set {
	return rlimit.Set{rlimit.Data(a.DataBytes), rlimit.CPU(a.CPU)}
}
