package crawl

import (
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"webindex/pkg/home"
	"webindex/pkg/page"
	"webindex/pkg/site"
	"webindex/pkg/spool"
)

func endless(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/html")
	for err := error(nil); err == nil; {
		_, err = io.WriteString(w, strings.Repeat("more\n", 4096))
	}
}

func drip(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/html")
	for ; r.Context().Err() == nil; time.Sleep(20 * time.Millisecond) {
		_, _ = io.WriteString(w, "x")
		_ = http.NewResponseController(w).Flush()
	}
}

// raw answers with these bytes and hangs up.
func raw(answer string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			_, _ = io.WriteString(conn, answer)
			_ = conn.Close()
		}
	}
}

func TestBadAnswersCostOnlyTheirPage(t *testing.T) {
	t.Parallel()
	const ok = "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"
	const zipped = ok + "Content-Encoding: gzip\r\n\r\n"
	for name, c := range map[string]struct {
		handler http.HandlerFunc
		want    page.Outcome
		reason  string
	}{
		"drip":          {drip, page.Failed, "timeout"},
		"endless":       {endless, page.File, "max-size"},
		"bomb":          {raw(zipped + gzipped(strings.Repeat(" ", 2<<20))), page.File, "max-size"},
		"at the limit":  {html(strings.Repeat("x", 1<<20)), page.Fetched, ""},
		"short":         {raw(ok + "Content-Length: 99999999999\r\n\r\nhello"), page.Failed, "cut short"},
		"long":          {raw(ok + "Content-Length: 3\r\n\r\nhello"), page.Failed, "more than"},
		"cut chunk":     {raw(ok + "Transfer-Encoding: chunked\r\n\r\n5\r\nhello\r\n"), page.Failed, "cut short"},
		"cut gzip":      {raw(zipped + gzipped("hello")[:20]), page.Failed, "cut short"},
		"false gzip":    {raw(zipped + "hello, this is plain"), page.Failed, "damaged"},
		"gzip and more": {raw(zipped + gzipped("hello") + "<!-- cached page -->"), page.Fetched, ""},
		"long headers":  {raw(ok + strings.Repeat("X-Filler: abcdefghij\r\n", 10000)), page.Failed, "headers"},
		"no HTTP":       {raw("SSH-2.0-OpenSSH\r\n"), page.Failed, "malformed"},
		"early hints":   {raw("HTTP/1.1 103 Early Hints\r\n\r\n" + ok + "\r\nhello"), page.Fetched, ""},
		"empty":         {raw(ok + "Content-Length: 0\r\n\r\n"), page.Fetched, ""},
		"false 304":     {status(304), page.Failed, "without validators"},
		"endless 404":   {func(w http.ResponseWriter, r *http.Request) { w.WriteHeader(http.StatusNotFound); endless(w, r) }, page.NotFound, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			job := jobFor(serve(t, routes{"/": links("bad", "good"), "/bad": c.handler, "/good": links()}).url("/"))
			if job.Scope.Site.Settings.MaxSize = 1 << 20; name == "drip" {
				job.Scope.Site.Settings.Timeout = site.Duration(2 * time.Second)
			}
			newRig(t).crawl(job).want(outcomes{"/": page.Fetched, "/bad": c.want, "/good": page.Fetched}).wantReason("/bad", c.reason)
		})
	}
}

func TestEndlessAnswerKeepsAGoodCopy(t *testing.T) {
	t.Parallel()
	w := serve(t, routes{"/": links(), "/a": endless})
	job := jobFor(w.url("/"))
	job.Scope.Site.Settings.MaxSize = 100_000
	newRig(t).crawl(job, spool.Known{URL: w.url("/a"), Kept: true}).want(outcomes{"/": page.Fetched, "/a": page.Failed})
}

func numbered(prefix string, n int) (hrefs []string) {
	for i := range n {
		hrefs = append(hrefs, fmt.Sprint(prefix, i))
	}
	return hrefs
}

func TestOutageOrBrokenFolder(t *testing.T) {
	t.Parallel()
	for _, down := range []bool{true, false} {
		t.Run(fmt.Sprint(down), func(t *testing.T) {
			t.Parallel()
			var broke atomic.Bool
			w := serve(t, routes{"/last": links(), "*": func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path == "/" && (!down || !broke.Load()) {
					links(append(numbered("p", 5), "last")...)(w, r)
				} else if broke.Store(true); r.URL.Path != "/p4" || down {
					raw("")(w, r)
				}
			}})
			job := jobFor(w.url("/"))
			job.Scope.Site.Settings.Delay = 1
			result := newRig(t).crawl(job)
			if _, reached := result.records["/last"]; reached == down || (result.end.Failure != "") != down || result.records["/p0"].Outcome != page.Failed {
				t.Errorf("ended with %q and %+v", result.end.Failure, result.records)
			}
		})
	}
}

func TestUnreachable(t *testing.T) {
	t.Parallel()
	w := serve(t, routes{})
	w.Close()
	newRig(t).crawl(jobFor(w.url("/"))).wantFailure("connection refused")
}

