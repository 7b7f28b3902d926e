package disk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"strings"
	"syscall"

	"github.com/cockroachdb/pebble/v2"

	"webindex/pkg/codec"
)

// PebbleOptions are what every database of a home starts from: this disk, a
// pinned format, no chatter, and damage as an error instead of a panic.
func PebbleOptions(d Disk) *pebble.Options {
	return &pebble.Options{
		FS: d, FormatMajorVersion: pebble.FormatValueSeparation, Logger: pebbleLogger{},
		EventListener: &pebble.EventListener{DataCorruption: func(pebble.DataCorruptionInfo) {}},
	}
}

// Store is an open pebble database. A write that fails shows only in the errors
// of the methods here, so a change counts once Commit or Checkpoint has succeeded.
type Store struct {
	*pebble.DB
	fuse *fuse
	dir  string
}

// OpenStore opens the database in dir, which the caller has locked. Where options
// say ReadOnly and there is none, it fails with pebble.ErrDBDoesNotExist.
func OpenStore(d Disk, dir string, options *pebble.Options) (_ *Store, err error) {
	s := &Store{fuse: newFuse(d), dir: dir}
	options = options.Clone()
	options.FS = s.fuse
	// A commit goes straight to a table: damage to the end of a log would pass for a torn write, and lose it in silence.
	options.DisableWAL = true
	// A write must not wait for compactions, which may never succeed.
	options.L0StopWritesThreshold = math.MaxInt32
	options.AddEventListener(pebble.EventListener{BackgroundError: s.fuse.blow})
	if s.DB, err = pebble.Open(dir, options); err == nil && s.fuse.fault() != nil {
		return nil, s.Close()
	} else if err == nil {
		return s, nil
	}
	_, ofSystem := errors.AsType[syscall.Errno](err)
	switch {
	case s.fuse.fault() != nil:
		return nil, s.Explain(err)
	case errors.Is(err, pebble.ErrDBDoesNotExist), ofSystem && !errors.Is(err, fs.ErrNotExist):
		return nil, err
	case strings.Contains(err.Error(), "unknown format major version"):
		return nil, fmt.Errorf("%s was %w", dir, codec.ErrNewer)
	}
	// Pebble marks only some of the damage that it meets while opening.
	return nil, fmt.Errorf("%s is %w: %s", dir, codec.ErrCorrupt, err.Error())
}

// Explain gives the cause behind an error of the database, or behind nil if a write has failed.
func (s *Store) Explain(err error) error {
	fault := s.fuse.fault()
	if fault != nil && !pebble.IsCorruptionError(fault) {
		return fmt.Errorf("cannot write %s: %w", s.dir, fault)
	}
	return Classify(cmp.Or(fault, err))
}

// Classify puts pebble's word for damage in the class codec.ErrCorrupt, and names the file.
func Classify(err error) error {
	if err == nil || errors.Is(err, codec.ErrCorrupt) {
		return err
	}
	if info := pebble.ExtractDataCorruptionInfo(err); info != nil {
		return fmt.Errorf("%s is %w: %s", info.Path, codec.ErrCorrupt, info.Details.Error())
	} else if pebble.IsCorruptionError(err) {
		return fmt.Errorf("%w: %w", codec.ErrCorrupt, err)
	}
	return err
}

// Commit applies a batch durably.
func (s *Store) Commit(batch *pebble.Batch) error {
	if err := s.Explain(nil); err != nil {
		return err
	}
	if err := batch.Commit(pebble.NoSync); err != nil {
		return s.Explain(err)
	}
	flushed, err := s.AsyncFlush()
	if err == nil {
		select {
		case <-flushed:
		case <-s.fuse.state.Done():
		}
	}
	return s.Explain(err)
}

// Checkpoint makes a durable copy of the database in a new folder, by hard links.
func (s *Store) Checkpoint(dir string) error { return s.Explain(s.DB.Checkpoint(dir)) }

// Verify reads every key and value, and so checks their checksums.
func (s *Store) Verify(ctx context.Context) error {
	keys, err := s.NewIter(nil)
	if err != nil {
		return s.Explain(err)
	}
	for more := keys.First(); more && err == nil; more = keys.Next() {
		_, err = keys.ValueAndErr()
		err = cmp.Or(err, ctx.Err())
	}
	return s.Explain(cmp.Or(keys.Close(), err))
}

// Close also reports a write that failed in the background.
func (s *Store) Close() error { return s.Explain(s.DB.Close()) }

// Fatal is the panic by which a database says that it cannot go on.
type Fatal string

func (f Fatal) Error() string { return string(f) }

type pebbleLogger struct{}

func (pebbleLogger) Infof(string, ...any)  {}
func (pebbleLogger) Errorf(string, ...any) {}
func (pebbleLogger) Fatalf(format string, args ...any) {
	panic(Fatal(fmt.Sprintf(format, args...)))
}
