package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"webindex/pkg/catalog"
	"webindex/pkg/disk"
	"webindex/pkg/home"
	"webindex/pkg/hostdb"
	"webindex/pkg/querycount"
)

// Write backs a home up to the file at path, which only its owner can read. An
// earlier backup there stays until the new one is whole; any other file is refused.
func Write(ctx context.Context, h *home.Home, path string) (Label, error) {
	if err := checkFolder(h, path); err != nil {
		return Label{}, err
	}
	if err := checkTarget(path); err != nil {
		return Label{}, err
	}
	if err := disk.SweepFile(disk.OS, path); err != nil {
		return Label{}, err
	}
	draft, err := disk.Create(disk.Private, path)
	if err != nil {
		return Label{}, err
	}
	defer draft.Discard()
	c := &capture{home: h}
	defer c.close()
	if err := hostdb.Freeze(ctx, h, c.freeze); err != nil {
		return Label{}, err
	}
	label, err := c.write(ctx, draft)
	if err != nil {
		return label, err
	}
	return label, draft.Publish()
}

// checkFolder keeps a backup out of the folders that the next one would copy, and that a restore replaces.
func checkFolder(h *home.Home, path string) error {
	whole, err := filepath.Abs(path)
	for _, folder := range []string{h.Etc(""), h.DB(""), h.Spool()} {
		if rest, relErr := filepath.Rel(folder, whole); err == nil && relErr == nil && filepath.IsLocal(rest) {
			return fmt.Errorf("%s lies within %s, which a restore replaces; name a file elsewhere", path, folder)
		}
	}
	return err
}

func checkTarget(path string) error {
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		if _, err := os.Stat(filepath.Dir(path)); errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("there is no folder %s; make it, or name another file", filepath.Dir(path))
		}
		return nil
	} else if err != nil {
		return err
	} else if !info.Mode().IsRegular() {
		return fmt.Errorf("%s is a folder, link or device; name a file, like webindex.tar.gz", path)
	} else if info.Size() == 0 {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err = newArchiveReader(file); errors.Is(err, ErrNoBackup) {
		return fmt.Errorf("%s exists and is no backup; delete it, or name another file", path)
	}
	return err
}

// capture is the databases at one instant. Open files keep the small ones, whose
// files are never changed but by appending, and a snapshot keeps the catalog.
type capture struct {
	home     *home.Home
	held     []heldFile
	snapshot *catalog.Snapshot // nil if the catalog is empty
}

type heldFile struct {
	*os.File
	info fs.FileInfo
}

// hold gives a nil file for one that is gone or not a plain file.
func hold(path string) (heldFile, error) {
	if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
		return heldFile{}, nil
	}
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return heldFile{}, nil
	} else if err != nil {
		return heldFile{}, err
	}
	info, err := file.Stat()
	if err != nil {
		return heldFile{}, errors.Join(err, file.Close())
	}
	return heldFile{file, info}, nil
}

func (c *capture) freeze(folders ...string) (err error) {
	for _, folder := range folders {
		if err := eachFile(folder, func(path string) error {
			file, err := hold(path)
			if file.File != nil {
				c.held = append(c.held, file)
			}
			return err
		}); err != nil {
			return err
		}
	}
	if c.snapshot, err = catalog.Open(c.home); errors.Is(err, catalog.ErrEmpty) {
		return nil
	}
	return err
}

func (c *capture) close() {
	for _, file := range c.held {
		_ = file.Close()
	}
	if c.snapshot != nil {
		_ = c.snapshot.Close()
	}
}

// maxDepth stops links that lead round in a circle.
const maxDepth = 16

// eachFile visits what is below a folder, through links, but for drafts and what a restore keeps there.
func eachFile(folder string, visit func(path string) error) error {
	var walk func(string, int) error
	walk = func(folder string, depth int) error {
		entries, err := os.ReadDir(folder)
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if depth > maxDepth {
			return fmt.Errorf("%s lies over %d folders deep; remove the link that leads there", folder, maxDepth)
		}
		for i := 0; i < len(entries) && err == nil; i++ {
			name := entries[i].Name()
			if disk.IsDraft(name) || home.OfRestore(name) {
				continue
			}
			path := filepath.Join(folder, name)
			if info, statErr := os.Stat(path); statErr == nil && info.IsDir() {
				err = walk(path, depth+1)
			} else {
				err = visit(path)
			}
		}
		return err
	}
	return walk(folder, 0)
}

func (c *capture) write(ctx context.Context, w io.Writer) (label Label, err error) {
	label = Label{Version: formatVersion, Made: time.Now().UTC().Truncate(time.Second)}
	folders := []string{c.home.Etc(""), querycount.Folder(c.home)}
	var stored catalog.Stored
	if c.snapshot != nil {
		if stored, err = c.snapshot.Stored(ctx); err != nil {
			return label, err
		}
		folders = append(folders, stored.Folder)
		for _, s := range c.snapshot.Sites() {
			label.Sites, label.Pages = label.Sites+1, label.Pages+s.Pages
		}
	}
	archive, err := newArchiveWriter(ctx, w, label)
	add := func(file heldFile) error {
		return archive.add(c.name(file.Name()), file.info.Mode(), file.info.Size(), file)
	}
	for i := 0; i < len(c.held) && err == nil; i++ {
		err = add(c.held[i])
	}
	for i := 0; i < len(folders) && err == nil; i++ {
		err = eachFile(folders[i], func(path string) error {
			file, err := hold(path)
			if file.File == nil {
				return err
			}
			defer file.Close()
			return add(file)
		})
	}
	if err == nil && c.snapshot != nil {
		err = archive.addBytes(c.name(stored.PointerPath), stored.Pointer)
	}
	if err != nil {
		return label, err
	}
	return label, archive.close()
}

// name gives a path's name in the archive.
func (c *capture) name(path string) string {
	name, _ := filepath.Rel(c.home.Dir, path) // both are absolute
	return name
}
