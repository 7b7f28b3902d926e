package spool

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"webindex/pkg/disk"
	"webindex/pkg/home"
	"webindex/pkg/session"
	"webindex/pkg/site"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func startCluster(t *testing.T, nodes int, config string) *session.Cluster {
	cluster, err := session.StartCluster(t.TempDir(), nodes, config)
	must(t, err)
	t.Cleanup(cluster.Close)
	return cluster
}

func testHome(t *testing.T, url string) *home.Home {
	h := &home.Home{Dir: t.TempDir(), Disk: disk.OS, Settings: home.DefaultSettings()}
	h.Settings.Spool.URL, h.Settings.Spool.Name = url, strings.ReplaceAll(t.Name(), "/", "-")
	h.Settings.Spool.LeaseTime = site.Duration(3 * time.Second)
	return h
}

func open(t *testing.T, h *home.Home) Spool {
	s, err := Open(t.Context(), h)
	must(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func publish(t *testing.T, s Spool, name Name, text string) {
	t.Helper()
	draft, err := s.Create(t.Context(), name)
	must(t, err)
	_, err = io.WriteString(draft, text)
	must(t, errors.Join(err, draft.Publish()))
}

func wantText(t *testing.T, s Spool, name Name, want string) {
	t.Helper()
	file, err := s.Open(t.Context(), name)
	must(t, err)
	defer file.Close()
	if got, err := io.ReadAll(file); err != nil || string(got) != want {
		t.Fatalf("%s holds %d bytes, want %d: %v", name, len(got), len(want), err)
	}
}

func wantList(t *testing.T, s Spool, kind Kind, want ...Name) {
	t.Helper()
	if got, err := s.List(t.Context(), kind); err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("the %s files are %v, want %v: %v", kind, got, want, err)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never: ", what)
		}
	}
}

// die drops a process's holds without its releasing them, as SIGKILL would.
func die(s Spool, hold interface{ Lost() <-chan struct{} }) {
	switch hold := hold.(type) {
	case *folderClaim:
		_ = hold.lock.Close()
	case *folderLease:
		_ = hold.lock.Close()
	default:
		s.(*Broker).conn.Close()
	}
}

var job, dump1, dump2 = Stamp{1, 1, 0}.Name(Job), Stamp{1, 1, 9}.Name(Dump), Stamp{1, 1, 1000000}.Name(Dump)

// Each case gets two handles on one spool, as two processes would have.
func TestBothSpools(t *testing.T) {
	for kind, url := range map[string]string{"folder": "", "broker": startCluster(t, 1, "").URL} {
		for name, check := range map[string]func(*testing.T, Spool, Spool){
			"publish": checkPublish, "claim": checkClaim, "death": checkDeath, "lease": checkLease, "progress": checkProgress, "workers": checkWorkers,
		} {
			t.Run(kind+"/"+name, func(t *testing.T) {
				t.Parallel()
				h := testHome(t, url)
				check(t, open(t, h), open(t, h))
			})
		}
	}
}

func checkPublish(t *testing.T, a, b Spool) {
	draft, err := a.Create(t.Context(), dump1)
	must(t, err)
	wantList(t, b, Dump)
	draft.Discard()
	if _, err := b.Open(t.Context(), dump1); !errors.Is(err, ErrGone) {
		t.Errorf("a discarded file opens with %v", err)
	}
	large := strings.Repeat("0123456789", 300_000)
	publish(t, a, dump2, large)
	publish(t, a, dump1, "old")
	publish(t, b, dump1, "new")
	must(t, a.Sweep(t.Context()))
	wantList(t, b, Dump, dump1, dump2)
	wantText(t, a, dump1, "new")
	wantText(t, b, dump2, large)
}

func checkClaim(t *testing.T, a, b Spool) {
	for _, fail := range []bool{false, true} {
		update := dump1.Name(Update)
		publish(t, a, update.Name(Excerpt), "text")
		publish(t, a, update, "records")
		claim, err := a.Claim(t.Context(), update)
		must(t, err)
		if _, err := b.Claim(t.Context(), update); !errors.Is(err, ErrBusy) {
			t.Fatalf("a second claim gives %v", err)
		}
		claim.Release()
		claim, err = b.Claim(t.Context(), update)
		must(t, err)
		if fail {
			must(t, claim.Fail(errors.New("torn")))
		} else {
			must(t, claim.Done())
		}
		wantList(t, a, Update)
		wantList(t, a, Excerpt)
		if _, err := a.Claim(t.Context(), update); !errors.Is(err, ErrGone) {
			t.Fatalf("a late claim gives %v", err)
		}
	}
	if failures, err := a.Failures(t.Context()); err != nil || len(failures) != 1 || failures[0].Reason != "torn" {
		t.Errorf("the failures are %v, %v", failures, err)
	}
}

