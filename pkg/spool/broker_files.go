package spool

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// scratch is a nameless local file. Files pass through one in both directions,
// so that a transfer can be repeated and no reader or writer meets a network fault.
func scratch() (*os.File, error) {
	file, err := os.CreateTemp("", "webindex-")
	if err != nil {
		return nil, err
	}
	return file, os.Remove(file.Name())
}

type brokerDraft struct {
	*bufio.Writer
	broker *Broker
	ctx    context.Context
	name   Name
	file   *os.File
}

// Create implements Spool.
func (b *Broker) Create(ctx context.Context, name Name) (Draft, error) {
	file, err := scratch()
	if err != nil {
		return nil, err
	}
	return &brokerDraft{bufio.NewWriterSize(file, 32<<10), b, context.WithoutCancel(ctx), name, file}, nil
}

func (d *brokerDraft) Discard() { _ = d.file.Close() }

// Publish stores the object, then the message that names it.
func (d *brokerDraft) Publish() error {
	defer d.Discard()
	if err := d.Flush(); err != nil {
		return err
	}
	b, object := d.broker, ""
	err := b.retry(d.ctx, func(ctx context.Context) error {
		object = d.name.String() + "." + rand.Text()
		_, err := b.objects.Put(ctx, jetstream.ObjectMeta{Name: object}, io.NewSectionReader(d.file, 0, 1<<62))
		return err
	})
	if err != nil {
		return err
	}
	replaced, err := b.entry(d.ctx, d.name)
	if err != nil && !errors.Is(err, ErrGone) {
		return err
	}
	err = b.retry(d.ctx, func(ctx context.Context) error {
		// A worker that was thought dead must not put its old frontier in place of its successor's.
		if job, ok := b.jobs.Load(Stamp{Site: d.name.Site, Crawl: d.name.Crawl}); ok && (d.name.Kind == Frontier || d.name.Kind == Dump) && !job.(*brokerLock).held() {
			return fmt.Errorf("%s: %w", d.name, ErrLost)
		}
		_, err := b.js.Publish(ctx, b.subject(d.name), []byte(object), jetstream.WithMsgID(object))
		return err
	})
	if err == nil && replaced != nil {
		b.deleteObject(d.ctx, string(replaced.Data))
	}
	return err
}

// onStream gives each operation a handle of its own, since one is not safe for concurrent use.
func (b *Broker) onStream(ctx context.Context, name string, operation func(context.Context, jetstream.Stream) error) error {
	return b.retry(ctx, func(ctx context.Context) error {
		stream, err := b.js.Stream(ctx, name)
		if err != nil {
			return err
		}
		return operation(ctx, stream)
	})
}

// entry gives the message that stands for a file, or ErrGone.
func (b *Broker) entry(ctx context.Context, name Name) (entry *jetstream.RawStreamMsg, err error) {
	err = b.onStream(ctx, b.store("files"), func(ctx context.Context, files jetstream.Stream) error {
		entry, err = files.GetLastMsgForSubject(ctx, b.subject(name))
		return err
	})
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return nil, fmt.Errorf("%s: %w", name, ErrGone)
	}
	return entry, err
}

// withdraw deletes a file's message, and gives the name of its object; "" if the file is gone.
func (b *Broker) withdraw(ctx context.Context, name Name) (object string, err error) {
	entry, err := b.entry(ctx, name)
	if errors.Is(err, ErrGone) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	return string(entry.Data), b.onStream(ctx, b.store("files"), func(ctx context.Context, files jetstream.Stream) error {
		return files.Purge(ctx, jetstream.WithPurgeSubject(entry.Subject), jetstream.WithPurgeSequence(entry.Sequence+1))
	})
}

// deleteObject may fail unnoticed: Sweep finds an object that no message names.
func (b *Broker) deleteObject(ctx context.Context, object string) {
	_ = briefly(ctx, func(ctx context.Context) error { return b.objects.Delete(ctx, object) })
}

// List implements Spool.
func (b *Broker) List(ctx context.Context, kind Kind) (names []Name, err error) {
	err = b.onStream(ctx, b.store("files"), func(ctx context.Context, files jetstream.Stream) error {
		info, err := files.Info(ctx, jetstream.WithSubjectFilter(b.subjects(kind)))
		if err != nil {
			return err
		} else if info.Cluster != nil && info.Cluster.Leader == "" {
			return errPassing
		}
		for subject := range info.State.Subjects {
			if name, ok := nameOfSubject(subject, kind); ok {
				names = append(names, name)
			}
		}
		return nil
	})
	slices.SortFunc(names, Name.compare)
	return names, err
}

// Open implements Spool.
func (b *Broker) Open(ctx context.Context, name Name) (io.ReadCloser, error) {
	file, err := scratch()
	if err != nil {
		return nil, err
	}
	for missed := ""; ; {
		var entry *jetstream.RawStreamMsg
		if entry, err = b.entry(ctx, name); err != nil {
			break
		}
		if string(entry.Data) == missed {
			err = fmt.Errorf("%s: %w: the broker has lost its bytes", name, ErrCorrupt)
			break
		}
		missed = string(entry.Data) // if it is not found, the file was replaced or deleted meanwhile
		if err = b.retry(ctx, func(ctx context.Context) error { return b.download(ctx, missed, file) }); !errors.Is(err, jetstream.ErrObjectNotFound) {
			break
		}
	}
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	return file, nil
}

func (b *Broker) download(ctx context.Context, object string, to *os.File) error {
	from, err := b.objects.Get(ctx, object)
	if err != nil {
		return err
	}
	defer from.Close()
	info, err := from.Info()
	if err == nil {
		err = to.Truncate(0)
	}
	if err != nil {
		return err
	}
	size, err := io.Copy(io.NewOffsetWriter(to, 0), from)
	switch {
	case err != nil && !errors.Is(err, jetstream.ErrDigestMismatch):
		return err
	case uint64(size) != info.Size:
		return errPassing
	}
	return nil // any damage is for the file's own checksum to name
}

// Room implements Spool.
func (b *Broker) Room(ctx context.Context) error {
	for pause := firstPause; ctx.Err() == nil; pause = min(backOff(ctx, pause), time.Second) {
		dumps, err := b.List(ctx, Dump)
		if err != nil {
			return err
		}
		if updates, err := b.List(ctx, Update); err != nil || len(dumps)+len(updates) < b.settings.Backlog {
			return err
		}
	}
	return context.Cause(ctx)
}
