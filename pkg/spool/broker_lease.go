package spool

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// clockSpread is how far the clocks of a cluster's nodes may differ. Workers' clocks play no part.
const clockSpread = time.Second

// owed is the board's record of a Rest, whose Since lies Age before the record's own time.
type owed struct {
	Held  bool          `json:"held"`
	Age   time.Duration `json:"age"`
	Delay time.Duration `json:"delay"`
	Pause time.Duration `json:"pause"`
}

type brokerLease struct {
	*brokerLock
	ctx     context.Context
	restKey string
	rest    Rest
	asking  *nats.Subscription
	wanted  atomic.Bool
}

// Lease implements Spool.
func (b *Broker) Lease(ctx context.Context, server Server, delay time.Duration) (Lease, error) {
	key := keyOf("lease", string(server))
	wantedSubject := b.settings.Name + ".wanted." + key
	lock, err := b.lock(ctx, key, func() {})
	if errors.Is(err, ErrBusy) {
		_ = b.conn.Publish(wantedSubject, nil) // without it, the caller only waits longer
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", server, err)
	}
	l := &brokerLease{brokerLock: lock, ctx: context.WithoutCancel(ctx), restKey: keyOf("rest", string(server))}
	if l.asking, err = b.conn.Subscribe(wantedSubject, func(*nats.Msg) { l.wanted.Store(true) }); err == nil {
		err = b.retry(ctx, l.readRest)
	}
	if err == nil {
		err = l.Owe(l.rest.left(delay))
	}
	if err != nil {
		l.drop()
		return nil, err
	}
	return l, nil
}

func (l *brokerLease) readRest(ctx context.Context) error {
	entry, err := l.broker.records.Get(ctx, l.restKey)
	if errors.Is(err, jetstream.ErrKeyNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	var last owed
	if err := json.Unmarshal(entry.Value(), &last); err != nil {
		return nil // as in a folder, a record that makes no sense counts as none
	}
	l.rest = Rest{time.Now(), last.Delay, last.Pause}
	if !last.Held {
		l.rest.Since = l.rest.Since.Add(-last.Age - max(0, l.taken.Sub(entry.Created())-clockSpread))
	}
	return nil
}

func (l *brokerLease) Rest() Rest   { return l.rest }
func (l *brokerLease) Wanted() bool { return l.wanted.Load() }

func (l *brokerLease) store(record owed) error {
	if !l.held() {
		return ErrLost
	}
	// Past the lock's time, the record would overwrite the next holder's.
	ctx, cancel := context.WithDeadlineCause(l.ctx, *l.until.Load(), ErrLost)
	defer cancel()
	return keep(ctx, l.broker, l.restKey, record)
}

func (l *brokerLease) Owe(delay, pause time.Duration) error {
	return l.store(owed{Held: true, Delay: delay, Pause: pause})
}

// Release loses nothing if the record is not stored: the next holder then takes this one for dead.
func (l *brokerLease) Release(rest Rest) error {
	defer l.drop()
	_ = l.store(owed{Age: min(time.Since(rest.Since), longestRest), Delay: rest.Delay, Pause: rest.Pause})
	return nil
}

func (l *brokerLease) drop() {
	_ = l.asking.Unsubscribe()
	l.unlock()
}
