package spool

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/cockroachdb/pebble/v2/vfs"

	"webindex/pkg/disk"
)

// board holds a spool's small records, which are JSON and may be lost without harm.
// A key is a topic, a dot, and letters, digits, dots and dashes.
type board interface {
	pin(ctx context.Context, key string, record []byte) error
	unpin(ctx context.Context, key string) error
	look(ctx context.Context, key string) ([]byte, error) // nil if there is none
	lookAll(ctx context.Context, topic string) ([][]byte, error)
}

// notices is the part of Spool that every implementation builds on its board.
type notices struct{ board }

func post[T any](ctx context.Context, b board, key string, record T) error {
	data, err := json.Marshal(record)
	if err != nil {
		return err
	}
	return b.pin(ctx, key, data)
}

// notice gives the zero value for a record that is absent or torn.
func notice[T any](ctx context.Context, b board, key string) (record T, err error) {
	data, err := b.look(ctx, key)
	if err != nil || json.Unmarshal(data, &record) != nil {
		return *new(T), err
	}
	return record, nil
}

func allNotices[T any](ctx context.Context, b board, topic string) (records []T, err error) {
	all, err := b.lookAll(ctx, topic)
	for _, data := range all {
		var record T
		if json.Unmarshal(data, &record) == nil {
			records = append(records, record)
		}
	}
	return records, err
}

func (f *Folder) pin(_ context.Context, key string, record []byte) error {
	return disk.WriteVolatile(f.disk, f.path(boardFolder, key), record)
}

// Report implements Spool. It writes over the record in place, since replacing a file makes the file system
// write it out, and thousands of crawls report all the time. A reader that meets a torn record passes over it.
func (f *Folder) Report(_ context.Context, p Progress) error {
	record, err := json.Marshal(p)
	if err != nil {
		return err
	}
	file, err := f.disk.OpenReadWrite(f.path(boardFolder, progressKey(p.Site, p.Stage)), vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err == nil {
		_, err = file.WriteAt(append(record, strings.Repeat(" ", max(0, int(info.Size())-len(record)))...), 0)
	}
	return errors.Join(err, file.Close())
}

func (f *Folder) unpin(_ context.Context, key string) error {
	return disk.Remove(f.disk, f.path(boardFolder, key))
}

func (f *Folder) look(_ context.Context, key string) ([]byte, error) {
	data, err := disk.ReadFile(f.disk, f.path(boardFolder, key))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

func (f *Folder) lookAll(ctx context.Context, topic string) (all [][]byte, err error) {
	keys, err := f.disk.List(f.path(boardFolder))
	slices.Sort(keys)
	for _, key := range keys {
		if err == nil && strings.HasPrefix(key, topic+".") {
			var data []byte
			data, err = f.look(ctx, key)
			all = append(all, data)
		}
	}
	return all, err
}
