// Package internal embeds source that a build is named after, which go:embed reaches only from above.
package internal

import "embed"

// Source is what the two sides say to each other, and how assets are made.
//
//go:embed wire worker
var Source embed.FS
