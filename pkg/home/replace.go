package home

// A restore changes each of etc/, db/ and spool/ from within, since any of them
// may be a mount or a link. The new files gather in its folder .incoming. The
// restore counts once the home has the file restoring, which holds a name like
// replaced-20270102-150405. Then, for each of the three: what it holds moves to
// a folder of that name inside it; .incoming becomes .arrived; and what that
// holds moves up. After a kill, the next program to start finishes these steps.

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"webindex/pkg/disk"
)

const (
	restoringFile  = "restoring"
	incomingFolder = ".incoming"
	arrivedFolder  = ".arrived"
	keptPrefix     = "replaced-"
)

var replacedFolders = []string{"etc", "spool", "db"}

// OfRestore reports whether a name in etc/, db/ or spool/ is that of a restore's folder.
func OfRestore(name string) bool {
	return name == incomingFolder || name == arrivedFolder || strings.HasPrefix(name, keptPrefix)
}

// Enter is Open for a program: it waits for a restore, and keeps any from starting until it is closed.
func Enter(ctx context.Context, dir string) (h *Home, lock io.Closer, err error) {
	if dir, err = Locate(dir); err != nil {
		return nil, nil, err
	}
	if err := disk.MakeFolder(disk.OS, dir); err != nil {
		return nil, nil, cannotSetUp(dir, err)
	}
	if lock, err = disk.Flock(ctx, disk.OS, dir, disk.Shared); err != nil {
		return nil, nil, err
	}
	if err = finishRestore(ctx, dir); err == nil {
		h, err = Open(dir)
	}
	if err != nil {
		return nil, nil, errors.Join(err, lock.Close())
	}
	return h, lock, nil
}

// Replacement is a home being made to take another's place.
type Replacement struct {
	// Dir is a home whose etc/ and db/ start empty.
	Dir string

	home string
	lock io.Closer
}

// Replace starts a replacement of the home at dir, an absolute path, unless a program is using it.
func Replace(dir string) (_ *Replacement, err error) {
	if err := disk.MakeFolder(disk.OS, dir); err != nil {
		return nil, cannotSetUp(dir, err)
	}
	r := &Replacement{Dir: filepath.Join(dir, incomingFolder), home: dir}
	if r.lock, err = disk.OS.TryFlock(dir, disk.Exclusive); errors.Is(err, disk.ErrLocked) {
		return nil, fmt.Errorf("the home %s is in use; stop its programs and servers first, or restore into a new folder with --home DIR", dir)
	} else if err != nil {
		return nil, err
	}
	if err = finishRestore(context.Background(), dir); err == nil {
		err = r.stage()
	}
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

func (r *Replacement) stage() error {
	// A home with db/ counts as furnished, so one that is new gets its files first, in case the restore goes no further.
	if err := (&Home{Dir: r.home}).furnish(); err != nil {
		return cannotSetUp(r.home, err)
	}
	err := errors.Join(r.clear(), disk.MakeFolder(disk.OS, r.Dir))
	for i := 0; i < len(replacedFolders) && err == nil; i++ {
		incoming := filepath.Join(r.home, replacedFolders[i], incomingFolder)
		if err = disk.MakeFolder(disk.OS, incoming); err == nil {
			err = os.Symlink(incoming, filepath.Join(r.Dir, replacedFolders[i]))
		}
	}
	return err
}

func (r *Replacement) clear() error {
	err := os.RemoveAll(r.Dir)
	for _, name := range replacedFolders {
		err = errors.Join(err, os.RemoveAll(filepath.Join(r.home, name, incomingFolder)))
	}
	return err
}

// HadData reports whether anything was ever stored in the databases that would be replaced.
func (r *Replacement) HadData() bool {
	for _, pattern := range []string{"*/*.sst", "*/current"} {
		found, _ := fs.Glob(os.DirFS(filepath.Join(r.home, "db")), pattern)
		if len(found) > 0 {
			return true
		}
	}
	return false
}

// Commit puts the replacement in the home's place, and gives the name of the folders that keep what was there.
func (r *Replacement) Commit() (kept string, err error) {
	h := &Home{Dir: r.home}
	for at := time.Now(); ; at = at.Add(time.Second) {
		kept = keptPrefix + at.Format("20060102-150405")
		if !slices.ContainsFunc(replacedFolders, func(name string) bool { return exists(filepath.Join(r.home, name, kept)) }) {
			break
		}
	}
	if err := errors.Join(os.RemoveAll(h.Cache("")), os.RemoveAll(r.Dir)); err != nil {
		return "", err
	}
	if err := disk.WriteFile(disk.OS, h.Path(restoringFile), []byte(kept)); err != nil {
		return "", err
	}
	return kept, finishRestore(context.Background(), r.home)
}

// Close drops the replacement unless it was committed, and lets programs in.
func (r *Replacement) Close() (err error) {
	if !exists(filepath.Join(r.home, restoringFile)) {
		err = errors.Join(r.clear(), disk.Sweep(disk.OS, r.home))
	}
	return errors.Join(err, r.lock.Close())
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

func finishRestore(ctx context.Context, dir string) error {
	marker := filepath.Join(dir, restoringFile)
	lock, err := disk.Flock(ctx, disk.OS, marker, disk.Exclusive)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer lock.Close()
	kept, err := os.ReadFile(marker)
	if err == nil && !strings.HasPrefix(string(kept), keptPrefix) {
		err = fmt.Errorf("%s was not written by a restore; move it away", marker)
	}
	for i := 0; i < len(replacedFolders) && err == nil; i++ {
		err = swap(filepath.Join(dir, replacedFolders[i]), filepath.Base(string(kept)))
	}
	if err == nil {
		err = os.Remove(marker)
	}
	if err != nil {
		return fmt.Errorf("cannot finish the restore of %s: %w", dir, err)
	}
	return disk.SyncFolder(disk.OS, dir)
}

func swap(folder, kept string) error {
	incoming, arrived := filepath.Join(folder, incomingFolder), filepath.Join(folder, arrivedFolder)
	if exists(incoming) {
		if err := moveAll(folder, filepath.Join(folder, kept)); err != nil {
			return err
		}
		if err := os.Rename(incoming, arrived); err != nil {
			return err
		}
		if err := disk.SyncFolder(disk.OS, folder); err != nil {
			return err
		}
	}
	if !exists(arrived) {
		return nil
	}
	if err := moveAll(arrived, folder); err != nil {
		return err
	}
	return os.Remove(arrived)
}

// moveAll leaves a file system's own lost+found where it is.
func moveAll(from, to string) error {
	names, err := disk.OS.List(from)
	names = slices.DeleteFunc(names, func(name string) bool { return OfRestore(name) || name == "lost+found" })
	if err != nil || len(names) == 0 {
		return err
	}
	err = disk.MakeFolder(disk.OS, to)
	for i := 0; i < len(names) && err == nil; i++ {
		err = os.Rename(filepath.Join(from, names[i]), filepath.Join(to, names[i]))
	}
	if err != nil {
		return err
	}
	return errors.Join(disk.SyncFolder(disk.OS, to), disk.SyncFolder(disk.OS, from))
}
