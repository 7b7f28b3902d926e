package update_test

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"webindex/pkg/catalog"
	"webindex/pkg/home"
	"webindex/pkg/hostdb"
	"webindex/pkg/page"
	"webindex/pkg/pipeline/update"
	"webindex/pkg/query"
	"webindex/pkg/site"
	"webindex/pkg/spool"
)

const day = 24 * time.Hour

var ctx = context.Background()

// rig is a home whose spool is fed by hand, with a clock of its own.
type rig struct {
	testing.TB
	home     *home.Home
	spool    spool.Spool
	now      time.Time
	problems []string // of the last update
}

func newRig(t testing.TB) *rig {
	if t, ok := t.(*testing.T); ok {
		t.Parallel()
	}
	return openRig(t, t.TempDir())
}

func openRig(t testing.TB, dir string) *rig {
	r := &rig{TB: t, now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)}
	var err error
	r.home, err = home.Open(dir)
	r.must(err)
	r.spool, err = spool.Open(ctx, r.home)
	r.must(err)
	return r
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) hosts(use func(*hostdb.Hosts) error) { r.Helper(); r.must(hostdb.With(ctx, r.home, use)) }

func (r *rig) stage() *update.Stage {
	r.problems = nil
	return update.New(r.home, r.spool, slog.New(slog.DiscardHandler), r.problem)
}

func (r *rig) problem(err error) { r.problems = append(r.problems, err.Error()) }

func (r *rig) pass() {
	stage := r.stage()
	_, err := stage.Pass(ctx, true)
	r.must(err)
	r.must(stage.Close())
}

// update runs the stage, and checks the whole catalog.
func (r *rig) update() {
	r.Helper()
	r.pass()
	if s, err := catalog.Open(r.home); err == nil {
		defer s.Close()
		r.must(s.Check(ctx))
	}
}

func (r *rig) read(use func(*catalog.Snapshot)) {
	r.Helper()
	s, err := catalog.Open(r.home)
	r.must(err)
	defer s.Close()
	use(s)
}

func (r *rig) search(request query.Request) (hits []query.Hit) {
	r.Helper()
	r.read(func(s *catalog.Snapshot) {
		var sites []site.Site
		for _, each := range s.Sites() {
			sites = append(sites, each.Site)
		}
		request.Limit = 100
		answer, err := query.NewSearcher(s.Index(), sites).Search(ctx, request)
		r.must(err)
		if answer.Corrected == "" {
			hits = answer.Hits
		}
	})
	return hits
}

// finds wants a query's hits to be these, in any order, each written as a host with its path or as a path on a.test.
func (r *rig) finds(text string, want ...string) {
	r.Helper()
	var got []string
	for _, hit := range r.search(query.Request{Text: text}) {
		got = append(got, strings.TrimPrefix(strings.TrimPrefix(string(hit.URL), "http://"), "a.test"))
	}
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) {
		r.Errorf("%q finds %q, want %q", text, got, want)
	}
}

// fed is a site of the rig.
type fed struct {
	*rig
	id     site.ID
	root   site.URL
	crawls uint32
}

func (r *rig) add(root site.URL) *fed {
	r.Helper()
	f := &fed{rig: r, root: root}
	r.hosts(func(db *hostdb.Hosts) error {
		host, _, err := db.Add(root, nil)
		f.id = host.ID
		return err
	})
	return f
}

func newSite(t testing.TB) *fed { return newRig(t).add("http://a.test/") }

// edit changes the site's record, and gives it; nil if there is none.
func (f *fed) edit(change func(*hostdb.Host)) (host *hostdb.Host) {
	f.Helper()
	f.hosts(func(db *hostdb.Hosts) (err error) {
		if host, err = db.Get(f.id); host == nil || change == nil {
			return err
		}
		change(host)
		return db.Save(host)
	})
	return host
}

func (f *fed) url(path string) site.URL {
	u, _ := site.Resolve(f.root, path)
	return u
}

// visit is what a crawl learnt of one path.
type visit struct {
	page.Record
	body string
}

// text is a page. A link is a URL, then after a space its text; a leading ! makes it nofollow, ~ navigation, ? ugc and = a frame.
func text(path, body string, links ...string) visit {
	v := visit{page.Record{URL: site.URL(path), Outcome: page.Fetched, Status: 200, Type: page.HTML}, body}
	v.Validators = page.Validators{ETag: "tag", Hash: page.HashOf(fmt.Append(nil, body, links))}
	for _, link := range links {
		flags := map[byte]page.LinkFlags{'!': page.NoFollow, '~': page.Navigation, '?': page.Unendorsed, '=': page.Frame}[link[0]]
		target, label, _ := strings.Cut(strings.TrimLeft(link, "!~?="), " ")
		v.Links = append(v.Links, page.Link{URL: site.URL(target), Text: label, Flags: flags})
	}
	return v
}

