package spool

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

type brokerClaim struct {
	*brokerLock
	ctx      context.Context
	name     Name
	delivery jetstream.Msg // nil if the file was claimed by name
	ended    bool
}

// Claim implements Spool.
func (b *Broker) Claim(ctx context.Context, name Name) (Claim, error) { return b.claim(ctx, name, nil) }

func (b *Broker) claim(ctx context.Context, name Name, delivery jetstream.Msg) (Claim, error) {
	lock, err := b.lock(ctx, keyOf("claim", name.String()), func() {
		if delivery != nil {
			_ = delivery.InProgress() // else it is delivered again, and found busy
		}
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if _, err := b.entry(ctx, name); err != nil {
		lock.unlock()
		return nil, err
	}
	if name.Kind == Job {
		b.jobs.Store(name.Stamp, lock)
	}
	return &brokerClaim{brokerLock: lock, ctx: context.WithoutCancel(ctx), name: name, delivery: delivery}, nil
}

// Next implements Spool.
func (b *Broker) Next(ctx context.Context, kind Kind) (Name, Claim, error) {
	if name, claim := b.overlooked(ctx, kind); claim != nil {
		return name, claim, nil
	}
	delivery, err := b.queues[kind].Next(jetstream.FetchMaxWait(time.Second))
	if errors.Is(err, nats.ErrTimeout) {
		return Name{}, nil, ErrGone
	} else if err != nil {
		return Name{}, nil, fmt.Errorf("%w at %s (%s)", ErrUnreachable, b.servers, err.Error())
	}
	name, _ := nameOfSubject(delivery.Subject(), kind)
	if b.holds(name) {
		_ = delivery.NakWithDelay(b.lockTime / 10)
		return name, nil, ErrGone
	}
	claim, err := b.claim(ctx, name, delivery)
	switch {
	case errors.Is(err, ErrGone):
		_ = delivery.Ack()
	case errors.Is(err, ErrBusy):
		_, err = delivery.NakWithDelay(b.lockTime/10), ErrGone
	case err != nil:
		_ = delivery.Nak()
	}
	return name, claim, err
}

// overlooked now and then claims a waiting file without being offered it. The locks
// decide who works, so a delivery that an election has lost costs only time.
func (b *Broker) overlooked(ctx context.Context, kind Kind) (Name, Claim) {
	const leaseTimes, mostTried = 3, 16
	last, _ := b.looked.LoadOrStore(kind, time.Now())
	if time.Since(last.(time.Time)) < leaseTimes*b.lockTime {
		return Name{}, nil
	}
	b.looked.Store(kind, time.Now())
	names, _ := b.List(ctx, kind) // a broker that is out of reach shows in the call that follows
	rand.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	for _, name := range names[:min(len(names), mostTried)] {
		if !b.holds(name) {
			if claim, err := b.Claim(ctx, name); err == nil {
				return name, claim
			}
		}
	}
	return Name{}, nil
}

// holds reports whether this process has a job, even by a lapsed claim; it is then for another to resume.
func (b *Broker) holds(name Name) bool {
	_, ours := b.jobs.Load(name.Stamp)
	return ours && name.Kind == Job
}

// end withdraws the file before its companion: a companion alone is harmless, and Sweep clears it.
func (c *brokerClaim) end(withdrawn func(object string)) error {
	defer c.Release()
	if !c.held() {
		return fmt.Errorf("%s: %w", c.name, ErrLost)
	}
	for _, name := range c.name.withCompanion() {
		object, err := c.broker.withdraw(c.ctx, name)
		if err != nil {
			return err
		}
		if c.delivery != nil {
			_, c.delivery = c.delivery.Ack(), nil
		}
		if object != "" {
			withdrawn(object)
		}
	}
	return nil
}

func (c *brokerClaim) Done() error {
	return c.end(func(object string) { c.broker.deleteObject(c.ctx, object) })
}

// Fail leaves the objects, which Sweep spares as long as the failure is on the board.
func (c *brokerClaim) Fail(reason error) error {
	if err := keep(c.ctx, c.broker, keyOf("failed", c.name.String()), Failure{c.name.String(), reason.Error(), time.Now()}); err != nil {
		return err
	}
	return c.end(func(string) {})
}

func (c *brokerClaim) Release() { c.Postpone(0) }

func (c *brokerClaim) Postpone(d time.Duration) {
	if c.ended {
		return
	}
	c.ended = true
	c.unlock()
	c.broker.jobs.CompareAndDelete(c.name.Stamp, c.brokerLock)
	if c.delivery != nil {
		_ = c.delivery.NakWithDelay(d) // else it is delivered again when its time runs out
	}
}

// Failures implements Spool. A failure lasts a week.
func (b *Broker) Failures(ctx context.Context) ([]Failure, error) {
	return allNotices[Failure](ctx, b, "failed")
}
