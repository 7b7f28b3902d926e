package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"webindex/pkg/browser"
)

const hostile = `<img src=x onerror="window.ran=1"> okapi`

// zoo is a site whose last page waits for the gate, so that a crawl can be watched, and whose cages can be emptied.
type zoo struct {
	gate    chan struct{}
	emptied atomic.Bool
}

func (z *zoo) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/html")
	escaped := strings.NewReplacer("<", "&lt;", `"`, "&quot;").Replace(hostile)
	switch path := r.URL.Path; {
	case path == "/":
		fmt.Fprintf(w, `<title>Zoo</title><p>Welcome. <a href="/missing">%s</a> <a href="http://aquarium.test/">%[1]s</a> <a href="http://circus.test/">Circus</a>`, escaped)
		for i := range 24 {
			fmt.Fprintf(w, ` <a href="/cage/%d">Cage %[1]d</a>`, i)
		}
		fmt.Fprint(w, ` <a href="/last">The last</a>`)
	case strings.HasPrefix(path, "/cage/") && !z.emptied.Load():
		fmt.Fprintf(w, "<title>%s</title><p>An animal lives in %[1]s.", path)
	case path == "/last":
		select {
		case <-z.gate:
		case <-r.Context().Done():
		}
		fmt.Fprintf(w, "<title>%s</title><p>The shy one: %[1]s", escaped)
	default:
		http.NotFound(w, r)
	}
}

func TestConsoleInABrowser(t *testing.T) {
	chromium := browser.Start(t)
	z := &zoo{gate: make(chan struct{})}
	server := httptest.NewServer(z)
	t.Cleanup(server.Close)
	s := startConsole(t)
	tab := chromium.Open(t, browser.Device{}, s.link)
	base := browser.Eval[string](tab, "document.baseURI")
	// see waits for a text, and then checks the page that shows it.
	see := func(selector, text string) {
		t.Helper()
		tab.WaitText(selector, text)
		tab.CheckAccess()
		if browser.Eval[bool](tab, "'ran' in window || document.querySelector('main img') != null") {
			t.Errorf("crawled text became markup beside %q", text)
		}
	}

	// Add, crawl, watch, search.
	see("h2", "No sites yet")
	tab.Click("#add")
	tab.Type("#url", server.URL)
	browser.Eval[string](tab, "document.getElementById('delay').value = '0'")
	see("h1", "Add a site")
	tab.Click("#save")
	see("[role=status]", "Added "+server.URL)
	tab.Click("#crawl")
	see("#progress h2", "Crawling")
	browser.Eval[bool](tab, "window.stayed = true")
	close(z.gate)
	see("#progress h2", "Finished and searchable")
	tab.WaitFor("window.stayed && parseInt(document.getElementById('done').innerText) >= 26 && parseInt(document.getElementById('words').innerText) > 0")
	tab.Click("#try")
	tab.Type("input#q", "shy okapi\r")
	see("#results h2", hostile)

	// The site's reports.
	tab.Visit(base + "sites/1/broken")
	see("td", hostile)
	tab.Click("tbody th a")
	see("#explanation", "404")
	tab.Visit(base + "explain?url=" + server.URL + "/last")
	tab.Click("#live")
	see(".hop", "The shy one: "+hostile)

	// A mass removal, seen by the check of changed pages, is held until it is accepted.
	z.emptied.Store(true)
	tab.Visit(base + "sites/1")
	tab.Click("#changed")
	tab.WaitText("#progress", "hostmanage accept")
	tab.Visit(base + "sites/1")
	see("#warnings", "24 of 26 pages would go")
	tab.Click("#accept")
	tab.WaitFor("document.getElementById('indexed')?.innerText == '2'")

	// The queue of external URLs.
	tab.Visit(base + "external")
	see("#candidates", hostile)
	tab.Click("[aria-label='Reject circus.test']")
	tab.WaitText("[role=status]", "Rejected circus.test")
	tab.Click("[aria-label='Accept aquarium.test']")
	see("[role=status]", "Promoted http://aquarium.test/")
	if got := s.run("externurls", "--rejected"); got != "circus.test\n" {
		t.Errorf("rejected: %q", got)
	}

	// Every other page, on a phone in the dark.
	tab.Emulate(browser.Device{Phone: true, Dark: true})
	for _, path := range []string{"", "sites/1", "sites/1/pages", "sites/1/settings", "sites/1/remove", "crawls", "queries", "takedowns", "peers", "spool"} {
		tab.Visit(base + path)
		tab.CheckAccess()
		if browser.Eval[bool](tab, "document.documentElement.scrollWidth > 390 || document.title.startsWith('Something')") {
			t.Errorf("%q is broken, or wider than a phone: %v", path, tab.Text("main"))
		}
	}
	tab.Visit(base + "sites/2/remove")
	tab.Click("#remove")
	tab.WaitText("[role=status]", "being removed")
	if faults := tab.Faults(); len(faults) > 0 {
		t.Errorf("faults: %v", slices.Compact(faults))
	}
}
