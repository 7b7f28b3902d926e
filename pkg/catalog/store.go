package catalog

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"webindex/pkg/codec"
	"webindex/pkg/disk"
	"webindex/pkg/index"
)

// store is the open live database.
type store struct {
	db        *pebble.DB
	options   *pebble.Options
	head      head
	published uint64     // the generation that readers see, or 0
	faults    chan error // of pebble's background work, which it would retry for ever
}

// openLive opens the live store. One that is torn, damaged or behind the
// current checkpoint is replaced by that checkpoint: inputs stay in the spool
// until they are published, so nothing is lost.
func (f folder) openLive(d disk.Disk) (*store, error) {
	published, pointerErr := f.published(d)
	if pointerErr != nil && !errors.Is(pointerErr, codec.ErrCorrupt) {
		return nil, pointerErr
	}
	s, err := f.openStore(d, published)
	if err == nil && !s.head.torn && s.head.generation >= published {
		return s, nil
	} else if err == nil {
		err = s.db.Close()
	} else if errors.Is(classify(err), codec.ErrCorrupt) && published > 0 {
		err = nil
	}
	if err = errors.Join(err, pointerErr); err == nil {
		err = f.restore(d, published)
	}
	if err != nil {
		return nil, err
	}
	return f.openStore(d, published)
}

func (f folder) openStore(d disk.Disk, published uint64) (_ *store, err error) {
	s := &store{options: index.PebbleOptions(d), published: published, faults: make(chan error, 1)}
	// A commit goes straight to a table, which a checkpoint needs anyway.
	s.options.DisableWAL, s.options.L0CompactionThreshold = true, 8
	s.options.AddEventListener(pebble.EventListener{BackgroundError: func(err error) {
		select {
		case s.faults <- err:
		default:
		}
	}})
	if err := disk.MakeFolder(d, f.live()); err != nil {
		return nil, err
	}
	if s.db, err = pebble.Open(f.live(), s.options); err != nil {
		return nil, err
	}
	if s.head, err = readHead(s.db); err != nil {
		return nil, errors.Join(err, s.db.Close())
	}
	return s, nil
}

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
	if err := d.Rename(f.live(), old); err != nil {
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

// commit applies a batch durably.
func (s *store) commit(ctx context.Context, batch *pebble.Batch) error {
	if err := batch.Commit(pebble.NoSync); err != nil {
		return err
	}
	flushed, err := s.db.AsyncFlush()
	if err != nil {
		return err
	}
	select {
	case <-flushed:
		return nil
	case err := <-s.faults:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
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
	if err := disk.WriteFile(d, f.current(), []byte(generationName(s.head.generation)+"\n")); err != nil {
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
