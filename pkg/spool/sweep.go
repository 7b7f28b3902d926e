package spool

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"webindex/pkg/disk"
)

// leftoverAge is how long a file must lie unused before it counts as left
// behind: an excerpt is published a moment before its update.
const leftoverAge = 24 * time.Hour

// mostExamined bounds a sweep of the leases and the board, which have files for every site; later sweeps find the rest.
const mostExamined = 1000

// Sweep implements Spool.
func (f *Folder) Sweep(ctx context.Context) error {
	var err error
	for _, folder := range []string{"", failedFolder, boardFolder} {
		err = errors.Join(err, disk.Sweep(f.disk, f.path(folder)))
	}
	err = errors.Join(err, strandedCompanions(ctx, f, func(name Name) error { return f.removeIfStale(f.path(name.String())) }))
	for _, folder := range []string{leaseFolder, boardFolder} {
		files, listErr := f.disk.List(f.path(folder))
		err = errors.Join(err, listErr)
		rand.Shuffle(len(files), func(i, j int) { files[i], files[j] = files[j], files[i] })
		for _, file := range files[:min(len(files), mostExamined)] {
			err = errors.Join(err, f.removeIfStale(f.path(folder, file)))
		}
	}
	return err
}

// strandedCompanions visits the companions whose own file is not in the spool.
func strandedCompanions(ctx context.Context, s Spool, visit func(Name) error) error {
	for kind, companion := range companions {
		names, err := s.List(ctx, companion)
		if err != nil {
			return err
		} else if len(names) == 0 {
			continue
		}
		owners, err := s.List(ctx, kind)
		for _, name := range names {
			owner := name.Name(kind)
			if kind == Job {
				owner.Part = 0 // a large frontier has several files
			}
			if _, present := slices.BinarySearchFunc(owners, owner, Name.compare); err == nil && !present {
				err = visit(name)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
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
