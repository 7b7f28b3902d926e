// Package disk answers: how does a file become durable, and who may touch it?
// Everything that a home stores goes through a Disk, so that tests can cut the power.
package disk

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"golang.org/x/sys/unix"
)

// LockMode says with whom a lock is shared.
type LockMode uint8

// The lock modes.
const (
	Exclusive LockMode = iota
	Shared
)

// ErrLocked means that someone else holds the lock.
var ErrLocked = errors.New("in use by another process")

// Disk is a file system with locks that a dead process gives up by itself.
type Disk interface {
	vfs.FS
	// TryFlock locks an existing file or folder without changing it. It fails
	// with ErrLocked, or with fs.ErrNotExist if the name no longer leads to what it locked.
	TryFlock(path string, mode LockMode) (io.Closer, error)
}

// OS is the real disk.
var OS Disk = osDisk{vfs.Default}

// Private is the real disk, on which new files are readable by their owner only.
var Private Disk = privateDisk{OS}

type osDisk struct{ vfs.FS }

type privateDisk struct{ Disk }

func (d privateDisk) Create(path string, category vfs.DiskWriteCategory) (vfs.File, error) {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return d.OpenReadWrite(path, category)
}

func (osDisk) TryFlock(path string, mode LockMode) (io.Closer, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	how := unix.LOCK_EX
	if mode == Shared {
		how = unix.LOCK_SH
	}
	if err = unix.Flock(int(f.Fd()), how|unix.LOCK_NB); errors.Is(err, unix.EWOULDBLOCK) {
		err = ErrLocked
	} else if err == nil {
		err = stillNamed(f)
	}
	if err != nil {
		_ = f.Close()
		return nil, &fs.PathError{Op: "lock", Path: path, Err: err}
	}
	return f, nil
}

func stillNamed(f *os.File) error {
	held, err := f.Stat()
	if err != nil {
		return err
	}
	named, err := os.Stat(f.Name())
	if err == nil && !os.SameFile(held, named) {
		return fs.ErrNotExist
	}
	return err
}

// Flock waits for the lock on an existing file or folder, until ctx ends.
func Flock(ctx context.Context, d Disk, path string, mode LockMode) (io.Closer, error) {
	for pause := 500 * time.Microsecond; ; pause = min(2*pause, 20*time.Millisecond) {
		lock, err := d.TryFlock(path, mode)
		if !errors.Is(err, ErrLocked) {
			return lock, err
		}
		select {
		case <-ctx.Done():
			return nil, fmt.Errorf("waiting for %s: %w", path, context.Cause(ctx))
		case <-time.After(pause):
		}
	}
}

// MakeFolder creates a folder and its parents, durably, unless it exists.
func MakeFolder(d Disk, path string) error {
	if info, err := d.Stat(path); err == nil && info.IsDir() {
		return nil
	}
	parent := filepath.Dir(path)
	if parent != path {
		if err := MakeFolder(d, parent); err != nil {
			return err
		}
	}
	if err := d.MkdirAll(path, 0o750); err != nil {
		return err
	}
	return SyncFolder(d, parent)
}

// SyncFolder makes the folder's names durable.
func SyncFolder(d vfs.FS, path string) error {
	folder, err := d.OpenDir(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

// ReadFile reads a whole file.
func ReadFile(d Disk, path string) ([]byte, error) {
	f, err := d.Open(path)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(f)
	return data, errors.Join(err, f.Close())
}

// Remove deletes a file that may be gone already.
func Remove(d vfs.FS, path string) error {
	if err := d.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
