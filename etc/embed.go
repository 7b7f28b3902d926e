// Package etc holds the files that a new home's etc/ starts with.
package etc

import "embed"

// Files are copied into a new home.
//
//go:embed webindex.toml stoplist mail_inform inform_web.example crontab
var Files embed.FS
