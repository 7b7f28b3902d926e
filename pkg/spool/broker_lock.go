package spool

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// brokerLock is a key that expires unless its holder renews it. The holder
// gives it up after two thirds of that time without a renewal, so it has
// stopped before another can start.
type brokerLock struct {
	broker   *Broker
	key      string
	token    string
	revision uint64
	taken    time.Time // by the broker's clock
	until    atomic.Pointer[time.Time]
	lost     chan struct{}
	stop     context.CancelFunc
	stopped  chan struct{}
}

func keyOf(topic, text string) string {
	return topic + "." + base64.RawURLEncoding.EncodeToString([]byte(text))
}

// lock takes a key, or fails with ErrBusy. It calls renewed after each renewal.
func (b *Broker) lock(ctx context.Context, key string, renewed func()) (*brokerLock, error) {
	l := &brokerLock{broker: b, key: key, token: rand.Text(), lost: make(chan struct{}), stopped: make(chan struct{})}
	var asked time.Time
	err := b.retry(ctx, func(ctx context.Context) (err error) {
		asked = time.Now()
		if l.revision, err = b.locks.Create(ctx, key, []byte(l.token)); isPassing(err) {
			return err
		}
		made := err == nil
		if err := l.adopt(ctx); err != nil || made {
			return err
		}
		// An earlier try made the key, at a time that we do not know.
		l.revision, err = b.locks.Update(ctx, key, []byte(l.token), l.revision)
		if err != nil {
			return errPassing
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	l.extend(asked)
	var keeping context.Context
	keeping, l.stop = context.WithCancel(context.WithoutCancel(ctx))
	go l.keep(keeping, renewed)
	return l, nil
}

// adopt learns whether the key is ours, since a write may take effect although its answer is lost.
func (l *brokerLock) adopt(ctx context.Context) error {
	entry, err := l.broker.locks.Get(ctx, l.key)
	if errors.Is(err, jetstream.ErrKeyNotFound) || err == nil && string(entry.Value()) != l.token {
		return ErrBusy
	} else if err != nil {
		return err
	}
	if l.taken.IsZero() {
		l.taken = entry.Created()
	}
	l.revision = entry.Revision()
	return nil
}

func (l *brokerLock) extend(from time.Time) { l.until.Store(new(from.Add(l.broker.lockTime * 2 / 3))) }

func (l *brokerLock) held() bool { return time.Now().Before(*l.until.Load()) }

func (l *brokerLock) keep(ctx context.Context, renewed func()) {
	defer close(l.stopped)
	interval := l.broker.lockTime / 10
	for sleep(ctx, interval); ctx.Err() == nil; sleep(ctx, min(interval, time.Until(*l.until.Load()))) {
		sent := time.Now()
		attempt, cancel := context.WithTimeout(ctx, min(2*interval, time.Until(*l.until.Load())))
		revision, err := l.broker.locks.Update(attempt, l.key, []byte(l.token), l.revision)
		if err == nil {
			l.revision = revision
			l.extend(sent)
			renewed()
		} else if errors.Is(l.adopt(attempt), ErrBusy) {
			l.until.Store(&sent)
		}
		cancel()
		if !l.held() {
			close(l.lost)
			return
		}
	}
}

// Lost implements Claim and Lease.
func (l *brokerLock) Lost() <-chan struct{} { return l.lost }

// unlock may fail unnoticed: the key then expires.
func (l *brokerLock) unlock() {
	l.stop()
	<-l.stopped
	_ = briefly(context.Background(), func(ctx context.Context) error {
		err := l.broker.locks.Delete(ctx, l.key, jetstream.LastRevision(l.revision))
		if err != nil && l.adopt(ctx) == nil { // a renewal was under way
			err = l.broker.locks.Delete(ctx, l.key, jetstream.LastRevision(l.revision))
		}
		return err
	})
}
