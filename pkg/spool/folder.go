package spool

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"webindex/pkg/disk"
	"webindex/pkg/site"
)

// Folder is the spool as files in one folder, claimed by flock.
type Folder struct {
	notices
	postponed sync.Map // until when, by Name; other processes may try sooner
	disk      disk.Disk
	dir       string
}

const (
	failedFolder = "failed"
	leaseFolder  = "leases"
	boardFolder  = "board"
	reasonSuffix = ".reason"
)

// OpenFolder uses dir as a spool.
func OpenFolder(d disk.Disk, dir string) (*Folder, error) {
	dir = filepath.Clean(dir)
	f := &Folder{disk: &sharingDisk{Disk: d, dir: dir}, dir: dir}
	f.notices = notices{f}
	for _, sub := range []string{failedFolder, leaseFolder, boardFolder} {
		if err := disk.MakeFolder(d, f.path(sub)); err != nil {
			return nil, fmt.Errorf("cannot set up the spool: %w", err)
		}
	}
	return f, nil
}

func (f *Folder) path(names ...string) string { return filepath.Join(f.dir, filepath.Join(names...)) }

// ParseName reads what Name.String wrote, and nothing else.
func ParseName(text string) (Name, bool) {
	stem, kind, _ := strings.Cut(text, ".")
	var numbers [3]uint32
	for i, field := range strings.SplitN(stem, "-", len(numbers)) {
		n, _ := strconv.ParseUint(field, 10, 32)
		numbers[i] = uint32(n)
	}
	name := Stamp{site.ID(numbers[0]), numbers[1], numbers[2]}.Name(Kind(kind))
	return name, name.String() == text
}

func isWARC(file string) bool {
	return file[0] != '.' && (strings.HasSuffix(file, ".warc") || strings.HasSuffix(file, ".warc.gz") || strings.HasSuffix(file, ".warc.zst"))
}

func gone(name Name, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: %w", name, ErrGone)
	}
	return err
}

// Create implements Spool.
func (f *Folder) Create(_ context.Context, name Name) (Draft, error) {
	draft, err := disk.Create(f.disk, f.path(name.String()))
	if err != nil {
		return nil, err
	}
	return draft, nil
}

// List implements Spool.
func (f *Folder) List(_ context.Context, kind Kind) ([]Name, error) {
	files, err := f.disk.List(f.dir)
	var names []Name
	for _, file := range files {
		if !strings.Contains(file, string(kind)) {
			continue
		}
		if name, ok := ParseName(file); ok && name.Kind == kind {
			names = append(names, name)
		} else if kind == Dump && isWARC(file) {
			names = append(names, Name{Kind: Dump, Stray: file})
		}
	}
	slices.SortFunc(names, Name.compare)
	return names, err
}

// Open implements Spool.
func (f *Folder) Open(_ context.Context, name Name) (io.ReadCloser, error) {
	file, err := f.disk.Open(f.path(name.String()))
	if err != nil {
		return nil, gone(name, err)
	}
	return file, nil
}

// Claim implements Spool.
func (f *Folder) Claim(_ context.Context, name Name) (Claim, error) {
	lock, err := f.disk.TryFlock(f.path(name.String()), disk.Exclusive)
	if errors.Is(err, disk.ErrLocked) {
		return nil, fmt.Errorf("%s: %w", name, ErrBusy)
	} else if err != nil {
		return nil, gone(name, err)
	}
	return &folderClaim{f, name, lock}, nil
}

// Next implements Spool.
func (f *Folder) Next(ctx context.Context, kind Kind) (Name, Claim, error) {
	names, err := f.List(ctx, kind)
	if err != nil {
		return Name{}, nil, err
	}
	for _, name := range names {
		if until, ok := f.postponed.Load(name); ok && time.Now().Before(until.(time.Time)) {
			continue
		}
		f.postponed.Delete(name)
		if claim, err := f.Claim(ctx, name); !errors.Is(err, ErrBusy) && !errors.Is(err, ErrGone) {
			return name, claim, err
		}
	}
	sleep(ctx, 100*time.Millisecond)
	return Name{}, nil, ErrGone
}

// Room implements Spool. A folder always has room, since cron may run parse only after retrieve has ended.
func (*Folder) Room(context.Context) error { return nil }

type folderClaim struct {
	*Folder
	name Name
	lock io.Closer
}

// each acts on the file before its companion: a companion alone is harmless, and Sweep clears it.
func (c *folderClaim) each(act func(file string) error) error {
	defer c.Release()
	if err := act(c.name.String()); err != nil {
		return err
	}
	kind, ok := companions[c.name.Kind]
	if !ok {
		return nil
	}
	if _, err := c.disk.Stat(c.path(c.name.Name(kind).String())); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err := disk.SyncFolder(c.disk, c.dir); err != nil {
		return err
	}
	return act(c.name.Name(kind).String())
}

func (c *folderClaim) Done() error {
	return c.each(func(file string) error { return disk.Remove(c.disk, c.path(file)) })
}

func (c *folderClaim) Fail(reason error) error {
	if err := disk.WriteFile(c.disk, c.path(failedFolder, c.name.String()+reasonSuffix), []byte(reason.Error()+"\n")); err != nil {
		return err
	}
	return c.each(func(file string) error { return c.disk.Rename(c.path(file), c.path(failedFolder, file)) })
}

func (c *folderClaim) Lost() <-chan struct{} { return nil }

func (c *folderClaim) Postpone(d time.Duration) {
	c.postponed.Store(c.name, time.Now().Add(d))
	c.Release()
}

func (c *folderClaim) Release() {
	if c.lock != nil {
		_ = c.lock.Close()
		c.lock = nil
	}
}

// Failures implements Spool. A failure lasts until the operator deletes its file.
func (f *Folder) Failures(context.Context) ([]Failure, error) {
	files, err := f.disk.List(f.path(failedFolder))
	slices.Sort(files)
	var failures []Failure
	for _, reasonFile := range files {
		file, isReason := strings.CutSuffix(reasonFile, reasonSuffix)
		if _, present := slices.BinarySearch(files, file); !isReason || !present {
			continue
		}
		reason, readErr := disk.ReadFile(f.disk, f.path(failedFolder, reasonFile))
		info, statErr := f.disk.Stat(f.path(failedFolder, reasonFile))
		if readErr == nil && statErr == nil {
			failures = append(failures, Failure{file, strings.TrimSpace(string(reason)), info.ModTime()})
		}
	}
	return failures, err
}

// Close implements Spool.
func (*Folder) Close() error { return nil }