func checkDeath(t *testing.T, a, b Spool) {
	publish(t, a, job, "job")
	_, claim, err := a.Next(t.Context(), Job)
	must(t, err)
	publish(t, a, job.Name(Frontier), "half way")
	if _, _, err := b.Next(t.Context(), Job); !errors.Is(err, ErrGone) {
		t.Fatalf("a held job is offered: %v", err)
	}
	die(a, claim)
	eventually(t, "the job is offered again", func() bool {
		_, claim, err = b.Next(t.Context(), Job)
		return err == nil
	})
	wantText(t, b, job.Name(Frontier), "half way")
	must(t, claim.Done())
	wantList(t, b, Frontier)
}

func checkLease(t *testing.T, a, b Spool) {
	lease, err := a.Lease(t.Context(), "::1", time.Second)
	must(t, err)
	if _, err := b.Lease(t.Context(), "::1", 0); !errors.Is(err, ErrBusy) || !lease.Rest().Since.IsZero() {
		t.Fatalf("a second lease gives %v; the first owes %v", err, lease.Rest())
	}
	eventually(t, "the holder hears of the other", lease.Wanted)
	ended := time.Now()
	must(t, lease.Release(Rest{ended, 2 * time.Second, time.Hour}))
	lease, err = b.Lease(t.Context(), "::1", time.Minute)
	must(t, err)
	if rest := lease.Rest(); rest.Since.Before(ended.Add(-time.Millisecond)) || rest.Delay != 2*time.Second || rest.Pause != time.Hour {
		t.Errorf("after a release, the rest is %v", rest)
	}
	died := time.Now()
	die(b, lease)
	eventually(t, "the lease is free again", func() bool {
		lease, err = a.Lease(t.Context(), "::1", 0)
		return err == nil
	})
	if rest := lease.Rest(); rest.Since.Before(died) || rest.Delay != time.Minute || rest.Pause < 50*time.Minute {
		t.Errorf("after a death, the rest is %v", rest)
	}
	must(t, lease.Release(Rest{}))
}

func checkProgress(t *testing.T, a, b Spool) {
	want := []Progress{{Site: 1, Stage: Retrieving, Pages: 2}, {Site: 2, Stage: Updating}}
	for _, p := range []Progress{want[1], {Site: 1, Stage: Retrieving, Pages: 1, Problem: "a longer record"}, want[0]} {
		must(t, a.Report(t.Context(), p))
	}
	if got, err := b.Progress(t.Context()); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

// A file that is put off more often than MaxTries still gets done; one that keeps failing is set aside.
func checkWorkers(t *testing.T, a, b Spool) {
	publish(t, a, dump1, "")
	publish(t, a, dump2, "")
	must(t, post(t.Context(), a, triesKey(dump2), tries{Count: MaxTries - 2}))
	var mu sync.Mutex
	tried := map[Name]int{}
	work := Work{Stage: Parsing, Kind: Dump, AtOnce: 2, Log: slog.New(slog.DiscardHandler), Do: func(_ context.Context, name Name, claim Claim) error {
		mu.Lock()
		defer mu.Unlock()
		if tried[name]++; name == dump2 {
			return errors.New("no luck")
		} else if tried[name] <= MaxTries+1 {
			return Later(time.Millisecond)
		}
		return claim.Done()
	}}
	ctx, stop := context.WithCancel(t.Context())
	var workers sync.WaitGroup
	defer workers.Wait()
	defer stop()
	workers.Go(func() { work.Run(ctx, a) })
	workers.Go(func() { work.Run(ctx, b) })
	eventually(t, "both files are gone, and both workers show", func() bool {
		names, _ := a.List(ctx, Dump)
		shown, _ := a.Workers(ctx)
		return len(names) == 0 && len(shown) == 2
	})
	stop()
	workers.Wait()
	failures, err := b.Failures(t.Context())
	if err != nil || len(failures) != 1 || failures[0].File != dump2.String() || !strings.Contains(failures[0].Reason, "no luck") || tried[dump2] != 2 {
		t.Errorf("after %v, the failures are %v, %v", tried, failures, err)
	}
	if shown, err := a.Workers(t.Context()); err != nil || len(shown) > 0 {
		t.Errorf("stopped workers show: %v, %v", shown, err)
	}
}
