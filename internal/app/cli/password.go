package cli

import (
	"strconv"
	"strings"
	"unsafe"

	"github.com/cellblock-run/cellblock/internal/host/run/postgres"
)

// secretPart is what follows the scheme in an argument that is a store's URL, or gives one to a flag.
func secretPart(arg string) string {
	if strings.HasPrefix(arg, "--") {
		_, arg, _ = strings.Cut(arg, "=")
	}
	if arg = strings.TrimSpace(arg); !postgres.IsURL(arg) {
		return ""
	}
	_, secret, _ := strings.Cut(arg, "://")
	return secret
}

// HideURLs returns a copy of args, and blanks each store's URL in the originals, since it may hold a password.
// They must be the process's own, which are the very bytes that the kernel shows in a process list.
func HideURLs(args []string) []string {
	kept := make([]string, len(args))
	for n, arg := range args {
		kept[n] = arg
		if secret := secretPart(arg); secret != "" {
			kept[n] = strings.Clone(arg)
			copy(unsafe.Slice(unsafe.StringData(secret), len(secret)), strings.Repeat("x", len(secret)))
		}
	}
	return kept
}

// withoutURLs is for a message that may quote a URL which was given in the wrong place.
func withoutURLs(message string, args []string) string {
	for _, arg := range args {
		if secret := secretPart(arg); secret != "" {
			quoted := strconv.Quote(secret)
			message = strings.NewReplacer("://"+secret, "://...", "://"+quoted[1:len(quoted)-1], "://...").Replace(message)
		}
	}
	return message
}
