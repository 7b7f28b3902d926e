package retrieve

import (
	"context"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"webindex/pkg/crawl/fetch"
	"webindex/pkg/program"
	"webindex/pkg/spool"
)

const (
	// A running job holds its claim, two parts, a lease and a connection, some with a lock beside them.
	filesPerJob = 8
	// spareFiles are for the databases, DNS and saves.
	spareFiles = 200
	// serverSeats is how many jobs take turns at a server; the rest wait unclaimed, and cost nothing.
	serverSeats = 16
)

// connections is the setting total-connections, or as many as the limit on open files allows.
func (s *Stage) connections() int {
	most, limit := s.Home.Settings.Crawl.TotalConnections, program.FileLimit()
	return max(1, min(most, (limit-min(spareFiles, limit/2))/filesPerJob))
}

// bench is a number of seats, given out in the order of asking.
type bench struct {
	seats   *semaphore.Weighted
	size    int
	waiting atomic.Int64
}

func newBench(size int) *bench { return &bench{seats: semaphore.NewWeighted(int64(size)), size: size} }

func (b *bench) take(ctx context.Context, n int) (leave func(), err error) {
	b.waiting.Add(1)
	defer b.waiting.Add(-1)
	weight := int64(min(n, b.size))
	if b.seats.Acquire(ctx, weight) != nil {
		return nil, context.Cause(ctx)
	}
	return func() { b.seats.Release(weight) }, nil
}

// seating bounds the jobs that run, in all and at each server, so that many
// sites on one address do not keep other servers waiting.
type seating struct {
	all *bench

	mu      sync.Mutex
	servers map[spool.Server]*bench
}

// seat is the right to run a job.
type seat struct {
	leave func()
	// wanted reports whether another job waits for it.
	wanted func() bool
}

func (s *seating) take(ctx context.Context, plan fetch.Plan) (seat, error) {
	s.mu.Lock()
	server := s.servers[plan.Server]
	if server == nil {
		server = newBench(serverSeats * plan.Connections)
		s.servers[plan.Server] = server
	}
	s.mu.Unlock()
	leaveServer, err := server.take(ctx, 1)
	if err != nil {
		return seat{}, err
	}
	leaveAll, err := s.all.take(ctx, plan.Connections)
	if err != nil {
		leaveServer()
		return seat{}, err
	}
	return seat{
		leave:  func() { leaveAll(); leaveServer() },
		wanted: func() bool { return server.waiting.Load()+s.all.waiting.Load() > 0 },
	}, nil
}
