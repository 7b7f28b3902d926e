package peer_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"webindex/pkg/catalog"
	"webindex/pkg/hostdb"
	"webindex/pkg/operate"
	"webindex/pkg/page"
	"webindex/pkg/peer"
	"webindex/pkg/query"
	"webindex/pkg/site"
	"webindex/pkg/spool"
)

func (s *server) answer(text string) (hits string) {
	s.read(func(snapshot *catalog.Snapshot) {
		answer, err := query.NewSearcher(snapshot.Index(), []site.Site{snapshot.Sites()[0].Site}).Search(ctx, query.Request{Text: text, Limit: 50})
		s.must(err)
		// The order of equal scores is that of the pages' arrival.
		slices.SortFunc(answer.Hits, func(a, b query.Hit) int { return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.URL, b.URL)) })
		data, err := json.Marshal(answer.Hits)
		s.must(err)
		hits = string(data)
	})
	return hits
}

func TestReplicasRankAndShowAsTheOriginDoes(t *testing.T) {
	a, b, c := servers(t)
	a.feeds(b)
	b.feeds(c)
	all := articles(6, 2)
	all["copy"], all["photo"], all["old"] = all["p1"], leaf{outcome: page.File}, leaf{outcome: page.MovedPermanently, target: "p2"}
	all["hub"] = leaf{outcome: page.Fetched, flags: page.NoIndex, links: []string{"p3", "old", "copy"}}
	all["frames"] = leaf{outcome: page.Fetched, flags: page.Frameset, links: []string{"p4", "p5"}}
	a.queue(root, all)
	a.change(root, operate.Change{Settings: site.Overrides{"excerpt": {"body"}, "adult": {"true"}}})
	a.update()
	b.sync()
	c.sync()
	c.mirrors(a)
	for _, text := range []string{"about", "old", "copy", "photo", prose(2)[:6], prose(8)[:6]} {
		if got, want := c.answer(text), a.answer(text); got != want || !strings.Contains(want, string(root)) {
			t.Errorf("%q gives\n%s\nwant\n%s", text, got, want)
		}
	}
	c.read(func(s *catalog.Snapshot) {
		if settings := s.Sites()[0].Settings; settings.Excerpt != site.ExcerptBody || !settings.Adult {
			t.Errorf("the settings have not come along: %+v", settings)
		}
	})
}

func TestOnlyWhatChangedIsSentAndACutTransferResumes(t *testing.T) {
	a, b, _ := servers(t)
	a.feeds(b)
	all := articles(60, 60)
	a.crawl(root, all)
	cut := b.pullWith(b.puller(300_000))
	if !strings.Contains(cut.story, "was cut") || len(b.waiting(spool.PartialUpdate))+len(b.waiting(spool.PartialExcerpt)) > 0 {
		t.Fatalf("a cut transfer leaves %v, and says: %s", b.waiting(spool.PartialUpdate), cut.story)
	}
	if rest := b.sync("new " + string(root) + " +61"); rest.bytes > 300_000 {
		t.Errorf("resuming takes %d bytes", rest.bytes)
	}
	edited := all["p7"]
	edited.paragraphs[30] = prose(-1)
	delete(all, "p9")
	a.crawl(root, all)
	if change := b.sync("+2 -1"); change.bytes > 7000 {
		t.Errorf("one paragraph of a large page takes %d bytes", change.bytes)
	}
	b.mirrors(a)
	a.crawl(root, all)
	if idle := b.sync(); idle.story != "" || idle.bytes > 4500 {
		t.Errorf("no change takes %d bytes: %s", idle.bytes, idle.story)
	}
}

func TestPullsBuildOnFilesThatStillWait(t *testing.T) {
	a, b, _ := servers(t)
	a.feeds(b)
	for round, all := range []pages{{"x": article(1, 2)}, {"x": article(1, 2, 3), "y": article(4)}, {"x": article(1, 2)}, {"x": article(2), "z": article(5)}} {
		a.crawl(root, all)
		if b.pull(); round < 2 {
			b.merge()
		}
		if round == 0 {
			b.update()
		}
	}
	if again := b.sync(); again.story != "" {
		t.Errorf("what waits in the spool is fetched again: %s", again.story)
	}
	if b.mirrors(a); len(b.problems) > 0 {
		t.Error(b.problems)
	}
}

