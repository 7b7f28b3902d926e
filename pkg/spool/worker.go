package spool

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// MaxTries is how often in a row workers may fail at a file, or die on it, before it is set aside.
const MaxTries = 5

// Worker is a running retrieve --worker or parse --worker.
type Worker struct {
	Machine string    `json:"machine"`
	Process int       `json:"process"`
	Stage   Stage     `json:"stage"`
	Started time.Time `json:"started"`
	At      time.Time `json:"at"`
	Busy    int       `json:"busy"` // files in hand
	Done    int       `json:"done"`
}

// Workers implements Spool.
func (n notices) Workers(ctx context.Context) ([]Worker, error) {
	all, err := allNotices[Worker](ctx, n, "worker")
	slices.SortFunc(all, func(a, b Worker) int { return cmp.Or(cmp.Compare(b.Stage, a.Stage), a.Started.Compare(b.Started)) })
	return slices.DeleteFunc(all, func(w Worker) bool { return time.Since(w.At) > 3*ProgressInterval }), err
}

// Later is the error by which a worker hands a file back untried, to be offered again after this long.
type Later time.Duration

func (l Later) Error() string { return "put off for " + time.Duration(l).String() }

// Work is what a worker does with the files of one kind.
type Work struct {
	Stage Stage
	Kind  Kind
	// AtOnce is the most files in hand.
	AtOnce int
	// Do works on a file and ends its claim by Done or Fail. After any error but
	// Later, the try counts against the file. Its context ends if the claim is lost.
	Do  func(ctx context.Context, name Name, claim Claim) error
	Log *slog.Logger
}

// tries is the record of a file's failures. It is written before the work, so that a death counts too.
type tries struct {
	Count  int    `json:"count"`
	Reason string `json:"reason"`
}

func triesKey(name Name) string { return fmt.Sprintf("tries.%x", name.String()) }

// Run takes files until ctx ends. It outlasts a spool that is out of reach, waiting longer each time.
func (w Work) Run(ctx context.Context, s Spool) {
	var running sync.WaitGroup
	defer running.Wait()
	var done atomic.Int64
	inHand := make(chan struct{}, w.AtOnce)
	var busy atomic.Int64
	running.Go(func() { w.announce(ctx, s, &busy, &done) })
	for pause := firstPause; ctx.Err() == nil; {
		select {
		case inHand <- struct{}{}:
		case <-ctx.Done():
			return
		}
		name, claim, err := s.Next(ctx, w.Kind)
		if err != nil {
			<-inHand
			if !errors.Is(err, ErrGone) && ctx.Err() == nil {
				w.Log.Warn("the spool is out of reach", "error", err, "retry", pause)
				pause = backOff(ctx, pause)
			}
			continue
		}
		pause = firstPause
		busy.Add(1)
		running.Go(func() {
			defer func() { busy.Add(-1); <-inHand }()
			if err := w.try(ctx, s, name, claim); err == nil {
				done.Add(1)
			} else if _, later := errors.AsType[Later](err); !later && ctx.Err() == nil {
				w.Log.Warn("failed", "file", name.String(), "error", err)
			}
		})
	}
}

func (w Work) try(ctx context.Context, s Spool, name Name, claim Claim) error {
	defer claim.Release()
	key, tidy := triesKey(name), context.WithoutCancel(ctx)
	before, err := notice[tries](ctx, s, key)
	if err != nil {
		return err
	}
	if before.Count >= MaxTries {
		reason := fmt.Errorf("it failed %d times; the last time: %s", before.Count, before.Reason)
		return errors.Join(reason, claim.Fail(reason), s.unpin(tidy, key))
	}
	if err := post(ctx, s, key, tries{before.Count + 1, "its worker died"}); err != nil {
		return err
	}
	held, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		select {
		case <-claim.Lost():
			cancel(ErrLost)
		case <-held.Done():
		}
	}()
	err = w.Do(held, name, claim)
	switch later, isLater := errors.AsType[Later](err); {
	case err == nil:
		return s.unpin(tidy, key)
	case isLater || held.Err() != nil || errors.Is(err, ErrUnreachable): // no fault of the file
		err = errors.Join(err, post(tidy, s, key, before))
		claim.Postpone(time.Duration(later))
	default:
		err = errors.Join(err, post(tidy, s, key, tries{before.Count + 1, err.Error()}))
		claim.Postpone(250 * time.Millisecond << before.Count)
	}
	return err
}

func (w Work) announce(ctx context.Context, s Spool, busy, done *atomic.Int64) {
	machine, _ := os.Hostname()
	self, key := Worker{Machine: machine, Process: os.Getpid(), Stage: w.Stage, Started: time.Now()}, "worker."+rand.Text()
	for ctx.Err() == nil {
		self.At, self.Busy, self.Done = time.Now(), int(busy.Load()), int(done.Load())
		_ = post(ctx, s, key, self) // it is only for display
		sleep(ctx, ProgressInterval/4)
	}
	_ = s.unpin(context.WithoutCancel(ctx), key)
}

const (
	firstPause   = 50 * time.Millisecond
	longestPause = 10 * time.Second
)

// backOff waits for pause, and gives the next one.
func backOff(ctx context.Context, pause time.Duration) time.Duration {
	sleep(ctx, pause)
	return min(2*pause, longestPause)
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
