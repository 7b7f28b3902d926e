package retrieve

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"webindex/pkg/home"
	"webindex/pkg/hostdb"
	"webindex/pkg/site"
	"webindex/pkg/spool"
)

// rig is a home with one site: a page that links to p0 to p9.
type rig struct {
	t     *testing.T
	home  *home.Home
	spool spool.Spool
	url   site.URL
	// onRequest is called for each page.
	onRequest atomic.Pointer[func(path string)]

	mu       sync.Mutex
	asked    map[string]int
	problems []string
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	r := &rig{t: t, asked: map[string]int{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.mu.Lock()
		r.asked[request.URL.Path]++
		r.mu.Unlock()
		if hook := r.onRequest.Load(); hook != nil {
			(*hook)(request.URL.Path)
		}
		for i := range 10 {
			fmt.Fprintf(w, `<a href="p%d">page</a>`, i)
		}
	}))
	t.Cleanup(server.Close)
	var err error
	r.home, err = home.Open(t.TempDir())
	r.must(err)
	r.spool, err = spool.Open(t.Context(), r.home)
	r.must(err)
	r.url = site.URL(server.URL + "/")
	r.must(hostdb.With(t.Context(), r.home, func(db *hostdb.Hosts) error {
		_, _, err := db.Add(r.url, site.Overrides{"delay": {"1ms"}})
		return err
	}))
	return r
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) stage(request Request) *Stage {
	problem := func(err error) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.problems = append(r.problems, err.Error())
	}
	return &Stage{
		Home: r.home, Spool: r.spool, Log: slog.New(slog.DiscardHandler), Request: request,
		Problem: problem, NotDue: func(site.URL, time.Time) {}, Ended: func(Crawled) {},
	}
}

func (r *rig) run(request Request) { r.t.Helper(); r.must(r.stage(request).Run(r.t.Context())) }

// interrupt runs until p5 is asked for.
func (r *rig) interrupt() {
	ctx, cancel := context.WithCancel(r.t.Context())
	defer cancel()
	r.onRequest.Store(new(func(path string) {
		if path == "/p5" {
			cancel()
		}
	}))
	if err := r.stage(Request{}).Run(ctx); !errors.Is(err, context.Canceled) {
		r.t.Fatalf("got %v", err)
	}
	r.onRequest.Store(nil)
}

func (r *rig) edit(change func(*hostdb.Host)) (host hostdb.Host) {
	r.must(r.stage(Request{}).editSite(r.t.Context(), 1, func(h *hostdb.Host) { change(h); host = *h }))
	return host
}

// want checks how often the start and the last page were fetched, and that no job is left.
func (r *rig) want(starts, lasts int, crawl uint32) {
	r.t.Helper()
	host := r.edit(func(*hostdb.Host) {})
	jobs, err := r.spool.List(r.t.Context(), spool.Job)
	r.must(err)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.asked["/"] != starts || r.asked["/p9"] != lasts || host.Health.Crawl != crawl || len(jobs) > 0 {
		r.t.Errorf("after crawl %d, with the jobs %v, the server has had %v", host.Health.Crawl, jobs, r.asked)
	}
}

func TestCopiesShareTheWork(t *testing.T) {
	r := newRig(t)
	var copies sync.WaitGroup
	for range 4 {
		copies.Go(func() {
			if err := r.stage(Request{}).Run(t.Context()); err != nil {
				t.Error(err)
			}
		})
	}
	copies.Wait()
	r.want(1, 1, 1)
}

func TestNamedSiteIsWaitedFor(t *testing.T) {
	r := newRig(t)
	holding, proceed := make(chan struct{}), make(chan struct{})
	r.onRequest.Store(new(func(path string) {
		if path == "/p0" {
			close(holding)
			<-proceed
		}
	}))
	first := make(chan error)
	go func() { first <- r.stage(Request{}).Run(t.Context()) }()
	<-holding
	r.run(Request{Force: true})
	time.AfterFunc(300*time.Millisecond, func() { close(proceed) })
	r.run(Request{Sites: []string{string(r.url)}})
	r.want(1, 1, 1)
	r.must(<-first)
}

