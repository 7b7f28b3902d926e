package disk

import (
	"bufio"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/cockroachdb/pebble/v2/vfs"
)

const draftSuffix = ".tmp"

// The kernel takes large writes at a third of the cost. Thousands of drafts may
// be open, so there are few large buffers, for those that have outgrown a small one.
const smallBuffer, largeBuffer, largeBuffers = 32 << 10, 1 << 20, 8

var spareBuffers = func() chan *bufio.Writer {
	spare := make(chan *bufio.Writer, largeBuffers)
	for range largeBuffers {
		spare <- nil // made on first use
	}
	return spare
}()

// Draft is a file under a temporary name. It stays locked, so that Sweep can
// tell it from one that a dead process left.
type Draft struct {
	buffer     *bufio.Writer
	size       int
	disk       Disk
	file       vfs.File
	lock       io.Closer
	temp, path string
}

// Create starts a file that will replace path when it is published.
func Create(d Disk, path string) (*Draft, error) {
	for {
		temp := filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+"."+rand.Text()[:10]+draftSuffix)
		file, err := d.Create(temp, vfs.WriteCategoryUnspecified)
		if err != nil {
			return nil, err
		}
		lock, err := d.TryFlock(temp, Exclusive)
		if err == nil {
			return &Draft{bufio.NewWriterSize(file, smallBuffer), 0, d, file, lock, temp, path}, nil
		}
		_ = file.Close()
		// A sweep may take the file in the instant before it is locked.
		if !errors.Is(err, ErrLocked) && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
}

// Write adds to the file. Publish reports its error too.
func (d *Draft) Write(data []byte) (int, error) {
	if d.file == nil {
		return 0, fs.ErrClosed
	}
	if d.size += len(data); d.size > largeBuffer/4 && d.buffer.Size() == smallBuffer && len(spareBuffers) > 0 && d.buffer.Flush() == nil {
		select {
		case d.buffer = <-spareBuffers:
			if d.buffer == nil {
				d.buffer = bufio.NewWriterSize(nil, largeBuffer)
			}
			d.buffer.Reset(d.file)
		default:
		}
	}
	return d.buffer.Write(data)
}

// Publish makes the file durable under its name: fsync, rename, folder fsync.
func (d *Draft) Publish() error { return d.finish(true) }

func (d *Draft) finish(durable bool) error {
	if d.file == nil {
		return fs.ErrClosed
	}
	defer d.Discard()
	err := d.buffer.Flush()
	if err == nil && durable {
		err = d.file.Sync()
	}
	if err == nil {
		err = d.disk.Rename(d.temp, d.path)
	}
	if err != nil {
		return err
	}
	d.close()
	if !durable {
		return nil
	}
	return SyncFolder(d.disk, filepath.Dir(d.path))
}

// Discard drops the file, unless it was published.
func (d *Draft) Discard() {
	if d.file != nil {
		_ = d.disk.Remove(d.temp)
		d.close()
	}
}

func (d *Draft) close() {
	_, _ = d.file.Close(), d.lock.Close()
	if d.buffer.Size() == largeBuffer {
		spareBuffers <- d.buffer
	}
	d.file, d.buffer = nil, nil
}

// WriteFile replaces a file atomically and durably.
func WriteFile(d Disk, path string, data []byte) error { return write(d, path, data, true) }

// WriteVolatile replaces a file atomically; a power cut may leave it old, empty or absent.
func WriteVolatile(d Disk, path string, data []byte) error { return write(d, path, data, false) }

func write(d Disk, path string, data []byte, durable bool) error {
	draft, err := Create(d, path)
	if err != nil {
		return err
	}
	_, _ = draft.Write(data) // finish reports the writer's error
	return draft.finish(durable)
}

// IsDraft reports whether a name in a folder is a draft's.
func IsDraft(name string) bool {
	return strings.HasPrefix(name, ".") && strings.HasSuffix(name, draftSuffix)
}

// Sweep deletes the drafts that dead processes left in a folder.
func Sweep(d Disk, folder string) error { return sweep(d, folder, "") }

// SweepFile is Sweep for the drafts of one file, in a folder that others use too.
func SweepFile(d Disk, path string) error {
	return sweep(d, filepath.Dir(path), "."+filepath.Base(path)+".")
}

func sweep(d Disk, folder, prefix string) error {
	names, err := d.List(folder)
	for _, name := range names {
		if !IsDraft(name) || !strings.HasPrefix(name, prefix) {
			continue
		}
		path := filepath.Join(folder, name)
		if lock, lockErr := d.TryFlock(path, Exclusive); lockErr == nil {
			err = errors.Join(err, Remove(d, path), lock.Close())
		}
	}
	return err
}
