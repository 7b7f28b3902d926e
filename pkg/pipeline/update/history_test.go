package update_test

import (
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"webindex/pkg/catalog"
	"webindex/pkg/hostdb"
	"webindex/pkg/index"
	"webindex/pkg/page"
	"webindex/pkg/pipeline/parse"
	"webindex/pkg/pipeline/retrieve"
	"webindex/pkg/query"
	"webindex/pkg/session"
	"webindex/pkg/site"
)

// resource is how a generated site answers one path.
type resource struct {
	Status   int
	Location string
	Body     string
	Tagged   bool // it has an ETag
}

// generated is a site that a test edits between crawls.
type generated struct {
	sync.Mutex
	paths     []string
	resources map[string]resource
	soft      bool // it never says 404
}

const linkWords = 4

func (g *generated) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	g.Lock()
	res, found := g.resources[r.URL.Path]
	g.Unlock()
	switch {
	case found && (res.Status != http.StatusNotFound || !g.soft):
	case g.soft && r.URL.Path != "/robots.txt" && r.URL.Path != "/sitemap.xml":
		res = resource{Status: http.StatusOK, Body: "<html><p>Sorry, nothing is known of " + r.URL.Path + " here."}
	default:
		res = resource{Status: http.StatusNotFound}
	}
	if res.Location != "" {
		w.Header().Set("Location", res.Location)
	}
	if res.Status != http.StatusOK {
		w.WriteHeader(res.Status)
		return
	}
	if res.Tagged {
		w.Header().Set("ETag", fmt.Sprintf("%q", page.HashOf([]byte(res.Body))))
	}
	http.ServeContent(w, r, "", time.Time{}, strings.NewReader(res.Body))
}

func (g *generated) set(path string, res resource) {
	g.Lock()
	defer g.Unlock()
	g.resources[path] = res
}

// draw makes a resource. Texts come from a small stock, so that duplicates are common.
func (g *generated) draw(t *rapid.T, isStart bool) resource {
	path := func() string { return rapid.SampledFrom(g.paths).Draw(t, "path") }
	kind := rapid.IntRange(0, 23).Draw(t, "kind")
	if statuses := []int{301, 302, 302, 404, 410, 401, 403, 500}; kind >= 16 && !isStart {
		res := resource{Status: statuses[kind-16]}
		if res.Status < 400 {
			res.Location = path()
		}
		return res
	}
	head, body := "", "<p>text "+word(100+rapid.IntRange(0, len(g.paths)).Draw(t, "text"))
	for range rapid.IntRange(0, 3).Draw(t, "links") + 3*len(g.paths)/4*map[bool]int{true: 1}[isStart] {
		rel := rapid.SampledFrom([]string{"", "", "", "nofollow", "ugc"}).Draw(t, "rel")
		body += fmt.Sprintf(` <a href="%s" rel="%s">%s</a>`, path(), rel, word(rapid.IntRange(0, linkWords-1).Draw(t, "label")))
	}
	switch kind {
	case 8:
		head = `<meta name="robots" content="noindex">`
	case 9, 10:
		head = fmt.Sprintf(`<link rel="canonical" href="%s">`, path())
	case 11:
		head = fmt.Sprintf(`<meta http-equiv="refresh" content="0; url=%s">`, path())
	case 12:
		body = fmt.Sprintf(`<frameset><frame src="%s"><frame src="%s"></frameset>`, path(), path())
	case 13:
		body = ""
	case 14:
		return resource{Status: http.StatusOK, Body: "\x89PNG\r\n\x1a\n"}
	case 15:
		body = "<p>a common text"
	}
	return resource{Status: http.StatusOK, Body: "<html><head>" + head + "</head>" + body, Tagged: rapid.Bool().Draw(t, "tagged")}
}

// live runs the real stages.
func (f *fed) live(request retrieve.Request) {
	log := slog.New(slog.DiscardHandler)
	request.Force = true
	crawler := &retrieve.Stage{Home: f.home, Spool: f.spool, Log: log, Request: request, Problem: f.problem, Ended: func(retrieve.Crawled) {}}
	f.must(crawler.Run(ctx))
	parser := parse.New(f.home, f.spool, log, func(err error) { f.Error(err) })
	_, err := parser.Pass(ctx, true)
	f.must(err)
	f.must(parser.Close())
}

