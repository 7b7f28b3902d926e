package crawl

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"webindex/pkg/page"
	"webindex/pkg/site"
	"webindex/pkg/spool"
)

func gzipped(body string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = w.Write([]byte(body))
	_ = w.Close()
	return b.String()
}

func TestScopeAndRobots(t *testing.T) {
	t.Parallel()
	w := serve(t, routes{
		"/robots.txt": text("text/plain", "User-agent: *\nDisallow: /docs/private"),
		"/docs/": html(linking("a?utm_source=x#top", "private/p", "old/x", "inner/x", "taken-down", "/other", "http://elsewhere.test/", "photo.png", "data", "gone", "secret", "hop") +
			`<a rel=nofollow href=never>x</a><link rel=canonical href="main">`),
		"/docs/a": links(), "/docs/main": links(), "/docs/photo.png": text("image/png", "x"), "/docs/data": text("application/zip", "x"),
		"/docs/gone": status(410), "/docs/secret": status(401), "/docs/hop": redirect(302, "private/q"),
	})
	job := jobFor(w.url("/docs/"))
	job.Scope.Site.Settings.Exclude = []site.Pattern{"old/"}
	job.Scope.Inner = []site.Bounds{{Root: w.url("/docs/inner/")}}
	job.Scope.Blocks = []site.Block{{URL: w.url("/docs/taken-down")}}
	r := newRig(t)
	r.home.Settings.Crawl.ContactURL, r.home.Settings.Crawl.From = "https://search.test/bot", "op@search.test"
	r.crawl(job).want(outcomes{
		"/docs/": page.Fetched, "/docs/a": page.Fetched, "/docs/main": page.Fetched, "/docs/private/p": page.Disallowed, "/docs/private/q": page.Disallowed,
		"/docs/photo.png": page.File, "/docs/data": page.File, "/docs/gone": page.Gone, "/docs/secret": page.Protected, "/docs/hop": page.MovedTemporarily,
	}).wantReason("/docs/private/p", "robots.txt line 2")
	wantAsked(t, w, "/docs/", "/docs/a", "/docs/main", "HEAD /docs/photo.png", "/docs/data", "/docs/gone", "/docs/secret", "/docs/hop")
	header := w.log()[0].header
	if agent := header.Get("User-Agent"); !strings.HasPrefix(agent, "webindex/") || !strings.HasSuffix(agent, "(+https://search.test/bot)") || header.Get("From") != "op@search.test" {
		t.Errorf("sent %v", header)
	}
	if w.connections() == len(w.log()) {
		t.Error("no connection was used twice")
	}
}

func TestRobotsAnswers(t *testing.T) {
	t.Parallel()
	other := serve(t, routes{"/robots.txt": text("text/plain", "")})
	for name, c := range map[string]struct {
		robots  http.HandlerFunc
		failure string
	}{
		"forbidden":  {status(403), ""},
		"loop":       {redirect(302, "/robots.txt"), ""},
		"endless":    {endless, ""},
		"overloaded": {status(429), "robots.txt: the server answered 429"},
		"broken":     {status(500), "robots.txt: the server answered 500"},
		"moved":      {redirect(301, "/rules"), "is disallowed by robots.txt line 2"},
		"private":    {redirect(301, string(other.named("other.test", "/robots.txt"))), "another host at a private address"},
	} {
		w := serve(t, routes{"/robots.txt": c.robots, "/rules": text("text/plain", "User-agent: *\nDisallow: /"), "/": links()})
		result := newRig(t).crawl(jobFor(w.url("/")))
		if result.wantFailure(c.failure); slices.Contains(w.asked(), "/") != (c.failure == "") {
			t.Errorf("%s: requested %q", name, w.asked())
		}
	}
	if len(other.log()) > 0 {
		t.Error("followed a redirect to another host's private address")
	}
}

