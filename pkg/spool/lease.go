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

// Server is what politeness is owed to: an IP address or, behind a proxy that resolves names, a host name.
type Server string

// ServerAt is the server with this address.
func ServerAt(addr netip.Addr) Server { return Server(addr.Unmap().String()) }

// Rest is the quiet that a server is owed.
type Rest struct {
	Since time.Time     // the end of its last response; zero if there was none
	Delay time.Duration // that the last request's site asks for
	Pause time.Duration // that the server itself asked for, as by Retry-After; also counted from Since
}

// left is what a new holder with this delay owes the server from the start.
func (r Rest) left(own time.Duration) (delay, pause time.Duration) {
	return max(own, time.Until(r.Since.Add(r.Delay))), max(0, time.Until(r.Since.Add(r.Pause)))
}

// Lease is the sole use of a server, among all processes that share the spool. It is not safe for concurrent use.
type Lease interface {
	// Rest is what the last holder left. If that holder died, its last response counts as ending now.
	Rest() Rest
	// Owe replaces the delay and pause that the next holder must keep if this one dies.
	Owe(delay, pause time.Duration) error
	// Wanted reports whether another process has asked for the server since this lease began.
	Wanted() bool
	// Lost is closed if the lease may have passed to another; the holder must stop fetching.
	Lost() <-chan struct{}
	// Release hands the server on. Close the connections first.
	Release(Rest) error
}

// A lease file holds three big-endian numbers of nanoseconds: Since (0 while
// the lease is held, 1 for none), Delay and Pause. Then comes a byte that a
// process sets when it finds the lease taken. The file is never synced, and
// one that makes no sense counts as empty.
const (
	restSize    = 24
	longestRest = 48 * time.Hour
)

type folderLease struct {
	file vfs.File
	lock io.Closer
	rest Rest
}

// Lease implements Spool.
func (f *Folder) Lease(_ context.Context, server Server, delay time.Duration) (Lease, error) {
	path := f.path(leaseFolder, fmt.Sprintf("%.240s.lease", server))
	file, err := f.disk.OpenReadWrite(path, vfs.WriteCategoryUnspecified)
	if err != nil {
		return nil, err
	}
	lock, err := f.disk.TryFlock(path, disk.Exclusive)
	if err != nil {
		if errors.Is(err, disk.ErrLocked) || errors.Is(err, fs.ErrNotExist) {
			_, _ = file.WriteAt([]byte{1}, restSize) // without the mark, the caller only waits longer
			err = fmt.Errorf("%s: %w", server, ErrBusy)
		}
		_ = file.Close()
		return nil, err
	}
	lease := &folderLease{file: file, lock: lock, rest: readRest(file)}
	delay, pause := lease.rest.left(delay)
	if _, err := file.WriteAt(append(encodeRest(0, delay, pause), 0), 0); err != nil {
		return nil, errors.Join(err, file.Close(), lock.Close())
	}
	return lease, nil
}

func readRest(file vfs.File) Rest {
	var stored [restSize]byte
	n, _ := file.ReadAt(stored[:], 0)
	since, delay, pause := binary.BigEndian.Uint64(stored[:]), binary.BigEndian.Uint64(stored[8:]), binary.BigEndian.Uint64(stored[16:])
	if n < restSize || since == 1 || max(delay, pause) > uint64(longestRest) {
		return Rest{}
	}
	rest := Rest{time.Unix(0, int64(since)), time.Duration(delay), time.Duration(pause)}
	// A time ahead of ours means that the clock was set back. Counting from now keeps later steps of the clock out.
	now := time.Now()
	if since == 0 || rest.Since.After(now) {
		rest.Since = now
	}
	rest.Since = now.Add(rest.Since.Sub(now))
	return rest
}

func encodeRest(since int64, delay, pause time.Duration) (b []byte) {
	for _, n := range [...]int64{since, int64(min(delay, longestRest)), int64(min(pause, longestRest))} {
		b = binary.BigEndian.AppendUint64(b, uint64(n))
	}
	return b
}

func (l *folderLease) Rest() Rest            { return l.rest }
func (l *folderLease) Lost() <-chan struct{} { return nil }

func (l *folderLease) Owe(delay, pause time.Duration) error {
	_, err := l.file.WriteAt(encodeRest(0, delay, pause), 0)
	return err
}

func (l *folderLease) Wanted() bool {
	var mark [1]byte
	_, _ = l.file.ReadAt(mark[:], restSize)
	return mark[0] != 0
}

func (l *folderLease) Release(rest Rest) error {
	since := int64(1)
	if !rest.Since.IsZero() {
		since = time.Now().Add(-time.Since(rest.Since)).UnixNano()
	}
	_, err := l.file.WriteAt(encodeRest(since, rest.Delay, rest.Pause), 0)
	return errors.Join(err, l.file.Close(), l.lock.Close())
}
