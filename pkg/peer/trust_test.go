package peer_test

import (
	"bytes"
	"os"
	"strings"
	"testing"
	"time"

	"webindex/pkg/hostdb"
	"webindex/pkg/operate"
	"webindex/pkg/peer"
	"webindex/pkg/site"
	"webindex/pkg/spool"
)

func TestPeersLearnOnlyWhatIsShared(t *testing.T) {
	a, b, c := servers(t)
	for _, at := range []site.URL{root, "http://secret.test/", "http://private.docs.test/"} {
		a.queue(at, pages{})
	}
	a.change("http://private.docs.test/", operate.Change{Settings: site.Overrides{"private": {"true"}}})
	a.update()
	b.set(a, func(p *hostdb.Peer) { p.Pull = []string{"all"} })
	b.sync("does not know this server")
	a.set(b, func(*hostdb.Peer) {})
	b.sync()
	b.holds(0)
	a.set(b, func(p *hostdb.Peer) { p.Share = []string{"docs.test"} })
	b.sync()
	b.holds(1)
	files, err := os.ReadDir(b.home.Cache("exchange-pull"))
	b.must(err)
	offers, err := os.ReadFile(b.home.Cache("exchange-pull") + "/" + files[0].Name())
	if b.must(err); !bytes.Contains(offers, []byte(root)) || bytes.Contains(offers, []byte("secret")) || bytes.Contains(offers, []byte("private")) {
		t.Errorf("the offers are %q", offers)
	}
	c.set(a, func(p *hostdb.Peer) { p.Pull, p.Address = []string{"all"}, b.address })
	c.sync("has another key")
}

func TestAPeerCannotTouchASiteCrawledHere(t *testing.T) {
	a, b, _ := servers(t)
	a.feeds(b)
	for at, all := range map[site.URL]pages{
		"https://www.docs.test/manual/": {}, root + "inner/": {}, "http://sub.wide.test/": {},
		"http://outer.test/": {"mine/x": article(1), "theirs": article(2)},
	} {
		a.queue(at, all)
	}
	a.update()
	for _, at := range []site.URL{root, "http://wide.test/part/", "http://outer.test/mine/"} {
		b.queue(at, pages{"x": article(3)})
	}
	b.change("http://wide.test/part/", operate.Change{Settings: site.Overrides{"subdomains": {"true"}}})
	b.update()
	before := b.searchable()
	b.sync("docs.test/manual/ +0 -0 it is crawled here", "inner/ +0 -0 it lies within", "sub.wide.test/ +0 -0 it lies within", "mine/ +0 -0 this part of")
	b.holds(len(before) + 2)
	for u, was := range before {
		if b.searchable()[u] != was {
			t.Errorf("%s has changed", u)
		}
	}
}

func TestAnotherOriginNeedsTheOperatorsWord(t *testing.T) {
	a, b, c := servers(t)
	a.feeds(c)
	a.crawl(root, articles(1, 1))
	c.sync()
	b.feeds(c)
	b.crawl(root, pages{"forged": article(7)})
	c.sync("b: skipped", "exchange unpin")
	c.mirrors(a)
	a.set(c, func(p *hostdb.Peer) { p.Share = nil })
	c.sync("b: skipped")
	c.holds(0)
	_, err := peer.Unpin(ctx, c.home, string(root))
	c.must(err)
	c.sync("b: new")
	c.mirrors(b)
}

func TestALyingRelayCostsOnlyItself(t *testing.T) {
	swap := func(old, forged string) func([]byte) []byte {
		return func(message []byte) []byte { return bytes.ReplaceAll(message, []byte(old), []byte(forged)) }
	}
	for want, forge := range map[string]func([]byte) []byte{
		"does not match its origin's digest":   swap(prose(9)[:20], prose(8)[:20]),
		"does not bear its origin's signature": swap("auto", "body"),
		"lies outside the site":                swap("/manual/newcomer", "/manual/../other"),
		"lies outside the site;":               swap("/manual/newcomer", "http://b.test/ab"),
		"is malformed":                         swap("\x0a/manual/p0", "\x0ajavascript"),
		"breaks the protocol":                  func(message []byte) []byte { return append(message, 1) },
		"nothing is applied": func(message []byte) []byte {
			if bytes.Contains(message, []byte(prose(9))) {
				return nil
			}
			return message
		},
	} {
		t.Run(want, func(t *testing.T) {
			a, b, c := servers(t)
			a.feeds(b)
			b.feeds(c)
			a.crawl(root, pages{"p0": article(1), "newcomer": article(9)})
			b.sync()
			b.serve(forge)
			c.sync(want)
			c.holds(0)
			a.feeds(c)
			c.sync("a: new")
			c.mirrors(a)
		})
	}
}

func TestAnOldFileDoesNotRollASiteBack(t *testing.T) {
	a, b, _ := servers(t)
	a.feeds(b)
	a.crawl(root, articles(2, 1))
	b.pull()
	putBack := b.keepFiles(spool.PartialUpdate, spool.PartialExcerpt)
	a.crawl(root, articles(1, 2))
	b.sync()
	putBack()
	b.merge()
	b.update()
	b.mirrors(a)
}

func TestLimitsEndOnlyThatPeersPull(t *testing.T) {
	a, b, c := servers(t)
	a.feeds(c)
	b.feeds(c)
	a.crawl(root, articles(30, 10))
	b.crawl("http://b.test/", pages{})
	c.set(a, func(p *hostdb.Peer) { p.MaxSize = 60 << 10 })
	c.sync("--max-size", "b: new")
	c.holds(1)
	c.sync("a: new")

	stalled := make(chan struct{})
	defer close(stalled)
	a.serve(func([]byte) []byte { <-stalled; return nil })
	for words, change := range map[string]func(*hostdb.Peer){
		"--timeout": func(p *hostdb.Peer) {
			p.Timeout, p.MaxTime = site.Duration(200*time.Millisecond), peer.Defaults.MaxTime
		},
		"--max-time": func(p *hostdb.Peer) {
			p.Timeout, p.MaxTime = peer.Defaults.Timeout, site.Duration(200*time.Millisecond)
		},
	} {
		c.set(a, change)
		if story := c.pull().story; !strings.Contains(story, words) || strings.Contains(story, "b: error") {
			t.Errorf("a silent peer gives: %s", story)
		}
	}
	list, err := peer.List(ctx, c.home)
	if c.must(err); list[0].Failures != 2 || list[1].Failures != 0 || list[0].Pages != 31 {
		t.Errorf("the peers stand at %+v and %+v", list[0].Peer, list[1].Peer)
	}
}
