package faults

import (
	"context"
	"errors"
	"fmt"
	"net"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs/errorfs"
	"golang.org/x/sync/errgroup"

	"webindex/pkg/codec"
	"webindex/pkg/disk"
	"webindex/pkg/home"
	"webindex/pkg/hostdb"
	"webindex/pkg/peer"
	"webindex/pkg/peer/origin"
	"webindex/pkg/spool"
)

// scenario is some work on a home whose databases and spool start as in before.
type scenario struct {
	home   *home.Home
	before *memory
	stages []stage
}

func newScenario(t *testing.T, stages ...stage) *scenario {
	h, err := home.Open(t.TempDir())
	must(t, err)
	return &scenario{h, newMemory(), stages}
}

func (s *scenario) prepare(t *testing.T, stages ...stage) {
	must(t, newMachine(s.home, simulate(s.before, nil)).run(t.Context(), stages...))
}

func smallSite(t *testing.T) *website { return serve(t, generate(8, 30)) }

// stoppedEarly is a retrieve that gets a signal when it has begun a dump, and so leaves a part and a frontier.
func stoppedEarly(m *machine, ctx context.Context, files spool.Spool) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if err := m.retrieve(ctx, stopping{files, stop}); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

type stopping struct {
	spool.Spool
	stop func()
}

func (s stopping) Create(ctx context.Context, name spool.Name) (spool.Draft, error) {
	if name.Kind == spool.Dump {
		s.stop()
	}
	return s.Spool.Create(ctx, name)
}

var scenarios = map[string]func(*testing.T) *scenario{
	"first crawl": func(t *testing.T) *scenario {
		return newScenario(t, append([]stage{add(smallSite(t).root()), stoppedEarly}, crawling...)...)
	},
	"re-crawl": func(t *testing.T) *scenario {
		w, s := smallSite(t), newScenario(t, crawling...)
		s.prepare(t, slices.Concat([]stage{add(w.root())}, crawling, []stage{makeDue})...)
		w.edition.Add(1)
		return s
	},
	"removal": func(t *testing.T) *scenario {
		s := newScenario(t, (*machine).update)
		s.prepare(t, slices.Concat([]stage{add(smallSite(t).root()), add(smallSite(t).root())}, crawling,
			[]stage{edit(func(host *hostdb.Host) { host.Removing = host.ID == 1 })})...)
		return s
	},
	"merge": func(t *testing.T) *scenario {
		w, s, from := smallSite(t), newScenario(t, receiving...), newMachine(newScenario(t).home, disk.OS)
		must(t, from.run(t.Context(), append([]stage{add(w.root())}, crawling...)...))
		s.prepare(t, append([]stage{pairWith(t, from.home, s.home)}, receiving...)...)
		w.edition.Add(1)
		must(t, from.run(t.Context(), append([]stage{makeDue}, crawling...)...))
		return s
	},
}