func TestCookiesAndRedirects(t *testing.T) {
	t.Parallel()
	gate := func(cookie string, without, with http.HandlerFunc) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if _, err := r.Cookie(cookie); err != nil {
				without(w, r)
			} else {
				with(w, r)
			}
		}
	}
	w := serve(t, routes{
		"/":       gate("a", status(302, "Set-Cookie", "a=1", "Location", "/"), links("member", "old", "self", "ping", "chain?0", "refresh", "away")),
		"/member": gate("b", redirect(302, "/greet"), links()), "/greet": status(302, "Set-Cookie", "b=1", "Location", "/member"),
		"/old": redirect(301, "/new"), "/new": links(), "/self": redirect(302, "/self"),
		"/ping": redirect(302, "/pong"), "/pong": redirect(302, "/ping"), "/away": redirect(301, "http://elsewhere.test/"),
		"/refresh": html(`<meta http-equiv=refresh content="0; url=there">`), "/there": links(),
		"/chain": func(w http.ResponseWriter, r *http.Request) { redirect(302, "/chain?"+r.URL.RawQuery+"0")(w, r) },
	})
	job := jobFor(w.url("/"))
	job.Scope.Site.Settings.MaxRedirects, job.Scope.Site.Settings.Delay = 2, 1
	want := outcomes{
		"/": page.Fetched, "/member": page.Fetched, "/greet": page.MovedTemporarily, "/old": page.MovedPermanently, "/new": page.Fetched,
		"/self": page.Failed, "/ping": page.MovedTemporarily, "/pong": page.MovedTemporarily, "/away": page.MovedPermanently,
		"/refresh": page.Fetched, "/there": page.Fetched,
		"/chain?0": page.MovedTemporarily, "/chain?00": page.MovedTemporarily, "/chain?000": page.MovedTemporarily, "/chain?0000": page.Skipped,
	}
	first := newRig(t).crawl(job).want(want)
	if again := newRig(t).crawl(job, first.known(shallow)...); len(again.records) != len(want) {
		t.Errorf("the second crawl has %d records, want %d", len(again.records), len(want))
	}
}

func TestStartRedirects(t *testing.T) {
	t.Parallel()
	var w *web
	toWWW := func(next http.HandlerFunc) http.HandlerFunc {
		return func(out http.ResponseWriter, r *http.Request) {
			if strings.HasPrefix(r.Host, "www.") {
				next(out, r)
			} else {
				redirect(301, "http://www."+r.Host+r.URL.Path)(out, r)
			}
		}
	}
	w = serve(t, routes{
		"/robots.txt": toWWW(text("text/plain", "")), "/a": toWWW(links()), "/known": toWWW(links()),
		"/":       toWWW(func(out http.ResponseWriter, r *http.Request) { links(string(w.named("a.test", "/a")))(out, r) }),
		"/moved/": redirect(302, "http://new.test/a;b"), "/part/": links("b"), "/part/b": toWWW(links()),
	})
	result := newRig(t).crawl(jobFor(w.named("a.test", "/")), spool.Known{URL: w.named("a.test", "/known")})
	result.want(outcomes{"/": page.Fetched, "/a": page.Fetched, "/known": page.Fetched})
	if root := w.named("www.a.test", "/"); result.headers[0].Scope.Site.Root != root || result.records["/known"].URL != root+"known" || result.end.Starts[0] != root {
		t.Errorf("did not adopt %s: %+v", root, result.records)
	}
	newRig(t).crawl(jobFor(w.named("www.a.test", "/moved/"))).wantFailure("hostmanage add 'http://new.test/a;b'")
	result = newRig(t).crawl(jobFor(w.named("a.test", "/part/"))).want(outcomes{"/part/": page.Fetched, "/part/b": page.Fetched})
	if got := result.records["/part/b"].URL; got != w.named("a.test", "/part/b") {
		t.Errorf("a page that redirects to its twin is recorded as %s", got)
	}
}

