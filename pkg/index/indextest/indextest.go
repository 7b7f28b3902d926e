// Package indextest keeps an index in a real pebble database in memory, for the tests of its writers and readers.
package indextest

import (
	"context"
	"io"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"webindex/pkg/disk"
	"webindex/pkg/index"
)

// TB is the part of testing.TB that rapid.T has too.
type TB interface {
	Helper()
	Fatal(args ...any)
	Cleanup(func())
}

// Store is a database with a Writer open on it.
type Store struct {
	*index.Writer
	DB      *pebble.DB
	Options index.Options
	t       TB
}

// memory has no locks; an index takes none.
type memory struct {
	vfs.FS
	locks
}

type locks interface {
	TryFlock(path string, mode disk.LockMode) (io.Closer, error)
}

// New opens an empty index. Of the options it fills in where that is kept.
func New(t TB, options index.Options) *Store {
	options.Disk, options.Scratch = memory{FS: vfs.NewMem()}, "/scratch"
	options.Pebble = index.PebbleOptions(options.Disk)
	db, err := pebble.Open("/db", options.Pebble)
	s := &Store{DB: db, Options: options, t: t}
	s.Must(err)
	s.Reopen()
	t.Cleanup(func() {
		s.Must(s.Close())
		s.Must(db.Close())
	})
	return s
}

// Must ends the test on an error.
func (s *Store) Must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// Reopen drops what was not published, as a crash would, and opens a Writer with s.Options.
func (s *Store) Reopen() {
	if s.Writer != nil {
		s.Must(s.Close())
	}
	writer, err := index.OpenWriter(context.Background(), s.DB, s.Options)
	s.Must(err)
	s.Writer = writer
}

// Publish commits, and gives a Reader that is good until the next commit.
func (s *Store) Publish() *index.Reader {
	s.t.Helper()
	batch := s.DB.NewBatch()
	s.Must(s.Commit(batch))
	s.Must(batch.Commit(pebble.Sync))
	s.Must(s.Sweep())
	reader, err := index.OpenReader(s.DB)
	s.Must(err)
	return reader
}