func TestAMismatchAppliesNothingAndTheSiteComesWhole(t *testing.T) {
	a, b, _ := servers(t)
	a.feeds(b)
	all := articles(3, 3)
	a.crawl(root, all)
	b.sync()
	before := b.searchable()
	all["p0"] = article(0, 1, 2, 50)
	a.crawl(root, all)
	b.pull()
	// The text that the partial file builds on goes before it is merged.
	b.block(root+"p0", true)
	b.update()
	b.block(root+"p0", false)
	b.merge()
	if len(b.problems) != 1 || !strings.Contains(b.problems[0], "fetches the site whole") || len(b.waiting(spool.Update)) > 0 {
		t.Fatalf("merge leaves %v, and says %q", b.waiting(spool.Update), b.problems)
	}
	b.holds(len(before) - 1)
	b.sync("+4 -0")
	b.mirrors(a)
}

func TestBlockedPagesAreRelayedAsWithheldUntilLifted(t *testing.T) {
	a, b, c := servers(t)
	a.feeds(b)
	b.feeds(c)
	b.block(root+"p1", true)
	all := articles(3, 1)
	a.crawl(root, all)
	b.sync()
	c.sync()
	c.mirrors(a, "p1")
	b.block(root+"p2", true)
	all["p1"] = article(9)
	a.crawl(root, all)
	b.sync()
	c.sync()
	b.mirrors(a, "p1", "p2")
	c.mirrors(a, "p1", "p2")
	b.block(root+"p1", false)
	b.sync("+1 -0")
	c.sync("+1 -0")
	c.mirrors(a, "p2")

	c.block(root, true)
	c.remove(root)
	c.sync("skipped " + string(root) + " +0 -0 it is blocked")
	c.holds(0)
}

func TestRemovalAndUnsharingReachEveryPeerOfARing(t *testing.T) {
	a, b, c := servers(t)
	a.feeds(b)
	b.feeds(c)
	c.feeds(a, b)
	for name, end := range map[string]func() (undo func()){
		"its origin has removed it": func() func() { a.remove(root); return func() {} },
		"no longer offered": func() func() {
			a.set(b, func(p *hostdb.Peer) { p.Share = []string{"other.test"} })
			return func() { a.feeds(b) }
		},
		"it is no longer offered": func() func() {
			a.change(root, operate.Change{Settings: site.Overrides{"private": {"true"}}})
			return func() { a.change(root, operate.Change{Reset: []site.OptionName{"private"}}) }
		},
	} {
		a.crawl(root, articles(2, 1))
		b.sync("new")
		c.sync("new")
		undo := end()
		b.sync(name)
		b.sync() // c still offers it
		b.holds(0)
		c.sync(name)
		c.holds(0)
		undo()
	}
}

func TestARestoredOriginJumpsPastItsOwnRevisions(t *testing.T) {
	a, b, c := servers(t)
	a.feeds(b)
	b.feeds(c)
	a.crawl(root, articles(1, 1))
	b.sync("new")
	restoreA, restoreB := a.backUp(), b.backUp()
	for n := 2; n <= 3; n++ {
		a.crawl(root, articles(n, 1))
		b.sync()
	}
	c.sync()
	restoreA()
	restoreB()
	a.crawl(root, pages{"after": article(40)})
	b.sync("changed")
	c.sync() // is not rolled back, and reminds b
	c.holds(4)
	b.sync("changed")
	c.sync("changed")
	c.mirrors(a)
}

func TestASiteChangesHands(t *testing.T) {
	a, b, c := servers(t)
	a.feeds(b, c)
	b.feeds(a)
	a.queue(root, articles(2, 1))
	a.change(root, operate.Change{Promoted: new(true)})
	a.update()
	b.sync("new")
	c.sync("new")
	if host := b.host(root); host.Due(0, host.Added) || host.Source != "a" {
		t.Fatalf("a received site is due for a crawl: %+v", host)
	}
	a.change(root, operate.Change{Source: &b.name})
	a.sync()
	b.sync()
	b.change(root, operate.Change{Source: new(hostdb.PeerName(""))})
	b.update()
	if b.mirrors(a); !b.host(root).Promoted {
		t.Error("the takeover has lost the promoted mark")
	}
	b.crawl(root, pages{"fresh": article(30)})
	a.sync("new")
	a.mirrors(b)
	c.sync("changed")
	c.mirrors(b)
}

