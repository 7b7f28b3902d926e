package spool

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/nats-io/nats.go/jetstream"
)

func (b *Broker) pin(ctx context.Context, key string, record []byte) error {
	return briefly(ctx, func(ctx context.Context) error {
		_, err := b.records.Put(ctx, key, record)
		return err
	})
}

// keep is post for a record that must not be lost.
func keep[T any](ctx context.Context, b *Broker, key string, record T) error {
	return b.retry(ctx, func(ctx context.Context) error { return post(ctx, b, key, record) })
}

func (b *Broker) unpin(ctx context.Context, key string) error {
	return briefly(ctx, func(ctx context.Context) error { return b.records.Delete(ctx, key) })
}

func (b *Broker) look(ctx context.Context, key string) (record []byte, err error) {
	err = b.retry(ctx, func(ctx context.Context) error {
		entry, err := b.records.Get(ctx, key)
		if err == nil {
			record = entry.Value()
		} else if errors.Is(err, jetstream.ErrKeyNotFound) {
			err = nil
		}
		return err
	})
	return record, err
}

func (b *Broker) lookAll(ctx context.Context, topic string) (all [][]byte, err error) {
	var entries []jetstream.KeyValueEntry
	err = b.retry(ctx, func(ctx context.Context) error {
		watcher, err := b.records.Watch(ctx, topic+".>", jetstream.IgnoreDeletes())
		if err != nil {
			return err
		}
		defer func() { _ = watcher.Stop() }()
		entries = nil
		for entry := range watcher.Updates() {
			if entry == nil { // marks the end of what was there
				return nil
			}
			entries = append(entries, entry)
		}
		return errPassing
	})
	slices.SortFunc(entries, func(a, b jetstream.KeyValueEntry) int { return strings.Compare(a.Key(), b.Key()) })
	for _, entry := range entries {
		all = append(all, entry.Value())
	}
	return all, err
}
