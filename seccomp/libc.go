//go:build cgo

package seccomp

// With cgo on, package net links libc, which then starts Go's threads.
const linksLibc = true
