package crawl

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	"pgregory.net/rapid"

	"webindex/pkg/home"
	"webindex/pkg/page"
	"webindex/pkg/session"
	"webindex/pkg/site"
	"webindex/pkg/spool"
)

// generated is a site made from a seed, with the truth about it.
type generated struct {
	delay, crawlDelay time.Duration
	disallowed        []string
	pages             map[string]http.HandlerFunc
	leads             map[string][]string // to paths on its own host
}

func (g *generated) mayFetch(path string) bool {
	return strings.HasPrefix(path, "/in/") && !strings.HasPrefix(path, "/in/x/") &&
		!slices.ContainsFunc(g.disallowed, func(rule string) bool { return strings.HasPrefix(path, rule) })
}

func (g *generated) reach(path string, reached map[string]bool) {
	if g.mayFetch(path) && !reached[path] {
		reached[path] = true
		for _, next := range g.leads[path] {
			g.reach(next, reached)
		}
	}
}

func generate(t *rapid.T, foreign string) *generated {
	paths := []string{"/in/", "/in/a", "/in/ab", "/in/b", "/in/b/c", "/in/d", "/in/x/e", "/inside", "/out"}
	delays := rapid.SampledFrom([]time.Duration{0, 2 * time.Millisecond, 7 * time.Millisecond})
	g := &generated{
		delay: delays.Draw(t, "delay"), crawlDelay: delays.Draw(t, "Crawl-delay"), pages: routes{}, leads: map[string][]string{},
		disallowed: rapid.SliceOfN(rapid.SampledFrom(paths[1:]), 0, 2).Draw(t, "disallowed"),
	}
	rules := fmt.Sprintf("User-agent: *\nDisallow: /\n\nUser-agent: webindex\nCrawl-delay: %g\n", g.crawlDelay.Seconds())
	for _, rule := range g.disallowed {
		rules += "Disallow: " + rule + "\n"
	}
	listed := rapid.SampledFrom(paths).Draw(t, "listed")
	g.pages["/robots.txt"], g.pages["/sitemap.xml"] = text("text/plain", rules), text("text/xml", "<urlset><url><loc>"+listed+"</loc></url></urlset>")
	g.leads["sitemap"] = []string{listed}
	for _, path := range paths {
		to := rapid.SliceOfN(rapid.SampledFrom(paths), 1, 5).Draw(t, "links")
		g.pages[path], g.leads[path] = links(append(to, foreign)...), to
		if path != "/in/" && to[0] != path && rapid.IntRange(0, 3).Draw(t, "kind") == 0 {
			g.pages[path], g.leads[path] = redirect(302, to[0]), to[:1]
		}
	}
	return g
}

// Invariant 5: no request goes against robots.txt or outside a scope, and none
// comes sooner than the delay, for sites on one address crawled by separate crawlers.
func TestPoliteness(t *testing.T) {
	session.Property(t, 15, func(rt *rapid.T) {
		var mu sync.Mutex
		sites := map[string]*generated{}
		dispatch := func(w http.ResponseWriter, r *http.Request) {
			mu.Lock()
			defer mu.Unlock()
			if g := sites[r.Host]; g != nil && g.pages[r.URL.Path] != nil {
				g.pages[r.URL.Path](w, r)
			}
		}
		w, r := serve(t, routes{"*": dispatch, "/robots.txt": dispatch, "/sitemap.xml": dispatch}), newRig(t)
		crawlers := []*Crawler{r.crawler(), r.crawler()}
		var runs []func() error
		for i := range rapid.IntRange(1, 4).Draw(rt, "sites") {
			job := jobFor(w.named(fmt.Sprintf("s%d.test", i), "/in/"))
			g := generate(rt, string(w.named("foreign.test", "/in/a")))
			sites[job.Scope.Site.Root.Host()] = g
			job.Scope.Site.Settings.Delay, job.Scope.Site.Settings.Exclude = site.Duration(g.delay), []site.Pattern{"x/"}
			stamp, c := r.queue(job), rapid.SampledFrom(crawlers).Draw(rt, "crawler")
			runs = append(runs, func() error { return runOn(t.Context(), c, stamp) })
		}
		var group errgroup.Group
		for _, run := range runs {
			group.Go(run)
		}
		must(t, group.Wait())
		for _, c := range crawlers {
			must(t, c.Close())
		}
		fetched := map[string]map[string]bool{}
		var last hit
		var owed time.Duration
		for _, h := range w.log() {
			g := sites[h.host]
			if g == nil || h.target != "/robots.txt" && (fetched[h.host] == nil || h.target != "/sitemap.xml" && !g.mayFetch(h.target)) {
				rt.Fatalf("requested %s%s", h.host, h.target)
			}
			delay := max(g.delay, g.crawlDelay)
			if h.target == "/robots.txt" {
				delay, fetched[h.host] = g.delay, map[string]bool{}
			} else if h.target != "/sitemap.xml" {
				fetched[h.host][h.target] = true
			}
			if gap := h.began.Sub(last.ended); gap < max(delay, owed) {
				rt.Fatalf("%s%s came %v after %s%s, want %v", h.host, h.target, gap, last.host, last.target, max(delay, owed))
			}
			last, owed = h, delay
		}
		for host, g := range sites {
			want := map[string]bool{}
			g.reach("/in/", want)
			if g.reach(g.leads["sitemap"][0], want); len(fetched[host]) != len(want) {
				rt.Fatalf("%s: fetched %v, want %v", host, fetched[host], want)
			}
		}
	})
}

