//go:build !cgo

package seccomp

const linksLibc = false
