package fetch

import (
	"context"
	"errors"
	"time"

	"webindex/pkg/spool"
)

const (
	// tenure is how often a lease's holder looks whether another process wants it, and how long it then stands back.
	tenure = 200 * time.Millisecond
	// leaseRetry is how often the first in line asks for a lease that another process holds.
	leaseRetry = tenure / 3
	// contestLife is how long another process is taken to be waiting after it has asked.
	contestLife = 2 * time.Minute
)

// Elsewhere reports whether another process is using the plan's server. If none is, this one now is.
func (c *Client) Elsewhere(ctx context.Context, plan Plan) (bool, error) {
	s := c.enter(plan.Server)
	defer s.leave(maxLinger)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.lease != nil {
		return false, nil
	}
	wait, err := s.hold(ctx, plan.Delay)
	return wait > 0, err
}

// Contested reports whether another process has lately asked for a server that this one is using.
func (c *Client) Contested(name spool.Server) bool {
	s := c.enter(name)
	defer s.leave(maxLinger)
	s.mu.Lock()
	defer s.mu.Unlock()
	return time.Since(s.contested) < contestLife
}

// hold gets the lease, after giving it up for a while if another process waits
// for it. If it has not got it, it says how long to wait.
func (s *server) hold(ctx context.Context, delay time.Duration) (time.Duration, error) {
	now := time.Now()
	if s.lease != nil {
		if s.served && !s.wanted && now.After(s.ask) {
			s.wanted, s.ask = s.lease.Wanted(), now.Add(tenure)
		}
		lost := isClosed(s.lease.Lost())
		if !s.wanted && !lost {
			return 0, nil
		}
		if len(s.active) > 0 {
			return untilChanged, nil
		}
		if err := s.release(); err != nil && !lost {
			return 0, Local{err}
		}
		s.ask, s.contested = now.Add(tenure), now
	}
	if now.Before(s.ask) {
		return s.ask.Sub(now), nil
	}
	lease, err := s.client.spool.Lease(ctx, s.name, delay)
	if errors.Is(err, spool.ErrBusy) {
		return leaseRetry, nil
	} else if err != nil {
		return 0, Local{err}
	}
	rest := lease.Rest()
	s.lease, s.ask, s.owed = lease, now.Add(tenure), -1
	s.last, s.delay, s.resumes = rest.Since, rest.Delay, rest.Since.Add(rest.Pause)
	return 0, nil
}

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

// owe keeps the lease's record true, in case this process is killed.
func (s *server) owe(delay, pause time.Duration) error {
	if delay == s.owed && pause == 0 {
		return nil
	}
	s.owed = -1
	err := s.lease.Owe(delay, pause)
	if err == nil && pause == 0 {
		s.owed = delay
	}
	return err
}

func (s *server) release() error {
	if s.lease == nil {
		return nil
	}
	s.closeIdle(0)
	lease := s.lease
	s.lease, s.served, s.wanted, s.ask = nil, false, false, time.Time{}
	return lease.Release(spool.Rest{Since: s.last, Delay: s.delay, Pause: max(0, s.resumes.Sub(s.last))})
}
