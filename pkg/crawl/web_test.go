package crawl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"webindex/pkg/dump"
	"webindex/pkg/home"
	"webindex/pkg/page"
	"webindex/pkg/site"
	"webindex/pkg/spool"
)

// hit is a request as the server saw it.
type hit struct {
	method, host, target string
	header               http.Header
	began, ended         time.Time
	open                 int // connections at the time
}

// web is a scripted server that logs each request. Paths without a route are not found.
type web struct {
	*httptest.Server
	mu     sync.Mutex
	routes routes
	hits   []*hit
	conns  int
	open   int
}

// routes are by path and query, else by path, else "*".
type routes map[string]http.HandlerFunc

func newWeb(t testing.TB, r routes) *web {
	w := &web{routes: r}
	w.Server = httptest.NewUnstartedServer(w)
	w.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	w.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		w.mu.Lock()
		defer w.mu.Unlock()
		switch state {
		case http.StateNew:
			w.conns, w.open = w.conns+1, w.open+1
		case http.StateClosed, http.StateHijacked:
			w.open--
		}
	}
	t.Cleanup(w.Close)
	return w
}

func serve(t testing.TB, r routes) *web {
	w := newWeb(t, r)
	w.Start()
	return w
}

func (w *web) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	w.mu.Lock()
	h := &hit{method: r.Method, host: r.Host, target: r.URL.RequestURI(), header: r.Header, began: time.Now(), open: w.open}
	w.hits = append(w.hits, h)
	handler := http.NotFound
	for _, key := range []string{"*", r.URL.Path, h.target} {
		if w.routes[key] != nil && (key != "*" || r.URL.Path != "/robots.txt" && r.URL.Path != "/sitemap.xml") {
			handler = w.routes[key]
		}
	}
	w.mu.Unlock()
	handler(out, r)
	w.mu.Lock()
	defer w.mu.Unlock()
	h.ended = time.Now() // a small response is sent only after this
}

func (w *web) log() (hits []hit) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, h := range w.hits {
		hits = append(hits, *h)
	}
	return hits
}

func (w *web) connections() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.conns
}

// asked lists the requests, but those for robots.txt and /sitemap.xml.
func (w *web) asked() (targets []string) {
	for _, h := range w.log() {
		if h.method != http.MethodGet {
			targets = append(targets, h.method+" "+h.target)
		} else if h.target != "/robots.txt" && h.target != "/sitemap.xml" {
			targets = append(targets, h.target)
		}
	}
	return targets
}

func (w *web) url(target string) site.URL { return site.URL(w.URL + target) }

// named is the URL under a host name that the tests' settings map to loopback.
func (w *web) named(host, target string) site.URL {
	return site.URL(strings.Replace(w.URL, "127.0.0.1", host, 1) + target)
}

func text(contentType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		_, _ = io.WriteString(w, body)
	}
}

func linking(hrefs ...string) string {
	var b strings.Builder
	for _, href := range hrefs {
		fmt.Fprintf(&b, `<a href="%s">link</a> `, href)
	}
	return b.String()
}

func html(body string) http.HandlerFunc      { return text("text/html", body) }
func links(hrefs ...string) http.HandlerFunc { return html("<p>A page. " + linking(hrefs...)) }

func status(code int, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for header := range slices.Chunk(headers, 2) {
			w.Header().Set(header[0], header[1])
		}
		w.WriteHeader(code)
	}
}

func redirect(code int, to string) http.HandlerFunc { return status(code, "Location", to) }

// rig is a home with its spool.
type rig struct {
	t     testing.TB
	home  *home.Home
	spool spool.Spool
	jobs  site.ID
}

