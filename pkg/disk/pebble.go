package disk

import (
	"fmt"

	"github.com/cockroachdb/pebble/v2"
)

// PebbleOptions are what every database of a home starts from: this disk, a pinned format, and no chatter.
func PebbleOptions(d Disk) *pebble.Options {
	return &pebble.Options{FS: d, FormatMajorVersion: pebble.FormatValueSeparation, Logger: pebbleLogger{}}
}

// Fatal is the panic by which a database says that it cannot go on, as after a failed write to its log.
type Fatal string

func (f Fatal) Error() string { return string(f) }

type pebbleLogger struct{}

func (pebbleLogger) Infof(string, ...any)  {}
func (pebbleLogger) Errorf(string, ...any) {}
func (pebbleLogger) Fatalf(format string, args ...any) {
	panic(Fatal(fmt.Sprintf(format, args...)))
}
