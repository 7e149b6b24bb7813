package hugeheap

import (
	"fmt"
	"os"
	"regexp"
	"runtime"
	"runtime/metrics"
	"testing"
	"time"
	"unsafe"
)

const hugePage, large = 2 << 20, 128 << 10

// soonAfter is allocated before any test has filled the page.
var soonAfter []byte

func TestMain(m *testing.M) {
	soonAfter = make([]byte, large)
	m.Run()
}

func TestTheHeapGoesOnInAHugePage(t *testing.T) {
	if _, err := os.Stat("/sys/kernel/mm/transparent_hugepage"); err != nil {
		t.Skip("this kernel takes no such advice")
	}
	maps, err := os.ReadFile("/proc/self/smaps")
	if err != nil {
		t.Fatal(err)
	}
	start := uintptr(unsafe.Pointer(&soonAfter[0])) &^ (hugePage - 1)
	flags := regexp.MustCompile(fmt.Sprintf(`(?ms)^0*%x-0*%x .*?^VmFlags:([^\n]*)`, start, start+hugePage)).FindSubmatch(maps)
	if flags == nil || !regexp.MustCompile(`\bhg\b`).Match(flags[1]) {
		t.Errorf("the heap at %#x is not advised:\n%s", start, maps)
	}
}

func TestTheCollectorGetsItsPaceBack(t *testing.T) {
	if os.Getenv("GOGC") != "" {
		t.Skip("GOGC is set")
	}
	percent := []metrics.Sample{{Name: "/gc/gogc:percent"}}
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); {
		runtime.GC()
		if metrics.Read(percent); percent[0].Value.Uint64() == 100 {
			return
		}
	}
	t.Errorf("GOGC stays at %d", percent[0].Value.Uint64())
}
