package spool

import (
	"context"
	"errors"
	"time"

	"webindex/pkg/disk"
)

// leftoverAge is how long a file must lie unused before it counts as left
// behind: an excerpt is published a moment before its update.
const leftoverAge = 24 * time.Hour

// Sweep implements Spool.
func (f *Folder) Sweep(ctx context.Context) error {
	var err error
	for _, folder := range []string{"", failedFolder, progressFolder} {
		err = errors.Join(err, disk.Sweep(f.disk, f.path(folder)))
	}
	for _, kind := range []Kind{Job, Update, PartialUpdate} {
		companion, _ := kind.companion()
		names, listErr := f.List(ctx, companion)
		err = errors.Join(err, listErr)
		for _, name := range names {
			owner := name.Name(kind)
			if kind == Job {
				owner.Part = 0 // a large frontier has several files
			}
			if _, statErr := f.disk.Stat(f.path(owner.String())); errors.Is(gone(name, statErr), ErrGone) {
				err = errors.Join(err, f.removeIfStale(f.path(name.String())))
			}
		}
	}
	for _, folder := range []string{leaseFolder, progressFolder} {
		files, listErr := f.disk.List(f.path(folder))
		err = errors.Join(err, listErr)
		for _, file := range files {
			err = errors.Join(err, f.removeIfStale(f.path(folder, file)))
		}
	}
	return err
}

func (f *Folder) removeIfStale(path string) error {
	if info, err := f.disk.Stat(path); err != nil || time.Since(info.ModTime()) < leftoverAge {
		return nil
	}
	lock, err := f.disk.TryFlock(path, disk.Exclusive)
	if err != nil {
		return nil // in use, or gone
	}
	return errors.Join(disk.Remove(f.disk, path), lock.Close())
}