func TestStartFile(t *testing.T) {
	t.Parallel()
	listing := func(folder string, names ...string) http.HandlerFunc {
		return html("<title>Index of " + folder + "</title>" + linking(names...))
	}
	w := serve(t, routes{
		"/~ann/": links("1", "2", "3", "/~eve/"), "/~ann/1": links(), "/~ann/2": links(), "/~ann/3": links(),
		"/~bob/": listing("/~bob/", "draft"), "/~bob/home.htm": links(), "/~bob/store.html": links(),
		"/~cy/": status(403), "/~cy/index.html": links(),
		"/~di/": listing("/~di/", "notes"), "/~di/notes": links(),
	})
	job := jobFor(w.url("/"))
	job.Scope.Site.Starts = []site.URL{w.url("/~ann/"), w.url("/~bob/"), w.url("/~cy/"), w.url("/~di/")}
	job.Scope.Site.Settings.MaxPages, job.Scope.Site.Settings.Delay = 3, 1
	result := newRig(t).crawl(job).want(outcomes{
		"/~ann/": page.Fetched, "/~ann/1": page.Fetched, "/~ann/2": page.Fetched, "/~ann/3": page.Skipped,
		"/~bob/": page.Listing, "/~bob/home.htm": page.Fetched, "/~cy/": page.Protected, "/~cy/index.html": page.Fetched,
		"/~di/": page.Fetched, "/~di/notes": page.Fetched,
	})
	if end := result.end; len(end.Starts) != 6 || !slices.Contains(end.Starts, w.url("/~bob/home.htm")) || !strings.Contains(end.Cut, "/~ann/") {
		t.Errorf("ended with %+v", end)
	}
}

func TestSitemaps(t *testing.T) {
	t.Parallel()
	other := serve(t, routes{})
	r := routes{"*": links()}
	w := serve(t, r)
	r["/robots.txt"] = text("text/plain", fmt.Sprintf("User-agent: *\nDisallow: /hidden\nSitemap: %s/index.xml\nSitemap: %s\nSitemap: /hidden.xml", w.URL, other.named("other.test", "/s.xml")))
	r["/index.xml"] = text("text/xml", "<sitemapindex><sitemap><loc>/one.xml.gz</loc></sitemap><sitemap><loc>/index.xml</loc></sitemap></sitemapindex>")
	r["/one.xml.gz"] = text("application/gzip", gzipped("<urlset><url><loc>"+w.URL+"/docs/a</loc></url><url><loc>"+w.URL+"/outside</loc></url></urlset>"))
	r["/sitemap.xml"], r["/list.txt"] = redirect(301, "/list.txt"), text("text/plain", w.URL+"/docs/b\r\n")
	end := newRig(t).crawl(jobFor(w.url("/docs/"))).want(outcomes{"/docs/": page.Fetched, "/docs/a": page.Fetched, "/docs/b": page.Fetched}).end
	wantAsked(t, w, "/docs/", "/docs/a", "/docs/b", "/index.xml", "/one.xml.gz", "/list.txt")
	if len(end.Listed) != 2 || end.SitemapFailed || len(other.log()) > 0 {
		t.Errorf("ended with %+v; the other host had %d requests", end, len(other.log()))
	}
	broken := serve(t, routes{"/": links(), "/sitemap.xml": status(500)})
	if !newRig(t).crawl(jobFor(broken.url("/"))).end.SitemapFailed {
		t.Error("a sitemap that fails counts as an empty one")
	}
	for robots, failed := range map[string]bool{"Sitemap: /sitemap.xml": true, "": false} {
		notices := serve(t, routes{"/": links(), "/sitemap.xml": text("text/html", "<p>Back soon"), "/robots.txt": text("text/plain", robots)})
		if got := newRig(t).crawl(jobFor(notices.url("/"))).end.SitemapFailed; got != failed {
			t.Errorf("with robots.txt %q, a web page in the sitemap's place is a failure: %v", robots, got)
		}
	}
}

func TestProbes(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		routes routes
		want   int
	}{
		{routes{"*": html("Nothing here")}, 3},
		{routes{"/": links()}, 1},
		{routes{"/": links("missing")}, 0},
		{routes{"*": html("Nothing here"), "/robots.txt": text("text/plain", "User-agent: *\nDisallow: /\nAllow: /$")}, 0},
	} {
		job := jobFor(serve(t, c.routes).url("/"))
		job.Probe = true
		probes := 0
		for _, record := range newRig(t).crawl(job).records {
			if record.Flags&page.Probe != 0 {
				probes++
			}
		}
		if probes != c.want {
			t.Errorf("made %d probes, want %d", probes, c.want)
		}
	}
}

