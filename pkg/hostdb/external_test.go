package hostdb

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/cockroachdb/pebble/v2"
	"pgregory.net/rapid"

	"webindex/pkg/codec"
	"webindex/pkg/home"
	"webindex/pkg/page"
	"webindex/pkg/session"
	"webindex/pkg/site"
)

func newHome(t *testing.T) *home.Home {
	t.Helper()
	h, err := home.Open(t.TempDir())
	must(t, err)
	return h
}

func must(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func rosterOf(blocks []site.Block, roots ...site.URL) *Roster {
	var bounds []site.Bounds
	for _, root := range roots {
		bounds = append(bounds, site.Bounds{Root: root})
	}
	return &Roster{Directory: site.NewDirectory(bounds), Blocks: blocks}
}

// outlinks puts each link on a page of its own.
func outlinks(links ...page.Link) *Outlinks {
	sum := NewOutlinks(site.NewDirectory(nil))
	for i, link := range links {
		sum.Add(site.URL(fmt.Sprintf("http://own.test/%d", i)), link)
	}
	return sum
}

func TestProposedSite(t *testing.T) {
	tests := []struct {
		name   string
		roster *Roster
		links  []site.URL
		want   site.URL
	}{
		{"the root", rosterOf(nil), []site.URL{"http://a.test/x/y/1.html", "http://a.test/x/y/2.html"}, "http://a.test/"},
		{"https among twins", rosterOf(nil), []site.URL{"http://a.test/", "https://www.a.test/x"}, "https://www.a.test/"},
		{"one member", rosterOf(nil), []site.URL{"http://a.test/~ann/cv/1.html", "http://a.test/~ann/cv/"}, "http://a.test/~ann/"},
		{"a member without the slash", rosterOf(nil), []site.URL{"http://a.test/~ann"}, "http://a.test/~ann/"},
		{"two members", rosterOf(nil), []site.URL{"http://a.test/~ann/", "http://a.test/~anna/"}, "http://a.test/"},
		{"beside a site", rosterOf(nil, "https://a.test/docs/"), []site.URL{"http://a.test/x/y/1.html", "http://a.test/x/z/"}, "http://a.test/x/"},
		{"a site on another port", rosterOf(nil, "http://a.test:81/docs/"), []site.URL{"http://a.test/x/1.html"}, "http://a.test/"},
		{"a site by now", rosterOf(nil, "https://a.test/x/"), []site.URL{"http://a.test/x/1.html"}, ""},
		{"a blocked host", rosterOf([]site.Block{{URL: "https://a.test/", Prefix: true}}), []site.URL{"http://www.a.test:81/"}, ""},
		{"a blocked folder", rosterOf([]site.Block{{URL: "https://a.test/x/", Prefix: true}}), []site.URL{"http://a.test/x/1.html"}, ""},
	}
	must(t, WithExternal(t.Context(), newHome(t), func(db *External) error {
		for _, test := range tests {
			var links []page.Link
			for _, u := range test.links {
				links = append(links, page.Link{URL: u})
			}
			must(t, db.Replace(1, outlinks(links...)))
			taken, err := db.Take(test.roster.Queue(site.Selection{All: true}, false), 9)
			must(t, err)
			if got := append(taken, Candidate{})[0].URL; got != test.want || len(taken) > 1 {
				t.Errorf("%s: got %v, want %q", test.name, taken, test.want)
			}
		}
		return nil
	}))
}

func TestAPageCountsOnce(t *testing.T) {
	sum := NewOutlinks(rosterOf(nil, "http://own.test/").Directory)
	sum.Add("http://own.test/", page.Link{URL: "http://a.test/1", Text: "spam", Flags: page.NoFollow})
	sum.Add("http://own.test/", page.Link{URL: "https://www.own.test/twin"})
	sum.Add("http://own.test/", page.Link{URL: "http://a.test/2", Text: "good"})
	want := Evidence{1, true, "/", Citation{"http://a.test/2", "good", "http://own.test/"}}
	if got := sum.hosts["a.test"].Evidence; got != want || len(sum.hosts) != 1 {
		t.Errorf("got %v among %d hosts, want only %v", got, len(sum.hosts), want)
	}
}

// After any history of replacements, the queue is the count of each site's last links.
func TestCountsFollowTheLastWord(t *testing.T) {
	hosts := []ExternalHost{"a.test", "a.test:81", "a.test.b.test", "c.test"}
	session.Property(t, 15, func(r *rapid.T) {
		h, last := newHome(t), map[site.ID][]ExternalHost{}
		for range rapid.IntRange(1, 8).Draw(r, "steps") {
			id := site.ID(rapid.IntRange(1, 3).Draw(r, "site"))
			last[id] = rapid.SliceOfN(rapid.SampledFrom(hosts), 0, 6).Draw(r, "links")
			var links []page.Link
			for _, host := range last[id] {
				links = append(links, page.Link{URL: site.URL("http://" + host + "/")})
			}
			must(r, WithExternal(t.Context(), h, func(db *External) error { return db.Replace(id, outlinks(links...)) }))
		}
		var want, got []Candidate
		for _, host := range hosts {
			c := Candidate{Host: host}
			for _, linked := range last {
				pages := len(slices.DeleteFunc(slices.Clone(linked), func(other ExternalHost) bool { return other != host }))
				c.Sites, c.Pages = c.Sites+min(pages, 1), c.Pages+pages
			}
			if c.Sites > 0 {
				want = append(want, c)
			}
		}
		slices.SortFunc(want, func(a, b Candidate) int {
			return cmp.Or(b.Sites-a.Sites, b.Pages-a.Pages, cmp.Compare(a.Host, b.Host))
		})
		queue := rosterOf(nil).Queue(site.Selection{All: true}, false)
		for range len(hosts) + 1 {
			must(r, WithExternal(t.Context(), h, func(db *External) error {
				taken, err := db.Take(queue, 1)
				for _, c := range taken {
					got = append(got, Candidate{Host: c.Host, Sites: c.Sites, Evidence: Evidence{Pages: c.Pages}})
				}
				return err
			}))
		}
		if !slices.Equal(got, want) {
			r.Fatalf("got %v, want %v", got, want)
		}
	})
}

func fileNames(t *testing.T, dir string) (names []string) {
	t.Helper()
	files, err := os.ReadDir(dir)
	must(t, err)
	for _, file := range files {
		names = append(names, file.Name())
	}
	return names
}

func TestUnchangedLinksWriteNothing(t *testing.T) {
	h := newHome(t)
	replace := func(db *External) error {
		return errors.Join(db.Replace(1, outlinks(page.Link{URL: "http://a.test/"})), db.Replace(2, outlinks()))
	}
	must(t, WithExternal(t.Context(), h, replace))
	before := fileNames(t, h.DB("exturls_db"))
	must(t, WithExternal(t.Context(), h, replace))
	if after := fileNames(t, h.DB("exturls_db")); !slices.Equal(before, after) {
		t.Errorf("the files went from %v to %v", before, after)
	}
}

func TestFilesDoNotPileUp(t *testing.T) {
	h := newHome(t)
	for id := range site.ID(120) {
		must(t, With(t.Context(), h, func(db *Hosts) error { return db.Save(&Host{ID: id + 1, Root: "http://a.test/"}) }))
	}
	if files := fileNames(t, h.DB("host_db")); len(files) > 40 {
		t.Errorf("120 commits left %d files", len(files))
	}
}

func TestANewerDatabaseIsLeftUntouched(t *testing.T) {
	h := newHome(t)
	must(t, withStore(t.Context(), h, "host_db", func(s *store) error {
		return errors.Join(put(s, versionKey, formatVersion+1), s.batch.Commit(pebble.NoSync), s.db.Flush(), s.close(), s.open(false))
	}))
	before := fileNames(t, h.DB("host_db"))
	if err := With(t.Context(), h, func(*Hosts) error { return nil }); !errors.Is(err, codec.ErrNewer) {
		t.Errorf("got %v, want ErrNewer", err)
	}
	if after := fileNames(t, h.DB("host_db")); !slices.Equal(before, after) {
		t.Errorf("the files went from %v to %v", before, after)
	}
}

func FuzzEvidence(f *testing.F) {
	f.Add(Evidence{2, true, "/a/", Citation{"http://a.test/a/", "text", "http://own.test/"}}.append(nil))
	f.Fuzz(func(t *testing.T, stored []byte) {
		e, err := decodeEvidence(stored)
		if err != nil {
			return
		}
		if again, err := decodeEvidence(e.append(nil)); err != nil || again != e {
			t.Errorf("%v came back as %v, %v", e, again, err)
		}
		if e.absorb(Evidence{Folder: "/"}); e.Folder != "/" {
			t.Errorf("the common folder with / is %q", e.Folder)
		}
	})
}
