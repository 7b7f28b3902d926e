package update_test

import (
	"os"
	"strings"
	"testing"

	"webindex/pkg/hostdb"
	"webindex/pkg/page"
	"webindex/pkg/site"
	"webindex/pkg/spool"
)

func TestBlocksAndExclusionsNeedNoCrawl(t *testing.T) {
	a := newSite(t)
	a.crawl(manyPages(3)...)
	block := site.Block{URL: "https://www.a.test/p0", Reason: "court order"}
	a.hosts(func(db *hostdb.Hosts) error { return db.SaveBlock(block) })
	a.edit(func(h *hostdb.Host) { h.Overrides = site.Overrides{"exclude": {"/p1"}, "private": {"false"}} })
	a.update()
	a.finds("original", "/", "/p2")
	a.has("/p0", page.StateBlocked, "court order")
	a.has("/p1", page.StateExcluded, `exclude = "/p1"`)
	a.crawl(manyPages(3)...)
	a.finds("original", "/", "/p2")

	a.hosts(func(db *hostdb.Hosts) error { return db.DeleteBlock(block) })
	if k, listed := a.known(1)["/p0"]; !listed || k.Validators != (page.Validators{}) {
		t.Errorf("once the block is lifted, the job has %+v", k)
	}
	a.crawl(manyPages(3)...)
	a.finds("original", "/", "/p0", "/p2")

	a.edit(func(h *hostdb.Host) { h.Overrides["private"] = []string{"true"} })
	a.update()
	a.finds("original")
}

func TestADroppedStartLineTakesItsPagesOut(t *testing.T) {
	for _, wholeScope := range []string{"false", "true"} {
		t.Run("whole-scope "+wholeScope, func(t *testing.T) {
			a := newSite(t)
			end := a.end()
			end.Starts = []site.URL{a.url("/~ann/"), a.url("/~bob/"), a.url("/~bob/home.html")}
			a.edit(func(h *hostdb.Host) {
				h.Starts, h.Overrides = end.Starts[:2], site.Overrides{"whole-scope": {wholeScope}}
			})
			a.write(a.header(spool.WholeCrawl), end, text("/~ann/", "member ann"), answer("/~bob/", 403),
				text("/~bob/home.html", "member bob", "/~bob/cv"), text("/~bob/cv", "member vita"))
			a.update()
			a.finds("member", "/~ann/", "/~bob/home.html", "/~bob/cv")
			a.edit(func(h *hostdb.Host) { h.Starts = h.Starts[:1] })
			a.update()
			a.finds("member", "/~ann/")
		})
	}
}

func TestAMoreSpecificSiteTakesItsURLsOver(t *testing.T) {
	a := newSite(t)
	inner := text("/physics/", "quark")
	a.crawl(text("/", "home", "/physics/ science"), inner)
	physics := a.add("http://a.test/physics/")
	physics.crawl(inner)
	a.finds("quark science", "/physics/")
	a.has("/physics/", page.StateExcluded, "more specific site http://a.test/physics/")
	a.holds(1)

	physics.edit(func(h *hostdb.Host) { h.Removing = true })
	physics.crawl(inner)
	a.finds("quark")
	if _, listed := a.known(1)["/physics/"]; !listed || physics.edit(nil) != nil {
		t.Error("the removed site is still there, or its URLs were not handed back")
	}
}

func TestASiteChangesItsAddress(t *testing.T) {
	a := newSite(t)
	visits := []visit{text("/", "home", "/t", "/f.zip archive"), answer("/t", 302, "/x"), text("/x", "yak"), answer("/f.zip", 200)}
	a.crawl(visits...)
	a.root = "https://www.a.test/"
	a.crawl(visits[0].unchanged(), visits[1], visits[2].unchanged(), visits[3])
	a.finds("home OR yak OR archive", "https://www.a.test/", "https://www.a.test/t", "https://www.a.test/f.zip")
	if root := a.edit(nil).Root; root != a.root {
		t.Errorf("the host database has %s", root)
	}
}

func TestExternalURLsAreCountedOnce(t *testing.T) {
	a := newSite(t)
	linking := func(want int) {
		t.Helper()
		var queue *hostdb.Queue
		a.hosts(func(db *hostdb.Hosts) error {
			roster, err := db.Roster()
			queue = roster.Queue(site.Selection{All: true}, true)
			return err
		})
		a.must(hostdb.WithExternal(ctx, a.home, func(db *hostdb.External) error {
			taken, err := db.Take(queue, 10)
			pages := 0
			for _, c := range taken {
				pages += c.Pages
			}
			if pages != want {
				t.Errorf("want %d linking pages: %+v", want, taken)
			}
			return err
		}))
	}
	visits := []visit{text("/", "home", "/x", "/r", "http://b.test/1", "http://b.test/2"), text("/x", "one", "http://b.test/1"), answer("/r", 301, "http://b.test/3")}
	a.crawl(visits...)
	a.crawl(visits...)
	linking(3)
	b := a.add("http://b.test/")
	b.crawl(text("/", "other"))
	a.crawl(visits[0], text("/x", "one"), visits[2])
	linking(0)
	b.edit(func(h *hostdb.Host) { h.Removing = true })
	a.update()
	linking(2)
	a.edit(func(h *hostdb.Host) { h.Removing = true })
	a.update()
	linking(0)
}

func TestANewStoplistNeedsNoCrawl(t *testing.T) {
	a := newSite(t)
	a.crawl(text("/", "aardvark zebra"))
	a.must(os.WriteFile(a.home.Etc("stoplist"), []byte("\ufeffAardvark\r\n"), 0o600))
	a.update()
	a.finds("aardvark")
	a.must(os.Remove(a.home.Etc("stoplist")))
	a.update()
	a.finds("aardvark", "/")
}

func TestALostHostDatabaseEmptiesNothing(t *testing.T) {
	a := newSite(t)
	a.crawl(text("/", "walrus"))
	a.must(os.RemoveAll(a.home.DB("host_db")))
	a.update()
	a.finds("walrus", "/")
	if len(a.problems) != 1 || !strings.Contains(a.problems[0], "not in the host database") {
		t.Errorf("update said %q", a.problems)
	}
}

func TestALostCatalogMakesItsSitesDue(t *testing.T) {
	a := newSite(t)
	a.crawl(text("/", "walrus"))
	if a.update(); a.edit(nil).Early {
		t.Error("the site is due though the catalog has it")
	}
	a.must(os.RemoveAll(a.home.DB("webindex_db")))
	a.update()
	if a.holds(0); !a.edit(nil).Early {
		t.Error("the site is not due")
	}
}