func newRig(t testing.TB) *rig {
	h, err := home.Open(t.TempDir())
	must(t, err)
	h.Settings.Crawl.Hosts = map[string]netip.Addr{"*.test": netip.MustParseAddr("127.0.0.1")}
	s, err := spool.Open(t.Context(), h)
	must(t, err)
	return &rig{t: t, home: h, spool: s}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func jobFor(start site.URL) spool.JobHeader {
	s := site.Site{Root: start.Folder(), Start: start, Settings: site.DefaultSettings()}
	s.Settings.Delay = 0
	return spool.JobHeader{Header: spool.Header{Mode: spool.WholeCrawl, Scope: site.Scope{Site: s}}}
}

func (r *rig) queue(job spool.JobHeader, known ...spool.Known) spool.Stamp {
	r.jobs++
	job.Stamp = spool.Stamp{Site: r.jobs, Crawl: 1}
	draft, err := r.spool.Create(r.t.Context(), job.Name(spool.Job))
	must(r.t, err)
	must(r.t, spool.WriteJob(draft, job, func(yield func(spool.Known, error) bool) {
		for _, k := range known {
			yield(k, nil)
		}
	}))
	must(r.t, draft.Publish())
	return job.Stamp
}

func (r *rig) crawler() *Crawler {
	c, err := New(r.home, r.spool, slog.New(slog.DiscardHandler))
	must(r.t, err)
	return c
}

func runOn(ctx context.Context, c *Crawler, stamp spool.Stamp) error {
	job, err := c.Open(ctx, stamp)
	if err == nil {
		_, err = job.Run(ctx)
	}
	return err
}

func (r *rig) run(ctx context.Context, stamp spool.Stamp) error {
	c := r.crawler()
	return errors.Join(runOn(ctx, c, stamp), c.Close())
}

// result is what a crawl's dumps hold.
type result struct {
	t       testing.TB
	records map[string]page.Record // the last of each URL, by path and query
	count   int
	headers []spool.Header
	end     *spool.End
}

func (r *rig) read(stamp spool.Stamp) *result {
	names, err := r.spool.List(r.t.Context(), spool.Dump)
	must(r.t, err)
	res := &result{t: r.t, records: map[string]page.Record{}}
	for _, name := range names {
		if name.Site != stamp.Site {
			continue
		}
		file, err := r.spool.Open(r.t.Context(), name)
		must(r.t, err)
		reader, err := dump.NewReader(file)
		must(r.t, err)
		var c dump.Capture
		var buffer []byte
		for err = reader.Next(&c, &buffer); err == nil; err = reader.Next(&c, &buffer) {
			res.records[c.Record.URL.Target()], res.count = c.Record, res.count+1
		}
		if !errors.Is(err, io.EOF) {
			r.t.Fatal(err)
		}
		res.headers, res.end = append(res.headers, reader.Header), reader.End
		must(r.t, file.Close())
	}
	return res
}

func (r *rig) crawl(job spool.JobHeader, known ...spool.Known) *result {
	r.t.Helper()
	stamp := r.queue(job, known...)
	must(r.t, r.run(r.t.Context(), stamp))
	return r.read(stamp)
}

type outcomes = map[string]page.Outcome

// want checks that the crawl succeeded with exactly these records.
func (r *result) want(want outcomes) *result {
	r.t.Helper()
	if r.end.Failure != "" {
		r.t.Errorf("the crawl failed: %s", r.end.Failure)
	}
	for target, record := range r.records {
		if record.Outcome != want[target] {
			r.t.Errorf("%s has outcome %d (%s), want %d", target, record.Outcome, record.Reason, want[target])
		}
	}
	for target := range want {
		if _, ok := r.records[target]; !ok {
			r.t.Errorf("%s has no record", target)
		}
	}
	return r
}

func (r *result) wantFailure(part string) {
	r.t.Helper()
	if !strings.Contains(r.end.Failure, part) {
		r.t.Errorf("the crawl's failure is %q, want one with %q", r.end.Failure, part)
	}
}

func (r *result) wantReason(target, part string) {
	r.t.Helper()
	if reason := r.records[target].Reason; !strings.Contains(reason, part) {
		r.t.Errorf("%s has the reason %q, want one with %q", target, reason, part)
	}
}

// known is what a catalog would tell the next crawl.
func (r *result) known(depth func(target string) int) (known []spool.Known) {
	for target, record := range r.records {
		k := spool.Known{URL: record.URL, Depth: depth(target), Kept: record.Outcome == page.Fetched, Validators: record.Validators}
		if record.Outcome == page.Skipped {
			k.Skipped = record.Reason
		}
		known = append(known, k)
	}
	return known
}

func shallow(string) int { return 1 }

func wantAsked(t testing.TB, w *web, want ...string) {
	t.Helper()
	if got := w.asked(); !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		t.Errorf("requested %q, want %q", got, want)
	}
}
