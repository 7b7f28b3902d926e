package spool

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/netip"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"webindex/pkg/disk"
)

// Slot is one of the connections that a server may be given, counted from 0.
type Slot struct {
	// Server is an IP address or, behind a proxy that resolves names, a host name.
	Server Server
	Number int
}

// Server is what politeness is owed to.
type Server string

// ServerAt is the server with this address.
func ServerAt(addr netip.Addr) Server { return Server(addr.Unmap().String()) }

// Rest is the pause that a server is owed.
type Rest struct {
	Since time.Time     // the end of its last response
	Delay time.Duration // that the last request's site asks for, any Retry-After included
}

// Lease is the sole use of a slot, among all processes that share the spool.
type Lease interface {
	// Rest is what the last holder left. If that holder died, its last response counts as ending now.
	Rest() Rest
	// Lost is closed if the lease may have passed to another; the holder must stop fetching.
	Lost() <-chan struct{}
	// Release hands the slot on. Close the connection first.
	Release(Rest) error
}

// A lease file holds two big-endian numbers of nanoseconds: Since, which is 0
// while the lease is held, and Delay.
type folderLease struct {
	file vfs.File
	lock io.Closer
	rest Rest
}

// Lease implements Spool.
func (f *Folder) Lease(_ context.Context, slot Slot, delay time.Duration) (Lease, error) {
	path := f.path(leaseFolder, fmt.Sprintf("%s_%d", slot.Server, slot.Number))
	file, err := f.disk.OpenReadWrite(path, vfs.WriteCategoryUnspecified)
	if err != nil {
		return nil, err
	}
	lock, err := f.disk.TryFlock(path, disk.Exclusive)
	if err != nil {
		_ = file.Close()
		if errors.Is(err, disk.ErrLocked) || errors.Is(err, fs.ErrNotExist) {
			err = fmt.Errorf("%s: %w", slot.Server, ErrBusy)
		}
		return nil, err
	}
	lease := &folderLease{file: file, lock: lock}
	var stored [16]byte
	if n, _ := file.ReadAt(stored[:], 0); n == len(stored) {
		lease.rest = Rest{time.Unix(0, int64(binary.BigEndian.Uint64(stored[:]))), time.Duration(binary.BigEndian.Uint64(stored[8:]))}
		// A time ahead of ours means that the clock was set back.
		if now := time.Now(); lease.rest.Since.UnixNano() == 0 || lease.rest.Since.After(now) {
			lease.rest.Since = now
		}
	}
	if err := lease.store(0, max(delay, time.Until(lease.rest.Since.Add(lease.rest.Delay)))); err != nil {
		return nil, errors.Join(err, file.Close(), lock.Close())
	}
	return lease, nil
}

func (l *folderLease) store(since int64, delay time.Duration) error {
	_, err := l.file.WriteAt(binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, uint64(since)), uint64(delay)), 0)
	return err
}

func (l *folderLease) Rest() Rest            { return l.rest }
func (l *folderLease) Lost() <-chan struct{} { return nil }

func (l *folderLease) Release(rest Rest) error {
	since := int64(1)
	if !rest.Since.IsZero() {
		since = rest.Since.UnixNano()
	}
	return errors.Join(l.store(since, rest.Delay), l.file.Close(), l.lock.Close())
}
