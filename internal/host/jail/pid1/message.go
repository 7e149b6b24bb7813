package pid1

import (
	"errors"
	"syscall"
)

// Op says what a message asks or tells. Its comment gives Texts; Nums; FDs.
type Op uint64

// The steps that build a jail. Only the last is answered, unless one fails.
const (
	// Begin makes an empty root. Host name; the three words of a Landlock ruleset, or
	// zeros, and the rights under the root.
	Begin Op = iota + 1
	// Link makes a symbolic link. Path, target.
	Link
	// Write makes a file. Path, contents.
	Write
	// Bind shows a host's path. Path, source; mount attributes, Landlock rights, how
	// to resolve the source; or a ready mount in place of the source.
	Bind
	// Mount makes a file system. Path, type, and options as name and value; attributes, rights.
	Mount
	// Scratch makes one tmpfs that shows as two folders. Their paths, and options; attributes, rights, and their owner's uid and gid.
	Scratch
	// Confine enters the root and drops every right. The filter, and pairs of a sysctl's path in /proc and its
	// value; the filter's key, the user to become or 0, the proxy's port or 0, and the programs' threads.
	// The answer has a /proc that hides nothing, the scratch file system, the list of System V memory,
	// a socket that lists sockets, the filter's listener, and the proxy's. Init sends /dev/null for what this host can't give.
	Confine
	// Seal makes init undumpable, once it has been checked. It is not answered.
	Seal
)

// The requests to a finished jail. Each gets an Answer with its ID.
const (
	// Start runs a program, whose tree is then known by the request's ID. Directory,
	// search path, arguments, variables; the count of arguments, and a bit for each
	// standard stream that is given; those streams. The answer has its pid.
	Start Op = iota + 16
	// Signal signals the program of a tree. None; the tree, the signal.
	Signal
	// Kill ends a tree, and is answered once none of it is left. None; the tree.
	Kill
	// Open opens a file as a program would. Path; flags, mode. The answer has the descriptor.
	Open
	// Mkdir makes a folder. Path.
	Mkdir
	// Rename moves a file. From, to.
	Rename
	// Remove removes a file. Path.
	Remove
	// Compare is answered with the first of each pair of processes that have one memory. None; the pairs.
	Compare
)

// What init sends.
const (
	// Answer has an errno as its first number. If that is not 0, its text says what failed.
	Answer Op = iota + 32
	// Exited tells of a program's end, by its tree's ID. None; wait status, CPU in nanoseconds, peak bytes.
	Exited
)

// What a failed Start says has failed.
const (
	FailedDirectory = "directory"
	FailedProgram   = "program"
)

// Message is all that goes either way. Whoever receives descriptors closes them.
type Message struct {
	Op    Op
	ID    uint64
	Texts []string
	Nums  []uint64
	FDs   []int
}

const (
	// MaxBytes is more than the kernel takes as a program's arguments and environment.
	MaxBytes = 16 << 20
	maxFDs   = 6
	word     = 8
)

func appendWords(data []byte, words ...uint64) []byte {
	for _, n := range words {
		data = append(data, byte(n), byte(n>>8), byte(n>>16), byte(n>>24), byte(n>>32), byte(n>>40), byte(n>>48), byte(n>>56))
	}
	return data
}

func wordAt(data []byte) (n uint64) {
	for i := range word {
		n |= uint64(data[i]) << (8 * i)
	}
	return n
}

// Send writes m through sendmsg, which may take only a part.
func (m Message) Send(sendmsg func(data, control []byte) (int, error)) error {
	data := appendWords(appendWords(make([]byte, word, 256), uint64(m.Op), m.ID, uint64(len(m.Nums))), m.Nums...)
	for _, text := range m.Texts {
		data = append(appendWords(data, uint64(len(text))), text...)
	}
	if len(data) > MaxBytes {
		return syscall.E2BIG
	}
	appendWords(data[:0], uint64(len(data)-word))
	var control []byte
	if len(m.FDs) > 0 {
		control = syscall.UnixRights(m.FDs...)
	}
	for len(data) > 0 {
		n, err := sendmsg(data, control)
		if err == nil {
			data, control = data[n:], nil
		} else if !errors.Is(err, syscall.EINTR) {
			return err
		}
	}
	return nil
}

// Receive reads one message through recvmsg. The stream's end is EPIPE.
func Receive(recvmsg func(data, control []byte) (n, controlBytes int, err error)) (m Message, err error) {
	control := make([]byte, syscall.CmsgSpace(4*maxFDs))
	read := func(size uint64) ([]byte, error) {
		if size > MaxBytes {
			return nil, syscall.EBADMSG
		}
		data := make([]byte, size)
		for rest := data; len(rest) > 0; {
			n, controlBytes, err := recvmsg(rest, control)
			switch {
			case errors.Is(err, syscall.EINTR):
				continue
			case err != nil:
				return nil, err
			case n == 0:
				return nil, syscall.EPIPE
			}
			parts, _ := syscall.ParseSocketControlMessage(control[:controlBytes])
			for i := range parts {
				fds, _ := syscall.ParseUnixRights(&parts[i])
				m.FDs = append(m.FDs, fds...)
			}
			rest = rest[n:]
		}
		return data, nil
	}
	data, err := read(word)
	if err == nil {
		data, err = read(wordAt(data))
	}
	if err == nil && !m.decode(data) {
		err = syscall.EBADMSG
	}
	if err != nil {
		m.CloseFDs()
		return Message{}, err
	}
	return m, nil
}

func (m *Message) decode(data []byte) bool {
	if len(data) < 3*word {
		return false
	}
	m.Op, m.ID = Op(wordAt(data)), wordAt(data[word:])
	count, data := wordAt(data[2*word:]), data[3*word:]
	if count > uint64(len(data)/word) {
		return false
	}
	for range count {
		m.Nums, data = append(m.Nums, wordAt(data)), data[word:]
	}
	for len(data) > 0 {
		if len(data) < word || wordAt(data) > uint64(len(data)-word) {
			return false
		}
		end := word + wordAt(data)
		m.Texts, data = append(m.Texts, string(data[word:end])), data[end:]
	}
	return true
}

// Num returns a number, or 0 if there are fewer.
func (m Message) Num(i int) uint64 {
	if i >= len(m.Nums) {
		return 0
	}
	return m.Nums[i]
}

// CloseFDs closes the message's descriptors.
func (m Message) CloseFDs() {
	for _, fd := range m.FDs {
		syscall.Close(fd)
	}
}
