//go:build cgo

package setup

// With libc linked, Go can take the capabilities of only one thread.
const linksLibc = true