func TestATakeoverDoesNotCrawlWhatTheOriginLeftOut(t *testing.T) {
	target := operate.Target{Sites: []string{string(root)}}
	block := func(u site.URL) func(*server) {
		return func(a *server) { a.must(a.operator().Block(ctx, site.Block{URL: u, Reason: "asked"})) }
	}
	for name, want := range map[string]struct {
		narrow func(*server)
		paused bool
	}{
		"an exclusion": {func(a *server) { a.change(root, operate.Change{Settings: site.Overrides{"exclude": {"drafts/"}}}) }, true},
		"a start file": {func(a *server) {
			_, err := a.operator().SetStarts(ctx, target, "starts", "index.html")
			a.must(err)
		}, true},
		"a takedown":           {block(root + "secret"), true},
		"a takedown elsewhere": {block("http://docs.test/other/secret"), false},
	} {
		t.Run(name, func(t *testing.T) {
			a, b, c := servers(t)
			a.feeds(b)
			b.feeds(c)
			a.crawl(root, articles(2, 1))
			b.sync("new")
			want.narrow(a)
			a.update()
			b.sync()
			c.sync("new")
			told, err := b.operator().Set(ctx, target, operate.Change{Source: new(hostdb.PeerName(""))})
			b.must(err)
			_, narrowed, err := peer.Unpair(ctx, c.home, b.name, true)
			c.must(err)
			if b.host(root).Disabled != want.paused || c.host(root).Disabled != want.paused ||
				strings.Contains(told[0].String(), peer.NarrowedNotice) != want.paused || len(narrowed) > 0 != want.paused {
				t.Errorf("set says %v, and the removal of the peer names %v", told, narrowed)
			}
		})
	}
}

func TestTheCapTakesSitesInTurnAndUnchangedOnesCostNothing(t *testing.T) {
	a, b, _ := servers(t)
	a.feeds(b)
	b.set(a, func(p *hostdb.Peer) { p.MaxSites = 15 })
	at := func(i int) site.URL { return site.URL(fmt.Sprintf("http://s%02d.test/", i)) }
	for i := range 20 {
		a.queue(at(i), pages{})
	}
	a.update()
	dry := b.puller(uncut)
	dry.DryRun = true
	if story := b.pullWith(dry).story; strings.Count(story, ": new") != 15 || b.host(at(0)) != nil || len(b.waiting(spool.PartialUpdate)) > 0 {
		t.Fatalf("a dry run changes something, or says:\n%s", story)
	}
	b.sync("postponed " + string(at(15)))
	b.holds(15)
	b.set(a, func(p *hostdb.Peer) { p.MaxSites = 5 })
	a.crawl(at(0), articles(1, 1))
	b.sync("postponed " + string(at(0)))
	b.holds(20)
	b.sync("changed")
	if idle := b.sync(); idle.bytes > 4500 {
		t.Errorf("20 unchanged sites take %d bytes", idle.bytes)
	}
}

func TestManySitesAndALargeOneSoak(t *testing.T) {
	if os.Getenv("WEBINDEX_SOAK") != "1" {
		t.Skip("set WEBINDEX_SOAK=1")
	}
	a, b, _ := servers(t)
	a.feeds(b)
	roots := make([]site.URL, 10_000)
	for i := range roots {
		roots[i] = site.URL(fmt.Sprintf("http://s%d.test/", i))
	}
	for _, header := range a.number(roots...) {
		a.write(header, pages{})
	}
	a.crawl(root, articles(25_000, 1)) // its update has two parts
	t.Log("the first copy takes", b.sync().bytes)
	if idle := b.sync(); idle.story != "" || idle.bytes > 4500 {
		t.Errorf("no change takes %d bytes", idle.bytes)
	}
	a.crawl(roots[77], articles(1, 1))
	if change := b.sync("changed"); change.bytes > 8000 {
		t.Errorf("one new page takes %d bytes", change.bytes)
	}
	b.mirrors(a)
}

func TestABlockReachesThePagesThatBorrowTheText(t *testing.T) {
	a, b, c := servers(t)
	a.feeds(b)
	b.feeds(c)
	all := pages{
		"frames": {outcome: page.Fetched, flags: page.Frameset, links: []string{"_inner", "_beside"}},
		"_inner": {outcome: page.Fetched, flags: page.Frameset, links: []string{"_moved"}},
		"_moved": {outcome: page.MovedPermanently, target: "_frame"},
		"today":  {outcome: page.MovedTemporarily, target: "_monday"},
		"_frame": article(1), "_beside": article(2), "_monday": article(3),
	}
	a.crawl(root, all)
	b.block(root+"_monday", true)
	b.sync()
	b.mirrors(a, "today")
	b.block(root+"_frame", true)
	b.update()
	b.mirrors(a, "today", "frames", "_inner", "_frame")

	c.block(root+"_beside", true)
	c.sync()
	c.mirrors(a, "today", "frames", "_inner", "_frame", "_beside")

	b.block(root+"_monday", false)
	b.block(root+"_frame", false)
	b.sync()
	b.mirrors(a)
	c.pull()
	c.merge()
	c.block(root+"_monday", true) // between a pull and its update
	c.update()
	c.mirrors(a, "today", "frames", "_beside")
}