func TestRecrawl(t *testing.T) {
	t.Parallel()
	var second atomic.Bool
	validated := func(header, condition, value string, body http.HandlerFunc) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if w.Header().Set(header, value); second.Load() && r.URL.Path == "/withdrawn" || !second.Load() && r.URL.Path == "/released" {
				w.Header().Set("X-Robots-Tag", "nosnippet")
			}
			if r.Header.Get(condition) == value {
				w.WriteHeader(http.StatusNotModified)
			} else {
				body(w, r)
			}
		}
	}
	tagged := validated("ETag", "If-None-Match", `"1"`, links())
	w := serve(t, routes{
		"/":      validated("ETag", "If-None-Match", `"1"`, links("dated", "plain", "child", "withdrawn", "released")),
		"/dated": validated("Last-Modified", "If-Modified-Since", "Mon, 02 Jan 2006 15:04:05 GMT", links()),
		"/plain": links(), "/new": links(), "/withdrawn": tagged, "/released": tagged,
		"/child": func(w http.ResponseWriter, r *http.Request) {
			if links()(w, r); second.Load() {
				links("new")(w, r)
			}
		},
	})
	job := jobFor(w.url("/"))
	first := newRig(t).crawl(job)
	second.Store(true)
	want := outcomes{"/": page.Unchanged, "/dated": page.Unchanged, "/plain": page.Unchanged, "/child": page.Fetched, "/new": page.Fetched, "/withdrawn": page.Fetched, "/released": page.Fetched}
	again := newRig(t).crawl(job, first.known(shallow)...).want(want)
	for _, target := range []string{"/", "/dated"} {
		if r := again.records[target]; r.Status != http.StatusNotModified || r.Validators != first.records[target].Validators {
			t.Errorf("%s: %+v", target, r)
		}
	}
	job.Mode = spool.ChangedCrawl
	delete(want, "/new")
	newRig(t).crawl(job, first.known(shallow)...).want(want)
	job.Mode, job.Only = spool.SinglePage, w.url("/child")
	newRig(t).crawl(job).want(outcomes{"/child": page.Fetched})
}

func TestKnownFileIsNotDownloadedAgain(t *testing.T) {
	t.Parallel()
	w := serve(t, routes{"/": links("data"), "/data": status(200, "Content-Type", "application/zip", "ETag", `"1"`)})
	job, want := jobFor(w.url("/")), outcomes{"/": page.Unchanged, "/data": page.File}
	newRig(t).crawl(job, newRig(t).crawl(job).known(shallow)...).want(want)
	wantAsked(t, w, "/", "/data", "/", "HEAD /data")
}

func TestDepthAndTime(t *testing.T) {
	t.Parallel()
	w := serve(t, routes{"/": links("a"), "/a": links("b"), "/slow/": drip})
	job := jobFor(w.url("/"))
	job.Scope.Site.Settings.MaxDepth = 1
	newRig(t).crawl(job).want(outcomes{"/": page.Fetched, "/a": page.Fetched, "/b": page.Skipped}).wantReason("/b", "max-depth")
	job = jobFor(w.url("/slow/"))
	must(t, job.Scope.Site.Settings.MaxTime.UnmarshalText([]byte("200ms")))
	if end := newRig(t).crawl(job).end; end.Cut != "max-time, 200ms" {
		t.Errorf("ended with %+v", end)
	}
}

func TestLive(t *testing.T) {
	t.Parallel()
	w := serve(t, routes{"/robots.txt": text("text/plain", "User-agent: *\nDisallow: /no"), "/old": redirect(301, "/new"), "/new": html("Hello")})
	r, scope := newRig(t), jobFor(w.url("/")).Scope
	hops, err := Live(t.Context(), r.home, scope, w.url("/old"))
	if must(t, err); len(hops) != 2 || !strings.HasPrefix(hops[1].Request, "GET /new HTTP/1.1\r\n") || string(hops[1].Body) != "Hello" {
		t.Errorf("got %+v", hops)
	}
	hops, err = Live(t.Context(), r.home, scope, w.url("/no"))
	if must(t, err); len(hops) != 1 || hops[0].Request != "" || hops[0].Record.Outcome != page.Disallowed {
		t.Errorf("got %+v", hops)
	}
}
