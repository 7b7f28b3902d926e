package update_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"webindex/pkg/hostdb"
	"webindex/pkg/page"
	"webindex/pkg/query"
	"webindex/pkg/site"
	"webindex/pkg/spool"
)

func TestOnlyExplicitWordAppliesBeforeTheEnd(t *testing.T) {
	a := newSite(t)
	a.crawl(manyPages(8)...)
	h := a.header(spool.WholeCrawl)
	a.write(h, nil, answer("/p0", 410), answer("/p1", 401), answer("/p2", 0), text("/p3", "x").flagged(page.NoIndex),
		answer("/p4", 404), answer("/p5", 403), answer("/p6", 301, "http://elsewhere.test/"), text("/p7", "fresh"))
	a.update()
	a.finds("original", "/", "/p4", "/p5", "/p6")
	a.finds("fresh", "/p7")
	a.has("/p4", page.StateIndexed, "until a crawl ends, though the server answered 404")
	a.write(next(h), a.end())
	a.update()
	a.finds("original", "/")
}

func TestOnlyACompleteCrawlLosesUnlinkedPages(t *testing.T) {
	a := newSite(t)
	a.crawl(manyPages(1)...)
	bare := text("/", "bare")
	cut, failed := a.end(), a.end()
	cut.Cut, failed.Failure = "max-pages", "gave up"
	a.write(a.header(spool.WholeCrawl), cut, bare, visit{Record: page.Record{URL: "/p0", Outcome: page.Skipped}})
	a.write(a.header(spool.WholeCrawl), failed, bare)
	a.write(next(a.header(spool.WholeCrawl)), a.end(), bare)
	a.write(a.header(spool.ChangedCrawl), a.end(), bare)
	a.write(a.header(spool.ForeignDump), a.end(), bare)
	a.write(a.header(spool.WholeCrawl), a.end(), text("/", "content that we lack").unchanged())
	a.update()
	a.finds("original", "/p0")
	if known := a.known(1); known["/"].Validators != (page.Validators{}) || !known["/p0"].Kept {
		t.Errorf("the next job has %+v", known)
	}

	listed, sitemapDown := a.end(), a.end()
	listed.Listed, sitemapDown.SitemapFailed = []site.URL{a.url("/p0")}, true
	a.write(a.header(spool.WholeCrawl), listed, bare)
	a.write(a.header(spool.WholeCrawl), sitemapDown, bare)
	a.update()
	a.finds("original", "/p0")
	a.crawl(bare)
	a.finds("original")
	if known := a.known(2); len(known) != 1 || known["/"].Validators != (page.Validators{}) || a.known(1)["/"].Validators.ETag == "" {
		t.Errorf("a job under another reading has %+v", known)
	}
}

func TestAnOutageKeepsAPageAndAllBehindItForThirtyDays(t *testing.T) {
	a := newSite(t)
	home, leaf := text("/", "home", "/hub", "/moving"), text("/leaf", "pelican")
	a.crawl(home, text("/hub", "pelican hub", "/leaf"), leaf, text("/moving", "ibis"))
	for _, pause := range []time.Duration{100 * day, 29 * day} {
		a.now = a.now.Add(pause)
		a.crawl(home.unchanged(), answer("/hub", 503), leaf.unchanged(), answer("/moving", 301, "/moved"), answer("/moved", 503))
		a.finds("pelican OR ibis", "/hub", "/leaf", "/moving")
	}
	a.has("/hub", page.StateIndexed, "has not answered since 2030-04-11")
	a.now = a.now.Add(day)
	a.crawl(home.unchanged(), answer("/hub", 503), leaf.unchanged(), answer("/moving", 301, "/moved"), answer("/moved", 503))
	a.finds("pelican OR ibis")
	a.has("/hub", page.StateFailing, "503")
}

func TestASiteThatIsDownKeepsItsPagesForThirtyDays(t *testing.T) {
	a := newSite(t)
	fail := func(after time.Duration, want ...string) {
		a.now = a.now.Add(after)
		end := a.end()
		end.Failure = "robots.txt: 503"
		a.write(a.header(spool.WholeCrawl), end)
		a.update()
		a.finds("original", want...)
	}
	a.crawl(manyPages(1)...)
	fail(day, "/", "/p0")
	fail(20*day, "/", "/p0")
	a.crawl(manyPages(1)...)
	fail(20*day, "/", "/p0")
	fail(30 * day)
	if health := a.edit(nil).Health; health.Failures != 2 {
		t.Errorf("health: %+v", health)
	}
}