func TestHostNamesShareOneConnectionAndTakeTurns(t *testing.T) {
	t.Parallel()
	w, r := serve(t, routes{"*": links(numbered("/p", 6)...)}), newRig(t)
	c := r.crawler()
	var stamps []spool.Stamp
	for _, host := range []string{"a.test", "b.test"} {
		job := jobFor(w.named(host, "/"))
		job.Scope.Site.Settings.Delay = site.Duration(60 * time.Millisecond)
		stamps = append(stamps, r.queue(job))
	}
	var group errgroup.Group
	for _, stamp := range stamps {
		group.Go(func() error { return runOn(t.Context(), c, stamp) })
	}
	must(t, group.Wait())
	must(t, c.Close())
	changes, hits := 0, w.log()
	for i, h := range hits[1:] {
		if h.host != hits[i].host {
			changes++
		}
		if h.open != 1 {
			t.Errorf("%d connections were open", h.open)
		}
	}
	if changes < len(hits)/3 {
		t.Errorf("the sites changed places %d times in %d requests", changes, len(hits))
	}
}

func TestConnections(t *testing.T) {
	t.Parallel()
	for _, byAddress := range []bool{false, true} {
		var inFlight, most atomic.Int64
		full := make(chan struct{})
		fill := sync.OnceFunc(func() { close(full) })
		w, r := serve(t, routes{"/": links(numbered("p", 12)...), "*": func(_ http.ResponseWriter, r *http.Request) {
			n := inFlight.Add(1)
			defer inFlight.Add(-1)
			if n >= 3 {
				most.Store(max(n, most.Load()))
				time.AfterFunc(30*time.Millisecond, fill)
			}
			select {
			case <-full:
			case <-r.Context().Done():
			}
		}}), newRig(t)
		job := jobFor(w.url("/"))
		if connections := 3; byAddress {
			job.Scope.Site.Settings = site.DefaultSettings()
			r.home.Settings.Crawl.Addresses = map[string]home.AddressPace{"127.0.0.0/8": {Delay: new(site.Duration(0)), Connections: &connections}}
		} else {
			job.Scope.Site.Settings.Connections = connections
		}
		if end := r.crawl(job).end; most.Load() != 3 || end.Delay != 0 {
			t.Errorf("by address %v: %d requests at once with a delay of %s", byAddress, most.Load(), end.Delay)
		}
	}
}

func gaps(w *web, from string) (gaps []time.Duration) {
	hits := w.log()
	for i := slices.IndexFunc(hits, func(h hit) bool { return h.target == from }) + 1; i < len(hits); i++ {
		gaps = append(gaps, hits[i].began.Sub(hits[i-1].ended))
	}
	return gaps
}

func TestCrawlDelayHoldsAtAFastAddress(t *testing.T) {
	t.Parallel()
	w, r := serve(t, routes{"/robots.txt": text("text/plain", "User-agent: *\nCrawl-delay: 0.05"), "*": links("/a", "/b")}), newRig(t)
	r.home.Settings.Crawl.Addresses = map[string]home.AddressPace{"127.0.0.1": {Delay: new(site.Duration(0)), Connections: new(4)}}
	job := jobFor(w.url("/"))
	job.Scope.Site.Settings = site.DefaultSettings()
	if r.crawl(job); slices.Min(gaps(w, "/robots.txt")) < 50*time.Millisecond {
		t.Errorf("gaps of %v", gaps(w, "/robots.txt"))
	}
}

func TestPauses(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		busy http.HandlerFunc
		want time.Duration
	}{
		"429":         {status(429), time.Second},
		"Retry-After": {status(503, "Retry-After", "2"), 2 * time.Second},
		"slow":        {func(w http.ResponseWriter, r *http.Request) { time.Sleep(2 * time.Second); status(500)(w, r) }, 400 * time.Millisecond},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var tried atomic.Bool
			w := serve(t, routes{"/": links("a"), "/a": func(w http.ResponseWriter, r *http.Request) {
				if tried.Swap(true) {
					links()(w, r)
				} else {
					c.busy(w, r)
				}
			}})
			if newRig(t).crawl(jobFor(w.url("/"))).want(outcomes{"/": page.Fetched, "/a": page.Fetched}); gaps(w, "/a")[0] < c.want {
				t.Errorf("paused for %v, want %v", gaps(w, "/a"), c.want)
			}
		})
	}
}

func TestLongPauseOutlastsTheProcess(t *testing.T) {
	t.Parallel()
	w, r := serve(t, routes{"/": links("a", "b"), "/a": status(429, "Retry-After", "7200")}), newRig(t)
	r.crawl(jobFor(w.url("/"))).wantFailure("asked for a pause until")
	before := len(w.log())
	if r.crawl(jobFor(w.named("other.test", "/"))).wantFailure("asked for a pause until"); len(w.log()) > before {
		t.Error("made a request during the pause")
	}
}
