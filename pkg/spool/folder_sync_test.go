package spool

import (
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// countedFolder makes durable the changes that came before an fsync began; every third fsync fails.
type countedFolder struct {
	vfs.File
	changes, durable, syncs atomic.Int64
}

func (f *countedFolder) Sync() error {
	covered := f.changes.Load()
	runtime.Gosched()
	if f.syncs.Add(1)%3 == 0 {
		return errors.New("the disk failed")
	}
	f.durable.Store(covered)
	return nil
}

func TestSharedSyncCoversEachCallersChange(t *testing.T) {
	counted := new(countedFolder)
	folder := sharedFolder{counted, new(sharingDisk)}
	var callers sync.WaitGroup
	for range 16 {
		callers.Go(func() {
			for range 200 {
				if change := counted.changes.Add(1); folder.Sync() == nil && counted.durable.Load() < change {
					t.Errorf("change %d is not durable after Sync", change)
				}
			}
		})
	}
	callers.Wait()
}