// searchable describes all that searchers can find: text, links, importance, and what link texts lead to.
func (f *fed) searchable() []string {
	var lines []string
	f.read(func(s *catalog.Snapshot) {
		for c, err := range s.Contents(f.id) {
			f.must(err)
			lines = append(lines, fmt.Sprintf("%s %s %q %v", c.URL, c.State, c.Text.Body, c.Links))
		}
		f.must(s.Index().Check(ctx, func(doc index.Document, standing index.Standing) error {
			if !standing.Hidden {
				lines = append(lines, fmt.Sprintf("%s %+v", doc.URL, standing))
			}
			return nil
		}))
	})
	for i := range linkWords {
		for _, hit := range f.search(query.Request{Text: word(i) + " -text"}) {
			lines = append(lines, fmt.Sprintf("%s is found by %s", hit.URL, word(i)))
		}
	}
	slices.Sort(lines)
	return lines
}

// failing lets a rig fail one case of a property.
type failing struct {
	testing.TB
	t *rapid.T
}

func (f failing) Fatal(args ...any) { f.t.Fatal(args...) }
func (f failing) Error(args ...any) { f.t.Error(args...) }

// Invariant 1: whatever came before, a complete crawl leaves what a first crawl would.
func TestHistoryLeavesNoTrace(outer *testing.T) {
	session.Property(outer, 12, func(t *rapid.T) {
		g := &generated{paths: []string{"/", "/index.html", "/d/"}, resources: map[string]resource{}, soft: rapid.IntRange(0, 3).Draw(t, "soft") == 3}
		for i := range rapid.SampledFrom([]int{5, 9, 50}).Draw(t, "size") {
			g.paths = append(g.paths, fmt.Sprintf("/d/p%c%c", 'a'+i/26, 'a'+i%26))
		}
		for _, path := range g.paths {
			g.set(path, g.draw(t, path == "/"))
		}
		server := httptest.NewServer(g)
		defer server.Close()
		settings := site.Overrides{"delay": {"0"}}
		newHome := func() *fed {
			dir, err := os.MkdirTemp(outer.TempDir(), "")
			f := openRig(failing{outer, t}, dir).add(site.URL(server.URL + "/"))
			f.must(err)
			f.edit(func(h *hostdb.Host) { h.Overrides = maps.Clone(settings) })
			return f
		}
		old := newHome()
		old.live(retrieve.Request{})
		old.update()
		for range rapid.IntRange(1, 4).Draw(t, "rounds") {
			for range rapid.IntRange(1, len(g.paths)).Draw(t, "edits") {
				g.edit(t, server.URL, settings)
			}
			old.edit(func(h *hostdb.Host) { h.Overrides = maps.Clone(settings) })
			switch run := rapid.IntRange(0, 5).Draw(t, "run"); {
			case run == 5 && settings["exclude"] == nil:
				old.live(retrieve.Request{URL: old.url(rapid.SampledFrom(g.paths).Draw(t, "only"))})
			default:
				old.live(retrieve.Request{Changed: run == 3, Full: run == 4})
			}
			old.update()
		}
		for _, path := range g.paths {
			if res := g.resources[path]; res.Status == http.StatusInternalServerError || res.Location == path { // outages get a grace
				g.set(path, resource{Status: http.StatusGone})
			}
		}
		old.live(retrieve.Request{})
		old.update()
		old.edit(func(h *hostdb.Host) { h.Accepted = h.Holdings.HeldCrawl })
		old.update()
		fresh := newHome()
		fresh.live(retrieve.Request{})
		fresh.update()
		if got, want := old.searchable(), fresh.searchable(); !slices.Equal(got, want) {
			t.Fatalf("only after a history: %v\n%v\nonly at a first crawl: %v\n%v", without(got, want), without(old.pages(), fresh.pages()), without(want, got), without(fresh.pages(), old.pages()))
		}
	})
}

func without[T comparable](all, others []T) []T {
	return slices.DeleteFunc(slices.Clone(all), func(each T) bool { return slices.Contains(others, each) })
}

// edit changes a page, robots.txt, the sitemap or the site's exclusions.
func (g *generated) edit(t *rapid.T, origin string, settings site.Overrides) {
	some := func() []string { return rapid.SliceOfN(rapid.SampledFrom(g.paths[1:]), 0, 2).Draw(t, "paths") }
	list := func(format string) (text string) {
		for _, path := range some() {
			text += fmt.Sprintf(format, path)
		}
		return text
	}
	switch rapid.IntRange(0, 11).Draw(t, "edit") {
	case 9:
		g.set("/robots.txt", resource{Status: http.StatusOK, Body: "User-agent: *\n" + list("Disallow: %s$\n")})
	case 10:
		g.set("/sitemap.xml", resource{Status: http.StatusOK, Body: `<?xml version="1.0"?><urlset>` + list("<url><loc>"+origin+"%s</loc></url>") + "</urlset>"})
	case 11:
		settings["exclude"] = some()
	default:
		path := rapid.SampledFrom(g.paths).Draw(t, "edited")
		g.set(path, g.draw(t, path == "/"))
	}
}
