// Package crawl answers: what do we fetch next, and when?
//
// It turns a job into dumps. That takes only the spool and the home's settings,
// and no database, so a job can run on any machine.
package crawl

import (
	"context"
	"errors"
	"log/slog"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"webindex/pkg/crawl/fetch"
	"webindex/pkg/extract"
	"webindex/pkg/home"
	"webindex/pkg/site"
	"webindex/pkg/spool"
)

// maxPublishers is how many jobs wait for the disk at a time; each ties up a thread and a few file handles.
const maxPublishers = 32

// helpersPerCore lets a connection run some pages ahead of a long one.
const helpersPerCore = 8

// Crawler runs jobs, many at a time, and keeps them polite together.
type Crawler struct {
	spool      spool.Spool
	client     *fetch.Client
	log        *slog.Logger
	finders    chan *extract.Finder // a few for all jobs, since each keeps large buffers
	helpers    *semaphore.Weighted  // each holds a page whose links are yet to be read
	publishers chan struct{}
	running    atomic.Int64
}

// New prepares a crawler. Close it when its jobs have returned.
func New(h *home.Home, s spool.Spool, log *slog.Logger) (*Crawler, error) {
	client, err := fetch.NewClient(h, s)
	if err != nil {
		return nil, err
	}
	c := &Crawler{
		spool: s, client: client, log: log, helpers: semaphore.NewWeighted(int64(helpersPerCore * runtime.GOMAXPROCS(0))),
		finders: make(chan *extract.Finder, runtime.GOMAXPROCS(0)+1), publishers: make(chan struct{}, maxPublishers),
	}
	for range cap(c.finders) {
		c.finders <- new(extract.Finder)
	}
	return c, nil
}

// Close hands the servers on to other processes.
func (c *Crawler) Close() error { return c.client.Close() }

// Plan says which server a site is on, and how fast it may be crawled before robots.txt has its say.
func (c *Crawler) Plan(ctx context.Context, s *site.Site) fetch.Plan {
	return c.client.Plan(ctx, &fetch.Request{URL: s.Root, Settings: &s.Settings})
}

// Elsewhere reports whether another process is using the plan's server.
func (c *Crawler) Elsewhere(ctx context.Context, plan fetch.Plan) (bool, error) {
	return c.client.Elsewhere(ctx, plan)
}

// Contested reports whether another process has lately asked for a server.
func (c *Crawler) Contested(server spool.Server) bool { return c.client.Contested(server) }

// Job is one crawl of one site.
type Job struct {
	*visitor
	crawler *Crawler
	job     spool.JobHeader

	mu       sync.Mutex
	idle     sync.Cond // a URL was finished, or the crawl was stopped
	state    state
	frontier *frontier
	traps    traps
	parts    parts
	health   health
	busy     int // workers with a URL in hand
	resumed  time.Time
	progress spool.Progress

	shown   atomic.Pointer[spool.Progress] // for when the lock is held over a slow write
	roomMu  sync.Mutex
	roomFor uint32 // the part that the spool last had room for
}

// state is what a crawl has concluded, beyond which URLs are done. It is saved with the frontier.
type state struct {
	Root    site.URL      `json:"root"`    // after any change of address
	Started int           `json:"started"` // how many of the site's starts are done
	Mapped  bool          `json:"mapped"`  // the sitemaps are read
	Spent   time.Duration `json:"spent"`   // by the runs so far
	Pages   int           `json:"pages"`   // URLs requested
	Errors  int           `json:"errors"`
	Answers int           `json:"answers"` // that were no failure, nor a redirect, which may lead to one
	Read    int           `json:"read"`    // answers that were a page
	Real404 bool          `json:"real_404"`
	Barren  string        `json:"barren,omitempty"` // why the first start gave no page
	End     spool.End     `json:"end"`              // without Listed, which the frontier has
}

// Open reads a job that the caller has claimed, and how far earlier runs came with it.
func (c *Crawler) Open(ctx context.Context, stamp spool.Stamp) (*Job, error) {
	j := &Job{crawler: c, frontier: newFrontier()}
	j.idle.L = &j.mu
	file, err := c.spool.Open(ctx, stamp.Name(spool.Job))
	if err != nil {
		return nil, err
	}
	j.job, err = spool.ReadJob(file, j.frontier.addKnown)
	if err = errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	if j.job.Stamp != stamp {
		return nil, misnamed(j.job.Name(spool.Job))
	}
	j.visitor = newVisitor(c, j.job.Scope)
	j.state = state{Root: j.job.Scope.Site.Root, End: spool.End{Started: time.Now().UTC()}}
	if err := j.resume(ctx); err != nil {
		return nil, err
	}
	j.frontier.review(j.placer, &j.traps)
	j.state.End.Delay = 0 // the operator may have lifted it since; checkRoot works it out again
	j.progress = spool.Progress{Site: stamp.Site, Crawl: stamp.Crawl, Stage: spool.Retrieving}
	j.resumed = time.Now()
	j.show()
	return j, nil
}