var disasters = map[string]func(visit) []visit{
	"404s": func(v visit) []visit { return []visit{answer(string(v.URL), 404)} },
	"403s": func(v visit) []visit { return []visit{answer(string(v.URL), 403)} },
	"lost links": func(v visit) []visit {
		v.Links = nil
		return []visit{v}
	},
	"maintenance": func(v visit) []visit { return []visit{text(string(v.URL), "notice: back soon")} },
	"a notice that differs": func(v visit) []visit {
		return []visit{text(string(v.URL), fmt.Sprintf("notice: request %d failed", page.HashOf([]byte(v.URL))[0]))}
	},
	"login": func(v visit) []visit {
		login := "/login?next=" + string(v.URL)
		return []visit{answer(string(v.URL), 302, login), text(login, "notice: sign in")}
	},
	"a noindex login": func(v visit) []visit {
		return []visit{answer(string(v.URL), 301, "/login"), text("/login", "notice").flagged(page.NoIndex)}
	},
}

// strike applies a crawl in which every page has suffered; the start page comes in a part of its own.
func (f *fed) strike(disaster func(visit) []visit) {
	f.Helper()
	h, visits := f.header(spool.WholeCrawl), manyPages(24)
	f.write(h, nil, disaster(visits[0])...)
	f.update()
	var rest []visit
	for _, v := range visits[1:] {
		rest = append(rest, disaster(v)...)
	}
	f.write(next(h), f.end(), rest...)
	f.update()
}

func (f *fed) originals(want int, held bool) {
	f.Helper()
	if got := len(f.search(query.Request{Text: "original"})); got != want {
		f.Errorf("%d of the old pages are found, want %d", got, want)
	}
	if holdings := f.edit(nil).Holdings; holdings.Held > 0 != held {
		f.Errorf("holdings: %+v", holdings)
	}
}

func TestAMassRemovalIsHeld(t *testing.T) {
	for name, disaster := range disasters {
		t.Run(name, func(t *testing.T) {
			a, left := newSite(t), 0
			if name == "lost links" {
				left = 1
			}
			a.crawl(manyPages(24)...)
			a.strike(disaster)
			if len(a.problems) != 1 || !strings.Contains(a.problems[0], "hostmanage accept http://a.test/") {
				t.Errorf("update said %q", a.problems)
			}
			a.originals(25, true)
			a.finds("notice")
			a.has("/p3", page.StateIndexed, "held")
			if a.update(); a.problems != nil {
				t.Errorf("an idle update said %q", a.problems)
			}

			a.crawl(manyPages(24)...)
			a.originals(25, false)

			a.strike(disaster)
			a.now = a.now.Add(23 * time.Hour)
			a.strike(disaster)
			a.originals(25, true)
			a.now = a.now.Add(time.Hour)
			a.strike(disaster)
			a.originals(left, false)

			a.crawl(manyPages(24)...)
			a.strike(disaster)
			a.edit(func(h *hostdb.Host) { h.Accepted = h.Holdings.HeldCrawl })
			a.update()
			a.originals(left, false)
		})
	}
}

func TestWhatIsNoMassRemoval(t *testing.T) {
	goes := func(count int) func(int, visit) []visit {
		return func(i int, v visit) []visit {
			if i > 0 && i <= count {
				v = answer(string(v.URL), 404)
			}
			return []visit{v}
		}
	}
	for name, c := range map[string]struct {
		size, left int
		change     func(int, visit) []visit
	}{
		"half":         {20, 10, goes(10)},
		"a small site": {19, 1, goes(18)},
		"410s":         {25, 0, func(_ int, v visit) []visit { return []visit{answer(string(v.URL), 410)} }},
		"every page edited": {25, 25, func(_ int, v visit) []visit {
			v.body += " and more"
			return []visit{v}
		}},
		"every page moved": {25, 25, func(_ int, v visit) []visit {
			moved := answer(string(v.URL), 301, "/new"+string(v.URL))
			v.URL = moved.Target
			return []visit{moved, v}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			a := newSite(t)
			a.crawl(manyPages(c.size - 1)...)
			var visits []visit
			for i, v := range manyPages(c.size - 1) {
				visits = append(visits, c.change(i, v)...)
			}
			a.crawl(visits...)
			a.originals(c.left, false)
			a.holds(c.left)
		})
	}
}

func TestASinglePageDoesNotEndAWholeCrawl(t *testing.T) {
	a := newSite(t)
	a.crawl(manyPages(3)...)
	whole := a.header(spool.WholeCrawl)
	a.write(whole, nil, answer("/p0", 404))
	a.write(a.header(spool.SinglePage), a.end(), text("/p1", "newest"), answer("/p2", 404))
	a.update()
	a.finds("original", "/", "/p0")
	a.write(next(whole), a.end(), text("/p1", "older"), text("/", "later part", "/p1"))
	a.update()
	a.finds("original OR older")
	a.finds("newest OR later", "/", "/p1")
}
