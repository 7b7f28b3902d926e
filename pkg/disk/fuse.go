package disk

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// fuse stands between pebble and the disk. Pebble answers a failed write by a
// panic, often in a goroutine of its own, or by trying again for ever. So it is
// never told: the first failure blows the fuse, and from then on every change is
// dropped and reported as done. That leaves the disk as a kill at that instant would.
type fuse struct {
	vfs.FS
	state context.Context
	blow  context.CancelCauseFunc
	wrote atomic.Bool
}

func newFuse(d Disk) *fuse {
	state, blow := context.WithCancelCause(context.Background())
	return &fuse{FS: d, state: state, blow: blow}
}

// fault is what blew the fuse, or nil.
func (f *fuse) fault() error { return context.Cause(f.state) }

// change always gives nil.
func (f *fuse) change(do func() error) error {
	if f.state.Err() == nil {
		if err := do(); err != nil {
			f.blow(err)
		}
	}
	return nil
}

func (f *fuse) open(open func() (vfs.File, error)) (vfs.File, error) {
	var file vfs.File
	_ = f.change(func() (err error) {
		file, err = open()
		return err
	})
	if file == nil {
		file = vfs.NewMemFile(nil)
	}
	return &fusedFile{file, f}, nil
}

func (f *fuse) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	f.wrote.Store(true)
	if strings.HasPrefix(filepath.Base(name), "marker.manifest.") {
		// Pebble does not make a new manifest's name durable before the marker that points to it.
		_ = f.change(func() error { return SyncFolder(f.FS, filepath.Dir(name)) })
	}
	return f.open(func() (vfs.File, error) { return f.FS.Create(name, category) })
}

func (f *fuse) ReuseForWrite(from, to string, category vfs.DiskWriteCategory) (vfs.File, error) {
	return f.open(func() (vfs.File, error) { return f.FS.ReuseForWrite(from, to, category) })
}

func (f *fuse) OpenDir(name string) (vfs.File, error) {
	return f.open(func() (vfs.File, error) { return f.FS.OpenDir(name) })
}

// List fails like a write once pebble has written: it may be compacting by then, and an Open that fails leaves that to panic.
func (f *fuse) List(dir string) ([]string, error) {
	names, err := f.FS.List(dir)
	if err != nil && f.wrote.Load() {
		f.blow(err)
		return nil, nil
	}
	return names, err
}

func (f *fuse) Link(from, to string) error {
	return f.change(func() error { return vfs.LinkOrCopy(f.FS, from, to) })
}

func (f *fuse) Rename(from, to string) error {
	return f.change(func() error { return f.FS.Rename(from, to) })
}

func (f *fuse) MkdirAll(name string, perm os.FileMode) error {
	return f.change(func() error { return f.FS.MkdirAll(name, perm) })
}

func (f *fuse) Remove(name string) error {
	return f.change(func() error { return Remove(f.FS, name) })
}

func (f *fuse) RemoveAll(name string) error {
	return f.change(func() error { return f.FS.RemoveAll(name) })
}

// Lock does nothing, since a Store's user holds a flock. So a reader writes nothing, and many can share a checkpoint.
func (*fuse) Lock(string) (io.Closer, error) { return io.NopCloser(nil), nil }

type fusedFile struct {
	vfs.File
	fuse *fuse
}

func (f *fusedFile) Write(p []byte) (int, error) {
	return len(p), f.fuse.change(func() error {
		_, err := f.File.Write(p)
		return err
	})
}

func (f *fusedFile) Sync() error     { return f.fuse.change(f.File.Sync) }
func (f *fusedFile) SyncData() error { return f.fuse.change(f.File.SyncData) }

func (f *fusedFile) SyncTo(length int64) (whole bool, err error) {
	err = f.fuse.change(func() (err error) {
		whole, err = f.File.SyncTo(length)
		return err
	})
	return whole, err
}

func (f *fusedFile) Close() error {
	err := f.File.Close()
	return f.fuse.change(func() error { return err })
}
