package trial

import (
	"net"
	"os"
	"testing"

	"github.com/cellblock-run/cellblock/internal/shared/procfs"
)

func TestAJailRefusesEveryAttempt(t *testing.T) {
	report := Examine(t.Context())
	if !report.Available || len(report.Probes) != len(attempts(outside{})) {
		t.Fatalf("got %+v", report)
	}
	for _, p := range report.Probes {
		if !p.OK {
			t.Errorf("%s: %s", p.Name, p.Detail)
		}
	}
}

// A probe that passed with no jail would prove nothing.
func TestEveryProbeFailsOutsideAJail(t *testing.T) {
	if status, _ := procfs.Self.Status(); status.Field("Seccomp") != "0" {
		t.Skip("a container's own filter refuses many of them")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	// The first must succeed anywhere, and the host may be as strict about the others.
	hosts := map[string]bool{"write in its /tmp": true, "write in /usr": true, "see the first process": true, "use userfaultfd": os.Geteuid() != 0}
	for _, p := range tryAll(outside{t.TempDir(), listener.Addr().(*net.TCPAddr).Port}) {
		if p.OK && !hosts[p.Name] {
			t.Errorf("%s: %s, even with no jail", p.Name, p.Detail)
		}
	}
}
