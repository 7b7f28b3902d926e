package fetch

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"webindex/pkg/spool"
)

const (
	// maxWait is the longest pause that a request waits out.
	maxWait = 10 * time.Minute
	// linger is how long a server that nobody uses keeps its lease and connections.
	linger = 100 * time.Millisecond
	// It keeps them through its delay as well, if that is no longer than this.
	maxLinger = time.Second
	// hangUpTime lets a server notice that a connection has gone before the next one comes.
	hangUpTime = 5 * time.Millisecond
)

type pace struct {
	delay       time.Duration
	connections int
}

// server lets requests through in the order of their arrival. Only the first
// in line watches the clock; the others sleep at the door.
type server struct {
	client  *Client
	name    spool.Server
	door    chan struct{}
	changed chan struct{} // a request has ended

	users int // under the client's lock, as is the timer
	timer *time.Timer

	mu        sync.Mutex
	lease     spool.Lease
	ask       time.Time // not before this, for the lease or, holding it, whether it is wanted
	served    bool      // under this lease
	wanted    bool
	contested time.Time     // when another process last wanted it
	owed      time.Duration // as the lease was last told
	last      time.Time     // when a request last began or ended
	delay     time.Duration // owed after last
	resumes   time.Time     // when the server's own pause ends
	active    []*turn
	idle      []*conn
	strain    strain
}

// turn is the right to make one request.
type turn struct {
	server *server
	pace   pace
	conn   *conn // to use again, or nil
	lost   <-chan struct{}
}

// enter gives the server, which the caller must leave.
func (c *Client) enter(name spool.Server) *server {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := c.servers[name]
	if s == nil {
		s = &server{client: c, name: name, door: make(chan struct{}, 1), changed: make(chan struct{}, 1)}
		c.servers[name] = s
	}
	s.users++
	return s
}

func (c *Client) takeTurn(ctx context.Context, name spool.Server, p pace, key connKey) (*turn, error) {
	s := c.enter(name)
	t := &turn{server: s, pace: p}
	if err := s.await(ctx, t, key); err != nil {
		s.leave(0)
		return nil, err
	}
	if t.conn != nil && !t.conn.alive() {
		t.conn, _ = nil, t.conn.Close()
	}
	return t, nil
}

func (s *server) await(ctx context.Context, t *turn, key connKey) error {
	select {
	case s.door <- struct{}{}:
		defer func() { <-s.door }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	for ctx.Err() == nil {
		wait, err := s.admit(ctx, t, key)
		if wait <= 0 || err != nil {
			return err
		}
		var alarm <-chan time.Time
		if wait != untilChanged {
			alarm = time.After(wait)
		}
		select {
		case <-alarm:
		case <-s.changed:
		case <-ctx.Done():
		}
	}
	return context.Cause(ctx)
}

const untilChanged = time.Duration(1<<63 - 1)

// admit starts the turn, or says how long to wait before trying again.
func (s *server) admit(ctx context.Context, t *turn, key connKey) (time.Duration, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if wait, err := s.hold(ctx, t.pace.delay); wait > 0 || err != nil {
		return wait, err
	}
	limit := t.pace.connections
	for _, other := range s.active {
		limit = min(limit, other.pace.connections)
	}
	if len(s.active) >= limit {
		return untilChanged, nil
	}
	// Connections in the way are closed before the wait, so that the server has seen them go.
	if i := slices.IndexFunc(s.idle, func(c *conn) bool { return c.key == key }); i > 0 {
		s.idle[0], s.idle[i] = s.idle[i], s.idle[0]
	}
	reuse := len(s.idle) > 0 && s.idle[0].key == key
	if room := limit - len(s.active); reuse {
		s.closeIdle(room)
	} else {
		s.closeIdle(room - 1)
	}
	now := time.Now()
	if s.resumes.Sub(now) > maxWait {
		return 0, Paused{s.resumes}
	}
	if wait := max(s.last.Add(max(s.delay, t.pace.delay)).Sub(now), s.resumes.Sub(now)); wait > 0 {
		return wait, nil
	}
	if err := s.owe(t.pace.delay, 0); errors.Is(err, spool.ErrLost) {
		return leaseRetry, nil
	} else if err != nil {
		return 0, Local{err}
	}
	if reuse {
		t.conn = s.idle[0]
		s.idle = slices.Delete(s.idle, 0, 1)
	}
	s.active, s.last, s.delay, s.served, t.lost = append(s.active, t), now, t.pace.delay, true, s.lease.Lost()
	return 0, nil
}

func (s *server) closeIdle(keep int) {
	for len(s.idle) > keep {
		_ = s.idle[len(s.idle)-1].Close()
		s.idle = slices.Delete(s.idle, len(s.idle)-1, len(s.idle))
		s.delay = max(s.delay, time.Since(s.last)+hangUpTime)
	}
}

// end gives the turn back, with its connection if that can be used again.
func (t *turn) end(kept *conn, o outcome) {
	s := t.server
	s.mu.Lock()
	s.active = slices.DeleteFunc(s.active, func(other *turn) bool { return other == t })
	if kept != nil {
		s.idle = append(s.idle, kept)
	}
	extra, pause := s.strain.note(o, t.pace.delay)
	now := time.Now()
	s.last, s.delay = now, max(t.pace.delay+extra, s.last.Add(s.delay).Sub(now))
	if o.hungUp {
		s.delay = max(s.delay, hangUpTime)
	}
	if until := now.Add(pause); pause > 0 && until.After(s.resumes) {
		s.resumes = until
		_ = s.owe(s.delay, pause) // a lease that cannot be written fails the next turn
	}
	s.mu.Unlock()
	select {
	case s.changed <- struct{}{}:
	default:
	}
	s.leave(t.pace.delay)
}

func (s *server) leave(delay time.Duration) {
	s.client.mu.Lock()
	defer s.client.mu.Unlock()
	if s.users--; s.users > 0 {
		return
	}
	if wait := linger + min(delay, maxLinger); s.timer == nil {
		s.timer = time.AfterFunc(wait, s.retire)
	} else {
		s.timer.Reset(wait)
	}
}

// retire hands on a server that nobody has used for a while.
func (s *server) retire() {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.client
	unused := func() bool { return s.users == 0 && c.servers[s.name] == s }
	c.mu.Lock()
	idle := unused()
	c.mu.Unlock()
	if !idle {
		return
	}
	_ = s.release() // if the rest is not written, the next holder counts it from its own start
	c.mu.Lock()
	defer c.mu.Unlock()
	if unused() && s.strain.failures == 0 {
		delete(c.servers, s.name)
	}
}