func answer(path string, status uint16, target ...string) visit {
	outcome := map[uint16]page.Outcome{
		0: page.Disallowed, 200: page.File, 301: page.MovedPermanently, 302: page.MovedTemporarily,
		401: page.Protected, 403: page.Protected, 404: page.NotFound, 410: page.Gone, 503: page.Failed,
	}[status]
	return visit{Record: page.Record{URL: site.URL(path), Outcome: outcome, Status: status, Target: site.URL(strings.Join(target, ""))}}
}

func (v visit) flagged(flags page.Flags) visit { v.Flags = flags; return v }
func (v visit) canonical(path string) visit    { v.Target = site.URL(path); return v }
func (v visit) unchanged() visit               { v.Outcome, v.Status, v.Links = page.Unchanged, 304, nil; return v }

func (f *fed) header(mode spool.Mode) spool.Header {
	f.crawls++
	return spool.Header{
		Stamp: spool.Stamp{Site: f.id, Crawl: f.crawls, Part: 1}, Mode: mode, Reading: 1,
		Scope: site.Scope{Site: site.Site{ID: f.id, Root: f.root}},
	}
}

func next(h spool.Header) spool.Header { h.After, h.Part = h.Part, h.Part+1; return h }

func (f *fed) end() *spool.End {
	return &spool.End{Started: f.now, Finished: f.now, Starts: []site.URL{f.root}}
}

// write puts one part in the spool.
func (f *fed) write(h spool.Header, end *spool.End, visits ...visit) {
	f.Helper()
	out, err := spool.CreateUpdate(ctx, f.spool, h)
	f.must(err)
	for _, v := range visits {
		v.URL, v.At, v.Links = f.url(string(v.URL)), f.now, slices.Clone(v.Links)
		if v.Target != "" {
			v.Target = f.url(string(v.Target))
		}
		for i := range v.Links {
			v.Links[i].URL = f.url(string(v.Links[i].URL))
		}
		out.Add(&v.Record, &page.Text{Body: v.body})
	}
	f.must(out.Publish(end))
}

// crawl applies a complete crawl.
func (f *fed) crawl(visits ...visit) {
	f.Helper()
	f.write(f.header(spool.WholeCrawl), f.end(), visits...)
	f.update()
}

func (f *fed) pages() (pages []catalog.Page) {
	f.Helper()
	f.read(func(s *catalog.Snapshot) {
		var err error
		pages, err = s.Pages(f.id)
		f.must(err)
	})
	return pages
}

// has wants a path to be in a state, for a reason that holds these words.
func (f *fed) has(path string, state page.State, reason string) {
	f.Helper()
	pages := f.pages()
	i := slices.IndexFunc(pages, func(p catalog.Page) bool { return p.URL == f.url(path) })
	if i < 0 {
		f.Errorf("%s is unknown, want %s", path, state)
	} else if p := pages[i]; p.State != state || !strings.Contains(p.Reason, reason) {
		f.Errorf("%s is %s (%s), want %s (%s)", path, p.State, p.Reason, state, reason)
	}
}

func (f *fed) holds(pages int) {
	f.Helper()
	if got := f.edit(nil).Holdings.Pages; got != pages {
		f.Errorf("the host database counts %d pages, want %d", got, pages)
	}
}

// known gives the URLs of the site's next job, by path.
func (f *fed) known(reading uint64) map[string]spool.Known {
	f.Helper()
	var scope site.Scope
	f.hosts(func(db *hostdb.Hosts) error {
		roster, err := db.Roster()
		scope = roster.Scope(f.id)
		return err
	})
	all, depth := map[string]spool.Known{}, 0
	f.read(func(s *catalog.Snapshot) {
		for k, err := range s.Known(scope, reading) {
			if f.must(err); k.Depth < depth {
				f.Errorf("%s at depth %d follows depth %d", k.URL, k.Depth, depth)
			}
			all[k.URL.Target()], depth = k, k.Depth
		}
	})
	return all
}

// word is a different word for each number, with no digit in it.
func word(n int) string { return "zq" + string(rune('a'+n/26%26)) + string(rune('a'+n%26)) + "x" }

// manyPages is a start page that links to n others.
func manyPages(n int) []visit {
	visits, links := []visit{{}}, []string{}
	for i := range n {
		path := fmt.Sprintf("/p%d", i)
		visits, links = append(visits, text(path, "original "+word(i))), append(links, path)
	}
	visits[0] = text("/", "original welcome", links...)
	return visits
}
