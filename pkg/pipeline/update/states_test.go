package update_test

import (
	"testing"

	"webindex/pkg/catalog"
	"webindex/pkg/hostdb"
	"webindex/pkg/page"
	"webindex/pkg/query"
	"webindex/pkg/site"
	"webindex/pkg/spool"
)

func TestEveryURLHasAStateAndAReason(t *testing.T) {
	a := newSite(t)
	skipped := visit{Record: page.Record{URL: "/trap", Outcome: page.Skipped, Reason: "an endless calendar"}}
	disallowed := answer("/robots", 0)
	disallowed.Reason = "Disallow: /robots"
	a.crawl(
		text("/", "home", "/new", "!/shunned", "/404", "/410", "/401", "/503", "/robots", "/trap", "/blank", "/shell", "/secret", "/logo.png giraffe", "/away"),
		answer("/404", 404), answer("/410", 410), answer("/401", 401), answer("/503", 503), disallowed, skipped,
		text("/blank", ""), text("/shell", "").flagged(page.ScriptShell), text("/secret", "hush", "/behind").flagged(page.NoIndex),
		text("/behind", "reached"), answer("/logo.png", 200), answer("/away", 301, "http://elsewhere.test/x"), text("/orphan", "lonely"),
	)
	a.has("/", page.StateIndexed, "searchable")
	a.has("/new", page.StateQueued, "not yet fetched")
	a.has("/shunned", page.StateNoFollow, "nofollow")
	a.has("/404", page.StateNotFound, "404")
	a.has("/410", page.StateNotFound, "410")
	a.has("/401", page.StateProtected, "401")
	a.has("/503", page.StateFailing, "since 2030-01-01 (503")
	a.has("/robots", page.StateDisallowed, "Disallow: /robots")
	a.has("/trap", page.StateSkipped, "calendar")
	a.has("/blank", page.StateEmpty, "no text")
	a.has("/shell", page.StateEmpty, "JavaScript")
	a.has("/secret", page.StateNoIndex, "not to be indexed")
	a.has("/logo.png", page.StateFile, "link text")
	a.has("/away", page.StateRedirect, "http://elsewhere.test/x, outside the site")
	a.has("/orphan", page.StateUnreachable, "no link")
	a.finds("hush OR lonely")
	a.finds("reached", "/behind")
	a.finds("giraffe", "/logo.png")
	a.finds("logo", "/logo.png")
	a.holds(2)
	a.read(func(s *catalog.Snapshot) {
		broken, err := s.Broken(a.id)
		if a.must(err); len(broken) != 3 || broken[0].URL != a.url("/404") || broken[0].LinkedFrom[0].From != a.root {
			t.Errorf("broken links: %+v", broken)
		}
		e, err := s.Explain(a.id, "https://www.a.test/behind")
		if a.must(err); e.Depth != 2 || e.Linkers != 1 || e.LinkedFrom[0].From != a.url("/secret") || !e.Fetched.Equal(a.now) {
			t.Errorf("explanation: %+v", e)
		}
	})
}

func TestADuplicateTakesItsOriginalsPlace(t *testing.T) {
	a := newSite(t)
	home, copied := text("/", "home", "/v1/a", "/v2/a"), text("/v2/a", "walrus")
	a.crawl(home, copied, text("/v1/a", "walrus"))
	a.has("/v2/a", page.StateDuplicate, "/v1/a")
	a.finds("walrus", "/v1/a")
	a.finds("walrus site:a.test/v2/", "/v2/a")
	a.crawl(home.unchanged(), copied.unchanged(), answer("/v1/a", 404))
	a.has("/v2/a", page.StateIndexed, "")
	a.finds("walrus", "/v2/a")
}

func TestRedirects(t *testing.T) {
	a := newSite(t)
	rest := []visit{answer("/old", 301, "/new"), text("/new", "badger"), answer("/today", 302, "/hop"), answer("/hop", 301, "/monday"), answer("/loop", 302, "/loop")}
	a.crawl(append(rest, text("/", "home", "/old mustelid", "/today", "/loop"), text("/monday", "otter"))...)
	a.finds("badger", "/new")
	a.finds("mustelid", "/new")
	a.finds("otter", "/today")
	a.has("/monday", page.StateRedirect, "listed under http://a.test/today")
	a.has("/loop", page.StateRedirect, "")

	a.crawl(append(rest, text("/", "home", "/today"), text("/monday", "stoat"))...)
	a.finds("otter OR badger")
	a.finds("stoat", "/today")

	a.crawl(append(rest, text("/", "home", "/today", "/monday"), text("/monday", "stoat"))...)
	a.finds("stoat", "/monday")
	a.has("/today", page.StateRedirect, "temporarily")
}

func TestCanonicals(t *testing.T) {
	a := newSite(t)
	a.crawl(
		text("/", "home", "/print ungulate", "/lost", "/ring1", "/ring22", "/far", "/t"),
		text("/print", "bison printable").canonical("/article"), text("/article", "bison"),
		text("/lost", "heron").canonical("/missing"), answer("/missing", 404),
		text("/ring1", "newt one").canonical("/ring22"), text("/ring22", "newt two").canonical("/ring1"),
		text("/far", "quail").canonical("http://elsewhere.test/far"),
		text("/t", "lemur").canonical("/twin"), text("/twin", "lemur"),
	)
	a.finds("bison", "/article")
	a.finds("ungulate", "/article")
	a.finds("printable")
	a.finds("heron", "/lost")
	a.finds("newt", "/ring1")
	a.finds("quail", "/far")
	a.finds("lemur", "/twin")
}

