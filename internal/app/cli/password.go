package cli

import (
	"strings"
	"unsafe"

	"github.com/cellblock-run/cellblock/internal/host/run/postgres"
)

// HideURLs returns a copy of args, and blanks each store's URL in the originals, since it may hold a password.
// They must be the process's own, which are the very bytes that the kernel shows in a process list.
func HideURLs(args []string) []string {
	kept := make([]string, len(args))
	for n, arg := range args {
		kept[n] = arg
		value := arg
		if strings.HasPrefix(arg, "--") {
			_, value, _ = strings.Cut(arg, "=")
		}
		if value = strings.TrimSpace(value); postgres.IsURL(value) {
			kept[n] = strings.Clone(arg)
			_, secret, _ := strings.Cut(value, "://")
			copy(unsafe.Slice(unsafe.StringData(secret), len(secret)), strings.Repeat("x", len(secret)))
		}
	}
	return kept
}
