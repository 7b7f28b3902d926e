package catalog

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"

	"webindex/pkg/codec"
	"webindex/pkg/disk"
	"webindex/pkg/index"
)

// store is the open live database.
type store struct {
	db        *disk.Store
	options   *pebble.Options
	head      head
	published uint64      // the generation that readers see, or 0
	small     atomic.Bool // read by pebble's goroutines
	mended    error       // damage that opening it put right
}

// openLive opens the live store. One that is absent, torn, damaged or behind
// the current checkpoint is replaced by that checkpoint: inputs stay in the
// spool until they are published, so nothing is lost.
func (f folder) openLive(d disk.Disk) (*store, error) {
	published, pointerErr := f.published(d)
	if pointerErr != nil && !errors.Is(pointerErr, codec.ErrCorrupt) {
		return nil, pointerErr
	}
	var damage error
	if _, err := d.Stat(f.live()); !errors.Is(err, fs.ErrNotExist) || published == 0 && pointerErr == nil {
		s, err := f.openStore(d, published)
		switch {
		case errors.Is(err, codec.ErrCorrupt) && published > 0:
			damage = err
		case err != nil:
			return nil, err
		case s.head.torn:
			err = s.db.Close()
		case s.head.generation < published:
			damage, err = fmt.Errorf("%s is %w: it is behind its last checkpoint", f.live(), codec.ErrCorrupt), s.db.Close()
		default:
			s.mended = pointerErr
			return s, nil
		}
		if err != nil && damage == nil {
			return nil, err
		}
	}
	if pointerErr != nil {
		return nil, fmt.Errorf("%w; bring back a backup with: arcontrol restore --force FILE", pointerErr)
	}
	if err := f.restore(d, published); err != nil {
		return nil, err
	}
	s, err := f.openStore(d, published)
	if err != nil {
		return nil, err
	}
	if err := s.head.is(published, f.checkpoint(published)); err != nil {
		return nil, errors.Join(err, s.db.Close())
	}
	s.mended = damage
	return s, nil
}

func (f folder) openStore(d disk.Disk, published uint64) (_ *store, err error) {
	s := &store{options: index.PebbleOptions(d), published: published}
	// Every commit overlaps the whole of the level below, so that is kept small, and merged into seldom.
	s.options.L0CompactionThreshold, s.options.LBaseMaxBytes = 16, 16<<20
	s.options.Levels[0].BlockSize, s.options.Levels[0].IndexBlockSize, s.options.Levels[0].Compression = 16<<10, 4<<10, s.compression
	if err := disk.MakeFolder(d, f.live()); err != nil {
		return nil, err
	}
	if s.db, err = disk.OpenStore(d, f.live(), s.options); err != nil {
		return nil, err
	}
	if s.head, err = readHead(s.db); err != nil {
		return nil, errors.Join(err, s.db.Close())
	}
	s.noteSize()
	return s, nil
}

// smallCatalog is about how many pages' records stay in pebble's cache once they are inflated.
const smallCatalog = 30_000

func (s *store) noteSize() { s.small.Store(s.head.lastPage <= smallCatalog) }

// compression is tight for a small catalog, and quick for one whose blocks are inflated again and again.
func (s *store) compression() *sstable.CompressionProfile {
	if !s.small.Load() {
		return sstable.FastestCompression
	}
	tight := *sstable.BalancedCompression
	tight.AdaptiveReductionCutoffPercent = 0
	return &tight
}

// Mended tells of damage that OpenWriter found and put right, or gives nil.
func (w *Writer) Mended() error { return w.mended }

// restore makes the live store a copy of a checkpoint, or empty for generation 0.
func (f folder) restore(d disk.Disk, generation uint64) error {
	fresh, old := f.live()+".new", f.live()+".old"
	if err := errors.Join(d.RemoveAll(fresh), d.RemoveAll(old), disk.MakeFolder(d, fresh)); err != nil {
		return err
	}
	if generation > 0 {
		if err := copyStore(d, f.checkpoint(generation), fresh); err != nil {
			return err
		}
	}
	if err := d.Rename(f.live(), old); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := d.Rename(fresh, f.live()); err != nil {
		return err
	}
	return errors.Join(disk.SyncFolder(d, string(f)), d.RemoveAll(old))
}

func copyStore(d disk.Disk, from, to string) error {
	names, err := d.List(from)
	for i := 0; i < len(names) && err == nil; i++ {
		duplicate := vfs.Copy
		if strings.HasSuffix(names[i], ".sst") { // a table never changes
			duplicate = vfs.LinkOrCopy
		}
		err = duplicate(d, filepath.Join(from, names[i]), filepath.Join(to, names[i]))
	}
	if err != nil {
		return err
	}
	return disk.SyncFolder(d, to)
}

// publish makes a checkpoint of the store, points readers to it, and prunes those that nobody holds.
func (f folder) publish(d disk.Disk, s *store) error {
	path := f.checkpoint(s.head.generation)
	if err := d.RemoveAll(path); err != nil { // a killed writer may have begun it
		return err
	}
	if err := s.db.Checkpoint(path); err != nil {
		return err
	}
	if err := disk.WriteFile(d, f.current(), pointerTo(s.head.generation)); err != nil {
		return err
	}
	s.published = s.head.generation
	return f.prune(d, s.published)
}

func (f folder) prune(d disk.Disk, current uint64) error {
	names, err := d.List(f.checkpoints())
	for _, name := range names {
		path := filepath.Join(f.checkpoints(), name)
		if name == generationName(current) {
			continue
		}
		if lock, lockErr := d.TryFlock(path, disk.Exclusive); lockErr == nil {
			err = errors.Join(err, d.RemoveAll(path), lock.Close())
		}
	}
	return errors.Join(err, disk.Sweep(d, string(f)))
}

// Prune deletes the old checkpoints that readers have let go of since the last Publish, and other leftovers.
func (w *Writer) Prune() error {
	return errors.Join(w.dir.prune(w.disk, w.published), w.disk.RemoveAll(w.dir.live()+".old"))
}
