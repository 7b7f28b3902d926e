package spool

import (
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2/vfs"

	"webindex/pkg/disk"
)

// sharingDisk lets the goroutines that change one folder share its fsyncs, each of which waits for the device.
type sharingDisk struct {
	disk.Disk
	dir string

	begun   atomic.Uint64 // how many fsyncs
	mu      sync.Mutex    // held through each
	durable uint64        // the number of the last that succeeded
}

func (d *sharingDisk) OpenDir(path string) (vfs.File, error) {
	folder, err := d.Disk.OpenDir(path)
	if err != nil || path != d.dir {
		return folder, err
	}
	return sharedFolder{folder, d}, nil
}

type sharedFolder struct {
	vfs.File
	disk *sharingDisk
}

// Sync is content with any fsync that began after the call.
func (f sharedFolder) Sync() error {
	d := f.disk
	before := d.begun.Load()
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.durable > before {
		return nil
	}
	number := d.begun.Add(1)
	if err := f.File.Sync(); err != nil {
		return err
	}
	d.durable = number
	return nil
}