func TestFramesets(t *testing.T) {
	a := newSite(t)
	set := text("/", "", "=/menu", "=/main", "=/barred").flagged(page.Frameset)
	a.crawl(set, text("/menu", "falcon"), text("/main", "osprey"), answer("/barred", 0))
	a.finds(`"falcon osprey"`, "/")
	a.crawl(set.unchanged(), text("/menu", "falcon"), text("/main", "kestrel"), answer("/barred", 0))
	a.finds(`"falcon kestrel"`, "/")
	a.write(a.header(spool.WholeCrawl), nil, text("/main", "kestrel").flagged(page.NoIndex))
	a.update()
	a.has("/", page.StateNoIndex, "/main")
	a.finds("kestrel")
}

func TestSoftNotFound(t *testing.T) {
	a := newSite(t)
	sorry := func(path string) visit { return text(path, "sorry, there is no "+path+" here") }
	home := text("/", "home", "/real", "/gone.html", "/bounced")
	a.crawl(
		home, text("/real", "gecko"), sorry("/gone.html"), answer("/bounced", 302, "/error?from=bounced"), text("/error?from=bounced", "oops"),
		sorry("/made-up.html").flagged(page.Probe), answer("/made-up/", 302, "/error?from=made-up").flagged(page.Probe),
	)
	a.has("/gone.html", page.StateNotFound, "soft 404")
	a.has("/bounced", page.StateNotFound, "soft 404")
	a.finds("sorry OR oops")
	a.read(func(s *catalog.Snapshot) {
		soon, _ := s.WantsProbe(a.id, a.now.Add(29*day))
		if late, _ := s.WantsProbe(a.id, a.now.Add(31*day)); soon || !late {
			t.Errorf("a probe is wanted after 29 days: %v; after 31: %v", soon, late)
		}
	})
	a.crawl(home.unchanged(), sorry("/real"))
	a.finds("gecko OR sorry")
}

func TestARedirectIsASoftNotFoundByItsQueryUnlessThatVaries(t *testing.T) {
	a := newSite(t)
	probe := func(path, query string) visit { return answer(path, 302, "/index.php?"+query).flagged(page.Probe) }
	visits := []visit{
		text("/", "home", "/old", "/gone"), answer("/old", 301, "/index.php?id=3"), text("/index.php?id=3", "gecko"),
		answer("/gone", 302, "/index.php?error=404"), text("/index.php?error=404", "oops"),
	}
	a.crawl(append(visits, probe("/made-up", "error=404"), probe("/invented", "error=404"))...)
	a.finds("gecko OR oops", "/index.php?id=3")
	a.crawl(append(visits, probe("/made-up", "error=1"), probe("/invented", "error=2"))...)
	a.has("/gone", page.StateNotFound, "soft 404")
}

func TestAStartPageIsNoSoftNotFound(t *testing.T) {
	a := newSite(t)
	a.crawl(text("/", "item 0", "/?id=1", "/gone"), text("/?id=1", "item 1"), text("/gone", "item 0"), text("/made-up", "item 0").flagged(page.Probe))
	a.finds("item", "/", "/?id=1")
}

func TestLinkTextFollowsTheLinkingPages(t *testing.T) {
	a := newSite(t)
	b := a.add("http://b.test/")
	a.crawl(text("/", "home", "/x marmot", "!/y shunned", "?/y planted", "~/y menu", "https://www.b.test/old tapir"), text("/x", "one"), text("/y", "two"))
	a.finds("marmot", "/x")
	a.finds("shunned OR planted OR menu")
	b.crawl(text("/", "other", "/old"), answer("/old", 301, "/z"), text("/z", "three"))
	a.finds("tapir", "b.test/z")

	a.crawl(text("/", "home", "/x", "/y marmot", "http://b.test/z okapi"), text("/x", "one"), text("/y", "edited"))
	a.finds("marmot", "/y")
	a.finds("tapir")
	b.crawl(text("/", "other", "/z"), text("/z", "rewritten"))
	a.finds("okapi", "b.test/z")

	a.edit(func(h *hostdb.Host) { h.Overrides = site.Overrides{"private": {"true"}} })
	a.update()
	a.finds("okapi")
}

func TestImportanceComesFromEndorsedLinks(t *testing.T) {
	a := newSite(t)
	first := func(want string) {
		t.Helper()
		if hits := a.search(query.Request{Text: "topic"}); len(hits) != 2 || hits[0].URL != a.url(want) || hits[0].Score <= hits[1].Score {
			t.Errorf("%s should win: %+v", want, hits)
		}
	}
	crawl := func(links ...string) {
		a.crawl(text("/", "home", "/x", "/y", "/f", "/g"), text("/x", "topic ant"), text("/y", "topic bee"), text("/f", "fan", links...), text("/g", "groupie", links...))
	}
	crawl("/y", "!/x", "?/x")
	first("/y")
	crawl("/x")
	first("/x")
	crawl("/y", "/x", "/x again", "/x more")
	a.add("http://b.test/").crawl(text("/", "other", "http://a.test/y"))
	first("/y")
}
