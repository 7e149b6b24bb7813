//go:build !cgo

package setup

const linksLibc = false
