package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"webindex/pkg/catalog"
	"webindex/pkg/codec"
	"webindex/pkg/disk"
	"webindex/pkg/home"
	"webindex/pkg/hostdb"
	"webindex/pkg/spool"
)

// Check reads a backup to its end, and changes nothing.
func Check(ctx context.Context, path string) (Label, error) {
	return read(ctx, path, func(string, fs.FileMode, io.Reader) error { return nil })
}

func read(ctx context.Context, path string, visit func(name string, mode fs.FileMode, content io.Reader) error) (label Label, err error) {
	file, err := os.Open(path)
	if err != nil {
		return label, err
	}
	defer file.Close()
	archive, err := newArchiveReader(stoppable{ctx, file})
	if err == nil {
		label, err = archive.Label, archive.each(visit)
	}
	if errors.Is(err, codec.ErrCorrupt) || errors.Is(err, codec.ErrNewer) || errors.Is(err, ErrNoBackup) {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return label, err
}

// Restore puts a backup in the place of the home at dir, which no program may
// be using. Only with force does it replace databases; it gives the name of the
// folders in etc/, db/ and spool/ that keep what was there.
func Restore(ctx context.Context, dir, path string, force bool) (label Label, kept string, err error) {
	// Only what the checksum has vouched for is unpacked.
	if _, err := Check(ctx, path); err != nil {
		return label, "", err
	}
	replacement, err := home.Replace(dir)
	if err != nil {
		return label, "", err
	}
	defer replacement.Close()
	if !force && replacement.HadData() {
		return label, "", fmt.Errorf("%s holds databases already; replace them with --force, or restore into a new folder with --home DIR", dir)
	}
	label, err = read(ctx, path, func(name string, mode fs.FileMode, content io.Reader) error {
		return unpack(filepath.Join(replacement.Dir, name), mode, content)
	})
	if err == nil {
		err = resume(ctx, replacement.Dir, dir)
	}
	if err != nil {
		return label, "", err
	}
	kept, err = replacement.Commit()
	return label, kept, err
}

func unpack(path string, mode fs.FileMode, content io.Reader) error {
	if err := disk.MakeFolder(disk.OS, filepath.Dir(path)); err != nil {
		return err
	}
	draft, err := disk.Create(disk.Private, path)
	if err != nil {
		return err
	}
	defer draft.Discard()
	if _, err := io.Copy(draft, content); err != nil {
		return err
	}
	if err := draft.Publish(); err != nil {
		return err
	}
	return os.Chmod(path, mode)
}

// resume opens the unpacked home, so that one which this release cannot use replaces nothing, and readies it.
func resume(ctx context.Context, staged, dir string) error {
	h, err := home.Open(staged)
	if err != nil {
		return err
	}
	if snapshot, err := catalog.Open(h); err == nil {
		_ = snapshot.Close()
	} else if !errors.Is(err, catalog.ErrEmpty) {
		return err
	}
	if err := hostdb.Freeze(ctx, h, func(...string) error { return nil }); err != nil {
		return err
	}
	stamps, err := leftOnBroker(ctx, h, &home.Home{Dir: dir})
	if err != nil {
		return err
	}
	return hostdb.With(ctx, h, func(db *hostdb.Hosts) error { return db.Resume(stamps) })
}

// leftOnBroker gives the stamps of the files that outlast a restore; a spool in a folder is put aside with the databases.
func leftOnBroker(ctx context.Context, staged, actual *home.Home) (stamps []spool.Stamp, err error) {
	settings := &staged.Settings.Spool
	if settings.URL == "" {
		return nil, nil
	}
	for _, name := range []*string{&settings.Credentials, &settings.CA, &settings.Certificate, &settings.Key} {
		if _, err := os.Stat(staged.Path(*name)); err != nil { // it lies outside etc/
			*name = actual.Path(*name)
		}
	}
	files, err := spool.Open(ctx, staged)
	if err != nil {
		return nil, err
	}
	defer files.Close()
	// In the order in which workers turn one kind into the next, so that none slips by.
	for _, kind := range []spool.Kind{spool.Job, spool.Dump, spool.PartialUpdate, spool.Update} {
		names, err := files.List(ctx, kind)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			stamps = append(stamps, name.Stamp)
		}
	}
	return stamps, nil
}