// Header is the job's header, with the address that the crawl has adopted.
func (j *Job) Header() spool.JobHeader {
	header := j.job
	header.Scope = j.scope
	return header
}

// Progress may be called while the job runs, and never waits.
func (j *Job) Progress() spool.Progress {
	if j.mu.TryLock() {
		j.show()
		j.mu.Unlock()
	}
	p := *j.shown.Load()
	p.At = time.Now()
	return p
}

func (j *Job) show() {
	p := j.progress
	// Time between runs is left out, so that the rate is the crawl's own.
	p.Root, p.Started = j.state.Root, j.resumed.Add(-j.state.Spent)
	p.Pages, p.Errors, p.Delay = j.state.Pages, j.state.Errors, j.state.End.Delay
	if !p.Done {
		p.Queued = j.frontier.pending
	}
	j.shown.Store(&p)
}

// ending stops a crawl for good: the site has failed, or a limit is reached.
type ending struct{ failure, cut string }

func (e ending) Error() string { return e.failure + e.cut }

// Run crawls until the crawl ends, well or badly, and has published its last
// part. If ctx ends first or this machine fails, Run publishes what it has and
// gives the error; the job can then be opened again, and goes on from there.
func (j *Job) Run(ctx context.Context) (spool.End, error) {
	j.crawler.running.Add(1)
	defer j.crawler.running.Add(-1)
	limit := j.scope.Site.Settings.MaxTime
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	running, cancel := context.WithTimeoutCause(running, limit.Std()-j.state.Spent, ending{cut: "max-time, " + limit.String()})
	defer cancel()
	// The part in hand is finished after a signal, but not once the job may be another's.
	lasting, abandon := context.WithCancelCause(context.WithoutCancel(ctx))
	defer abandon(nil)
	checkLost := func() {
		if errors.Is(context.Cause(ctx), spool.ErrLost) {
			abandon(spool.ErrLost)
		}
	}
	defer context.AfterFunc(ctx, checkLost)()
	j.startParts(lasting, stop)
	err := j.crawl(running)
	checkLost()

	j.mu.Lock()
	defer j.mu.Unlock()
	defer j.show()
	verdict, ended := errors.AsType[ending](err)
	if err != nil && !ended {
		return spool.End{}, errors.Join(err, j.closeParts(nil))
	}
	end, err := j.conclude(verdict)
	if err = errors.Join(err, j.closeParts(&end)); err == nil {
		j.progress.Done, j.progress.Problem = true, end.Failure
		if end.Failure == "" && end.Cut != "" {
			j.progress.Problem = "stopped at " + end.Cut
		}
	}
	return end, err
}

func (j *Job) crawl(ctx context.Context) error {
	if err := j.awaitRoom(ctx, j.parts.number); err != nil {
		return err
	}
	if err := j.checkRoot(ctx); err != nil {
		return err
	}
	switch j.job.Mode {
	case spool.SinglePage:
		return j.visitOnly(ctx)
	case spool.ChangedCrawl:
		return j.drain(ctx)
	}
	for _, step := range [...]func(context.Context) error{j.visitStarts, j.readSitemaps, j.drain, j.probe} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// checkRoot reads the site's robots.txt, without which the site is postponed.
func (j *Job) checkRoot(ctx context.Context) error {
	rules, err := j.rulesFor(ctx, j.scope.Site.Root, j.reach)
	if err != nil {
		return postpone(ctx, err)
	}
	plan := j.client.Plan(ctx, j.request(j.scope.Site.Root, rules))
	j.mu.Lock()
	defer j.mu.Unlock()
	j.state.End.Delay = site.Duration(plan.Delay)
	return nil
}

// isOurs reports whether an error comes of this machine or of being stopped, and so says nothing about the site.
func isOurs(ctx context.Context, err error) bool {
	return err != nil && (ctx.Err() != nil || errors.As(err, new(fetch.Local)))
}

// postpone ends the crawl over an error of the site's.
func postpone(ctx context.Context, err error) error {
	if isOurs(ctx, err) {
		return err
	}
	return ending{failure: err.Error()}
}

// conclude records the failures that were waiting for a second try, and makes the crawl's end.
func (j *Job) conclude(verdict ending) (spool.End, error) {
	err := j.recordRetries()
	end := j.state.End
	end.Finished, end.Requests = time.Now().UTC(), end.Requests+int(j.requests.Load())
	if verdict.cut != "" {
		end.Cut = verdict.cut
	}
	switch {
	case verdict.failure != "":
		end.Failure = verdict.failure
	case j.state.Answers == 0 && j.health.last != "":
		end.Failure = j.health.last
	case j.state.Read == 0 && !j.frontier.keeps:
		// Where the catalog keeps pages, their going is its to judge.
		end.Failure = j.state.Barren
	}
	end.Failure = strings.TrimPrefix(end.Failure, string(j.state.Root)+": ") // whoever shows it names the site
	end.Listed = j.frontier.listedURLs()
	return end, err
}