func TestPrivateAuthority(t *testing.T) {
	t.Parallel()
	w := newWeb(t, routes{"/": links()})
	w.StartTLS()
	r := newRig(t)
	r.crawl(jobFor(w.url("/"))).wantFailure("crawl.ca-file")
	must(t, os.WriteFile(r.home.Etc("ca.pem"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: w.Certificate().Raw}), 0o600))
	r.home.Settings.Crawl.CAFile = "etc/ca.pem"
	r.crawl(jobFor(w.url("/"))).want(outcomes{"/": page.Fetched})
	r.crawl(jobFor(w.named("wrong.test", "/"))).wantFailure("not wrong.test")
}

func TestPromotedSiteOnLoopback(t *testing.T) {
	t.Parallel()
	w := serve(t, routes{"/": links()})
	r, job := newRig(t), jobFor(w.named("stranger.test", "/"))
	job.Scope.Site.Promoted = true
	if r.crawl(job).wantFailure("crawl.allow-networks"); w.connections() > 0 {
		t.Error("connected to a private address")
	}
	r.home.Settings.Crawl.AllowNetworks = make([]home.Network, 1)
	must(t, r.home.Settings.Crawl.AllowNetworks[0].UnmarshalText([]byte("127.0.0.0/8")))
	r.crawl(job).want(outcomes{"/": page.Fetched})
}

// stoppable is a site of 30 pages that calls stop at every tenth.
func stoppable(t *testing.T, stop *atomic.Pointer[context.CancelCauseFunc], cause error) *web {
	var served atomic.Int64
	return serve(t, routes{"/": links(numbered("p", 30)...), "*": func(w http.ResponseWriter, r *http.Request) {
		if served.Add(1)%10 == 0 {
			(*stop.Load())(cause)
		}
		links()(w, r)
	}})
}

func TestAResumedJobDoesNotShowItsOldDelay(t *testing.T) {
	t.Parallel()
	var stop atomic.Pointer[context.CancelCauseFunc]
	w, r := stoppable(t, &stop, nil), newRig(t)
	job := jobFor(w.url("/"))
	job.Scope.Site.Settings.Delay = site.Duration(time.Millisecond)
	stamp := r.queue(job)
	ctx, cancel := context.WithCancelCause(t.Context())
	stop.Store(&cancel)
	if err := r.run(ctx, stamp); !errors.Is(err, context.Canceled) {
		t.Fatalf("the first run gave %v", err)
	}
	c := r.crawler()
	defer c.Close()
	resumed, err := c.Open(t.Context(), stamp)
	must(t, err)
	if p := resumed.Progress(); p.Pages == 0 || p.Delay != 0 {
		t.Errorf("it resumes with %+v", p)
	}
}

func TestResume(t *testing.T) {
	t.Parallel()
	for _, losesSaves := range []bool{false, true} {
		var stop atomic.Pointer[context.CancelCauseFunc]
		w, r := stoppable(t, &stop, nil), newRig(t)
		stamp := r.queue(jobFor(w.url("/")))
		runs := 0
		for err := context.Canceled; errors.Is(err, context.Canceled); runs++ {
			ctx, cancel := context.WithCancelCause(t.Context())
			stop.Store(&cancel)
			c := r.crawler()
			if losesSaves && runs == 1 {
				c.spool = &saveLoser{Spool: r.spool}
			}
			if err = errors.Join(runOn(ctx, c, stamp), c.Close()); err != nil && !errors.Is(err, context.Canceled) {
				t.Fatal(err)
			}
			cancel(nil)
		}
		result := r.read(stamp)
		if len(result.records) != 31 || result.end == nil || (result.count == 31) == losesSaves || len(result.headers) < runs {
			t.Errorf("%d runs gave %d parts with %d records of %d URLs", runs, len(result.headers), result.count, len(result.records))
		}
		published := map[uint32]bool{0: true}
		for _, header := range result.headers {
			if published[header.Part] = true; !published[header.After] {
				t.Errorf("part %d follows %d, which is missing", header.Part, header.After)
			}
		}
	}
}

// saveLoser acts as a kill between a part and the save that covers it.
type saveLoser struct {
	spool.Spool
	saves int
}

func (s *saveLoser) Create(ctx context.Context, name spool.Name) (spool.Draft, error) {
	if name.Kind == spool.Frontier {
		if s.saves++; s.saves > 1 {
			return nil, context.Canceled
		}
	}
	return s.Spool.Create(ctx, name)
}

func TestLostJobPublishesNothing(t *testing.T) {
	t.Parallel()
	var stop atomic.Pointer[context.CancelCauseFunc]
	w, r := stoppable(t, &stop, spool.ErrLost), newRig(t)
	ctx, cancel := context.WithCancelCause(t.Context())
	stop.Store(&cancel)
	stamp := r.queue(jobFor(w.url("/")))
	if err := r.run(ctx, stamp); !errors.Is(err, spool.ErrLost) || r.read(stamp).count >= 9 {
		t.Errorf("got %v, and %d records", err, r.read(stamp).count)
	}
}

func TestASiteThatRedirectsToANoticeOfOutageFails(t *testing.T) {
	t.Parallel()
	w := serve(t, routes{
		"/": redirect(302, "/notice"), "/a": redirect(302, "/notice"), "/notice": status(503, "Retry-After", "0"),
	})
	kept := []spool.Known{{URL: w.url("/"), Kept: true}, {URL: w.url("/a"), Kept: true}}
	newRig(t).crawl(jobFor(w.url("/")), kept...).wantFailure("503")
}
