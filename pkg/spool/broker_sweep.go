package spool

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// Sweep implements Spool. It reads every object's record, so it does its work at most once an hour.
func (b *Broker) Sweep(ctx context.Context) error {
	last, err := notice[time.Time](ctx, b, "swept.last")
	if err != nil || time.Since(last).Abs() < time.Hour {
		return err
	}
	if err := b.sweep(ctx, leftoverAge); err != nil {
		return err
	}
	return post(ctx, b, "swept.last", time.Now())
}

func (b *Broker) sweep(ctx context.Context, age time.Duration) error {
	err := strandedCompanions(ctx, b, func(name Name) error {
		entry, err := b.entry(ctx, name)
		if err == nil && time.Since(entry.Time) >= age {
			_, err = b.withdraw(ctx, name)
		}
		return ignore(err, ErrGone)
	})
	if err != nil {
		return err
	}
	failures, err := b.Failures(ctx)
	if err != nil {
		return err
	}
	failed := map[Stamp]bool{}
	for _, failure := range failures {
		name, _ := ParseName(failure.File)
		failed[name.Stamp] = true
	}
	return b.onStream(ctx, "OBJ_"+b.store("objects"), func(ctx context.Context, stream jetstream.Stream) error {
		return b.sweepObjects(ctx, stream, failed, age)
	})
}

// sweepObjects purges what the object store keeps for good: the records of
// deleted objects, objects that no file names, and the chunks of cut uploads.
func (b *Broker) sweepObjects(ctx context.Context, stream jetstream.Stream, failed map[Stamp]bool, age time.Duration) error {
	prefix := "$O." + b.store("objects")
	info, err := stream.Info(ctx, jetstream.WithSubjectFilter(prefix+".>"))
	if err != nil {
		return err
	}
	unused := info.State.Subjects
	objects, err := b.objects.List(ctx, jetstream.ListObjectsShowDeleted())
	if err := ignore(err, jetstream.ErrNoObjectsFound); err != nil {
		return err
	}
	deleted := map[string]bool{}
	for _, object := range objects {
		record := fmt.Sprintf("%s.M.%s", prefix, base64.URLEncoding.EncodeToString([]byte(object.Name)))
		if object.Deleted {
			deleted[record] = true
			continue
		}
		name, _ := ParseName(strings.TrimSuffix(object.Name, path.Ext(object.Name)))
		entry, err := b.entry(ctx, name)
		if err := ignore(err, ErrGone); err != nil {
			return err
		}
		if failed[name.Stamp] || entry != nil && string(entry.Data) == object.Name {
			delete(unused, record)
			delete(unused, prefix+".C."+object.NUID)
		}
	}
	for subject := range unused {
		if !deleted[subject] {
			last, err := stream.GetLastMsgForSubject(ctx, subject)
			if errors.Is(err, jetstream.ErrMsgNotFound) || err == nil && time.Since(last.Time) < age {
				continue
			} else if err != nil {
				return err
			}
		}
		if err := stream.Purge(ctx, jetstream.WithPurgeSubject(subject)); err != nil {
			return err
		}
	}
	return nil
}

func ignore(err, harmless error) error {
	if errors.Is(err, harmless) {
		return nil
	}
	return err
}