// pairWith serves a home's sites to another, and gives the stage by which that one learns of it.
func pairWith(t *testing.T, from, to *home.Home) stage {
	key, err := origin.LoadKey(to)
	must(t, err)
	_, _, err = peer.Pair(t.Context(), from, "replica", true, func(p *hostdb.Peer) error {
		p.ID, p.Share = key.ID, []string{"all"}
		return nil
	})
	must(t, err)
	server, err := peer.NewServer(from, quiet, func(error) {})
	must(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	var serving sync.WaitGroup
	t.Cleanup(serving.Wait)
	serving.Go(func() { _ = server.Serve(t.Context(), listener) })
	return func(m *machine, ctx context.Context, _ spool.Spool) error {
		_, _, err := peer.Pair(ctx, m.home, "origin", true, func(p *hostdb.Peer) error {
			p.ID, p.Address, p.Pull = server.ID(), listener.Addr().String(), []string{"all"}
			return nil
		})
		return err
	}
}

// fault disturbs a run at one of the operations that it applies to.
type fault struct {
	applies func(errorfs.Op) bool
	errno   syscall.Errno // 0 for a power cut
	lasting bool          // the later operations fail too
	percent int           // of what is not synced, that outlasts a power cut
}

func writes(op errorfs.Op) bool { return op.Kind.ReadOrWrite() == errorfs.OpIsWrite }

func takesSpace(op errorfs.Op) bool {
	return writes(op) && op.Kind != errorfs.OpRemove && op.Kind != errorfs.OpRemoveAll
}

func takesHandle(op errorfs.Op) bool {
	return slices.Contains([]errorfs.OpKind{errorfs.OpCreate, errorfs.OpOpen, errorfs.OpOpenDir, errorfs.OpList}, op.Kind)
}

var faults = map[string]fault{
	"power cut":          {applies: writes},
	"power cut, torn":    {applies: writes, percent: 50},
	"one I/O error":      {applies: writes, errno: syscall.EIO},
	"full disk":          {applies: takesSpace, errno: syscall.ENOSPC, lasting: true},
	"one handle too few": {applies: takesHandle, errno: syscall.EMFILE},
}

// disturb runs the scenario with the fault at one point, and gives the disk that it leaves and how many points it passed.
func (s *scenario) disturb(ctx context.Context, f fault, point int64) (left *memory, points int64, err error) {
	m := s.before.afterPowerCut(0, 0)
	left = m
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var passed atomic.Int64
	run := newMachine(s.home, simulate(m, func(op errorfs.Op) error {
		if !f.applies(op) {
			return nil
		}
		switch n := passed.Add(1); {
		case n == point && f.errno == 0:
			left = m.afterPowerCut(f.percent, uint64(point))
			stop()
		case n == point || n > point && f.lasting:
			return f.errno
		}
		return nil
	}))
	err = errors.Join(run.run(ctx, s.stages...), errors.Join(run.problems...))
	switch {
	case passed.Load() < point:
	case f.errno == 0:
		err = nil
	case err != nil && strings.Contains(err.Error(), f.errno.Error()) && !strings.Contains(err.Error(), codec.ErrCorrupt.Error()):
		err = nil
	}
	return left, passed.Load(), err
}

// survive checks that search is sound right after a fault, and that one rerun leads to the wanted state.
func (s *scenario) survive(ctx context.Context, f fault, point int64, want string) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	left, _, err := s.disturb(ctx, f, point)
	if err != nil {
		return fmt.Errorf("the disturbed run does not name the cause: %w", err)
	}
	m := newMachine(s.home, simulate(left, nil))
	if _, err := m.searchable(ctx); err != nil {
		return fmt.Errorf("before the rerun: %w", err)
	}
	if err := m.run(ctx, s.stages...); err != nil {
		return fmt.Errorf("the rerun: %w", err)
	}
	got, err := m.state(ctx)
	if err == nil && got != want {
		err = errors.New(difference(got, want))
	}
	return err
}

// tryFaults tries each fault in each scenario, at up to most points that are spread evenly.
func tryFaults(t *testing.T, most int64) {
	var tried atomic.Int64
	for name, setUp := range scenarios {
		t.Run(name, func(t *testing.T) {
			s := setUp(t)
			for name, f := range faults {
				t.Run(name, func(t *testing.T) {
					sound, points, err := s.disturb(t.Context(), f, 1<<62)
					must(t, err)
					want, err := newMachine(s.home, simulate(sound, nil)).state(t.Context())
					if must(t, err); !strings.Contains(want, steadyWord+" finds") || strings.Contains(want, "left: ") {
						t.Fatalf("an undisturbed run leaves:\n%s", want)
					}
					var group errgroup.Group
					group.SetLimit(runtime.GOMAXPROCS(0))
					step := (points + most - 1) / most
					for point := 1 + int64(len(t.Name()))*7%step; point <= points; point += step {
						group.Go(func() error {
							tried.Add(1)
							if err := s.survive(t.Context(), f, point, want); err != nil {
								t.Errorf("at point %d of %d: %v", point, points, err)
							}
							return nil
						})
					}
					must(t, group.Wait())
				})
			}
		})
	}
	t.Logf("%d faults tried", tried.Load())
}

func TestSimulatedFaults(t *testing.T) { tryFaults(t, 4) }

func TestSimulatedFaultsAtEveryPointSoak(t *testing.T) {
	soak(t)
	tryFaults(t, 1<<30)
}
