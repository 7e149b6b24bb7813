package meter

import (
	"encoding/binary"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// socketBytes is about the most that one socket of a jail can hold.
const socketBytes = 512 << 10

// socketCount includes those that no descriptor names: closed with data unread, or not yet accepted.
func (m *Meter) socketCount() int64 {
	const ours = 1 // Diag
	if fields := strings.Fields(string(m.read("1/net/sockstat"))); len(fields) > 2 {
		return number(fields[2]) - ours
	}
	return 0
}

// socketsHold charges each socket that the kernel lists for what it holds, and any other for the most that it could.
func (m *Meter) socketsHold(count int64) (total int64) {
	listed := int64(0)
	for _, l := range listings() {
		sockets, held := m.listSockets(l)
		listed, total = listed+sockets, total+held
	}
	// One that came or went meanwhile is not hidden.
	return total + max(0, min(count, m.socketCount())-listed)*socketBytes
}

// listing is a request of sock_diag(7), and the layout of its replies.
type listing struct {
	request   []byte
	header    int    // bytes before a reply's attributes
	attribute uint16 // the one that gives its memory
}

func listings() []listing {
	const unixMemory, inetMemory = 5, 7
	const everyState = 0xff
	local := make([]byte, 24)
	copy(local, []byte{unix.AF_UNIX, 0, 0, 0, everyState, everyState, 12: 1 << unixMemory})
	all := []listing{{local, 16, unixMemory}}
	for _, family := range []byte{unix.AF_INET, unix.AF_INET6} {
		for _, protocol := range []byte{unix.IPPROTO_TCP, unix.IPPROTO_UDP} {
			request := make([]byte, 56)
			copy(request, []byte{family, protocol, 1 << (inetMemory - 1), 0, everyState, everyState})
			all = append(all, listing{request, 72, inetMemory})
		}
	}
	return all
}

// listSockets finds none where the kernel lacks that listing.
func (m *Meter) listSockets(l listing) (sockets, held int64) {
	order := binary.NativeEndian
	header := make([]byte, unix.NLMSG_HDRLEN)
	order.PutUint32(header, uint32(len(header)+len(l.request)))
	order.PutUint16(header[4:], unix.SOCK_DIAG_BY_FAMILY)
	order.PutUint16(header[6:], unix.NLM_F_REQUEST|unix.NLM_F_DUMP)
	fd := int(m.jail.Diag.Fd())
	if unix.Sendto(fd, slices.Concat(header, l.request), 0, &unix.SockaddrNetlink{}) != nil {
		return 0, 0
	}
	// The kernel writes each part as the last is read, so an empty socket is the end.
	for {
		n, _, err := unix.Recvfrom(fd, m.space(), unix.MSG_DONTWAIT)
		if err != nil {
			return sockets, held
		}
		replies, _ := syscall.ParseNetlinkMessage(m.buffer[:n])
		for _, reply := range replies {
			if reply.Header.Type != unix.SOCK_DIAG_BY_FAMILY || len(reply.Data) < l.header {
				continue
			}
			if bytes, ok := socketMemory(reply.Data[l.header:], l.attribute); ok {
				sockets, held = sockets+1, held+bytes
			}
		}
	}
}

// socketMemory adds up a socket's queues. What is left of a closed connection has none to give.
func socketMemory(attributes []byte, kind uint16) (held int64, ok bool) {
	order := binary.NativeEndian
	for len(attributes) >= unix.SizeofRtAttr {
		size := int(order.Uint16(attributes))
		if size < unix.SizeofRtAttr || size > len(attributes) {
			break
		}
		if words := attributes[unix.SizeofRtAttr:size]; order.Uint16(attributes[2:]) == kind && len(words) >= 4*(unix.SK_MEMINFO_BACKLOG+1) {
			for _, i := range []int{unix.SK_MEMINFO_RMEM_ALLOC, unix.SK_MEMINFO_WMEM_ALLOC, unix.SK_MEMINFO_WMEM_QUEUED, unix.SK_MEMINFO_OPTMEM, unix.SK_MEMINFO_BACKLOG} {
				held += int64(order.Uint32(words[4*i:]))
			}
			return held, true
		}
		attributes = attributes[min(len(attributes), (size+3)&^3):]
	}
	return 0, false
}
