// Package docs holds the manual, for arcontrol demo to serve.
package docs

import "embed"

// Files are the manual's pages and pictures.
//
//go:embed *.md *.png
var Files embed.FS