func TestJobThatWasNotNotedIsNotDoubled(t *testing.T) {
	r := newRig(t)
	_, err := r.stage(Request{}).Queue(t.Context())
	r.must(err)
	r.edit(func(h *hostdb.Host) { h.Queued, h.Early = time.Time{}, true })
	r.run(Request{})
	r.run(Request{})
	r.want(1, 1, 1)
}

func TestEarlyCrawlOutlastsAResume(t *testing.T) {
	r := newRig(t)
	r.interrupt()
	r.edit(func(h *hostdb.Host) { h.Early = true })
	r.run(Request{})
	r.want(1, 1, 1)
	r.run(Request{})
	r.want(2, 2, 2)
}

func TestResumeTakesNewSettings(t *testing.T) {
	r := newRig(t)
	r.interrupt()
	r.edit(func(h *hostdb.Host) { h.Overrides = site.Overrides{"delay": {"0"}, "exclude": {"/p9"}} })
	r.run(Request{})
	if r.want(1, 0, 1); r.edit(func(*hostdb.Host) {}).Health.Delay != 0 {
		t.Error("the crawl kept its old delay")
	}
}

func TestNewWayOfReadingStartsAfresh(t *testing.T) {
	r := newRig(t)
	r.interrupt()
	r.edit(func(h *hostdb.Host) { h.Overrides["comment-links"] = []string{"false"} })
	r.run(Request{})
	r.want(2, 1, 2)
}

func TestRemovedSiteLosesItsJob(t *testing.T) {
	r := newRig(t)
	r.interrupt()
	r.edit(func(h *hostdb.Host) { h.Removing = true })
	r.run(Request{Force: true})
	r.want(1, 0, 0)
}

func TestPeersSiteIsNeverCrawled(t *testing.T) {
	r := newRig(t)
	r.edit(func(h *hostdb.Host) { h.Source = "north" })
	r.run(Request{Force: true, Sites: []string{string(r.url)}})
	r.run(Request{URL: r.url})
	if r.want(0, 0, 0); len(r.problems) != 2 {
		t.Errorf("said %q", r.problems)
	}
}

func TestDamagedFiles(t *testing.T) {
	for _, kind := range []spool.Kind{spool.Job, spool.Frontier} {
		t.Run(string(kind), func(t *testing.T) {
			r := newRig(t)
			r.interrupt()
			path := filepath.Join(r.home.Spool(), spool.Stamp{Site: 1, Crawl: 1}.Name(kind).String())
			data, err := os.ReadFile(path)
			r.must(err)
			data[len(data)-7] ^= 1
			r.must(os.WriteFile(path, data, 0o600))
			r.run(Request{})
			r.run(Request{})
			if r.want(2, 1, 2); !slices.ContainsFunc(r.problems, func(p string) bool { return strings.Contains(p, filepath.Base(path)) }) {
				t.Errorf("said %q", r.problems)
			}
		})
	}
}

func TestWorker(t *testing.T) {
	r := newRig(t)
	_, err := r.stage(Request{}).Queue(t.Context())
	r.must(err)
	addr, _ := r.url.Addr()
	lease, err := r.spool.Lease(t.Context(), spool.ServerAt(addr), 0)
	r.must(err)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	stage := r.stage(Request{})
	stage.Ended = func(Crawled) { cancel() }
	done := make(chan error)
	go func() { done <- stage.Work(ctx) }()
	for !lease.Wanted() {
		time.Sleep(10 * time.Millisecond)
	}
	if len(stage.Progress()) > 0 {
		t.Error("a job whose server is busy ties up the worker")
	}
	r.must(lease.Release(spool.Rest{}))
	r.must(<-done)
	r.want(1, 1, 0)
}
