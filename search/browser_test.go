package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"webindex/pkg/browser"
)

const markupTitle = `<img src=x onerror="window.ran=1"> markup </title><script>window.ran=1</script>`

func wantNoFaults(t *testing.T, tab *browser.Tab) {
	t.Helper()
	if faults := tab.Faults(); len(faults) > 0 || browser.Eval[bool](tab, "'ran' in window") {
		t.Errorf("crawled text ran, or the page has faults: %q", faults)
	}
}

func TestInABrowser(t *testing.T) {
	in := crawled(t)
	chromium := browser.Start(t)
	for _, part := range []struct {
		name string
		test func(*testing.T, *installation, *browser.Browser)
	}{
		{"without scripts", withoutScripts}, {"as you type", asYouType}, {"every page", everyPage},
		{"widget", widget}, {"plain form", plainForm}, {"behind a proxy", behindAProxy},
	} {
		t.Run(part.name, func(t *testing.T) {
			own := *in
			own.t = t
			part.test(t, &own, chromium)
		})
	}
}

func withoutScripts(t *testing.T, in *installation, chromium *browser.Browser) {
	tab := chromium.Open(t, browser.Device{NoScripts: true}, in.serve().url)
	tab.WaitText("main", "23 pages on 2 sites")
	tab.Type("#q", "highest"+kb.Enter)
	tab.WaitText("#summary", "12 results")
	tab.Click("a[rel=next]")
	tab.WaitFor("document.querySelectorAll('article').length == 2")

	tab.Do(chromedp.SetValue(chromedp.CSS("#q"), "lighthuose"))
	tab.Click("#search button")
	tab.WaitText(".notice", "Showing results for lighthouse")
	tab.Click(".filters a[href*='lang=fr']")
	tab.WaitText("#summary", "1 result")
	tab.Do(chromedp.SetValue(chromedp.CSS("#q"), "bulbs"))
	tab.Click("#search button")
	tab.WaitText("#summary", "No results") // the filter stays
	tab.Click(".active a")
	tab.Click(".section .hit")
	tab.WaitFor(fmt.Sprintf("location.href == %q", in.expand("$docs/v2/lamp.html#spare-bulbs")))
}

func asYouType(t *testing.T, in *installation, chromium *browser.Browser) {
	s := in.serve()
	tab := chromium.Open(t, browser.Device{}, s.url)
	tab.Type("#q", "cupb")
	tab.WaitText(".excerpt mark", "cupboard")
	tab.WaitText("#announcement", "1 result")
	tab.Press(kb.ArrowDown)
	tab.WaitFor("document.activeElement.matches('.hit')")
	tab.Press("k", chromedp.ModifierCtrl)
	tab.Press("quoted markup")
	tab.WaitText(".hit", markupTitle)
	tab.WaitText(".excerpt", `<svg onload="window.ran=1"> and &amp;`)
	tab.WaitFor("location.search.includes('q=quoted+markup&') && !document.querySelector('main img, main svg, main script, main b')")
	wantNoFaults(t, tab)

	// The search that the visitor settles on is counted, and Back returns to it.
	tab.Press(kb.ArrowDown + kb.Enter)
	tab.WaitFor("location.pathname == '/markup.html'")
	browser.Eval[chromedp.Void](tab, "history.back()")
	tab.WaitText(".hit", markupTitle)
	tab.WaitFor(`(fetch("metrics").then(r => r.text()).then(text => window.metrics = text), window.metrics?.includes('route="search"'))`)
	s.stop()
	if counts := in.counts(); !strings.Contains(counts, "{quoted markup 1 0}") || strings.Contains(counts, "cupb") {
		t.Errorf("counted %s", counts)
	}
}

func everyPage(t *testing.T, in *installation, chromium *browser.Browser) {
	s := in.serve()
	tab := chromium.Open(t, browser.Device{}, s.url)
	for i, path := range []string{
		"", "?q=lighthuose+OR+tide&site=docs.test", "?q=lighthouse+keeper+oil", "?q=qqqqqq&lang=fr", "?q=a&page=999", "help",
		"embed?site=" + escape(in.urls["club"]), "no/such/page", "?q=" + escape(markupTitle) + "&site=" + escape(`"><b>.test`), "?q=" + escape("المنارة"),
	} {
		tab.Visit(s.url + path)
		// Each page is seen light and dark, on a desktop and on a phone.
		for _, device := range []browser.Device{{Dark: i%2 == 0}, {Dark: i%2 != 0, Phone: true}} {
			tab.Emulate(device)
			tab.CheckAccess()
			if browser.Eval[bool](tab, "document.documentElement.scrollWidth > document.documentElement.clientWidth || getComputedStyle(document.body).display != 'flex'") {
				t.Errorf("/%s is wider than the screen, or has no styles, on %+v", path, device)
			}
		}
		wantNoFaults(t, tab)
	}
	tab.WaitFor("getComputedStyle(document.querySelector('.excerpt:lang(ar)')).direction == 'rtl'")
}

// paste copies code from the server's public page into a page of the club, as its owner would.
func paste(t *testing.T, in *installation, chromium *browser.Browser, s *server, folder, code, page string) *browser.Tab {
	tab := chromium.Open(t, browser.Device{}, s.url+"embed")
	tab.Type("#site", in.urls["club"]+folder+kb.Enter)
	tab.WaitText(code, s.url)
	in.write(filepath.Join(in.files, "club", "owner.html"), strings.Replace(page, "CODE", tab.Text(code)[0], 1))
	tab.Visit(in.urls["club"] + "/owner.html")
	return tab
}

func widget(t *testing.T, in *installation, chromium *browser.Browser) {
	s := in.serve()
	tab := paste(t, in, chromium, s, "/", "#script-code", `<!doctype html><html lang=en><title>Club</title>
		<meta http-equiv=Content-Security-Policy content="default-src `+s.url+`; style-src 'nonce-own'; require-trusted-types-for 'script'">
		<style nonce=own>html { font-size: 40px } * { letter-spacing: 9px } a, input, dialog { display: none !important }</style>
		<main><h1>Club</h1><textarea aria-label=Notes></textarea>CODE</main>`)
	const root = "document.querySelector('webindex-search').shadowRoot"
	shows := func(selector, text string) {
		t.Helper()
		tab.WaitFor(fmt.Sprintf("%s.querySelector(%q).innerText.includes(%q)", root, selector, text))
	}
	tab.Type("textarea", "/")
	tab.WaitFor("document.querySelector('textarea').value == '/' && !" + root + ".querySelector('dialog').open")
	tab.Press("k", chromedp.ModifierCtrl)
	tab.Press("quoted markup")
	shows(".hits", markupTitle)
	tab.WaitFor("!" + root + ".querySelector('.hits :is(img, svg, script, b)')")
	tab.WaitFor("(s => s.letterSpacing == 'normal' && s.display == 'block' && s.fontSize == '15px')(getComputedStyle(" + root + ".querySelector('.hits a')))")
	tab.WaitFor("getComputedStyle(document.querySelector('h1')).boxSizing == 'content-box'")
	tab.Press(kb.Escape)
	tab.WaitFor("document.activeElement.matches('textarea')")

	tab.Click("h1")
	tab.Press("/")
	tab.Press("lighth")
	shows(".status", "3 results")
	for _, dark := range []bool{false, true} {
		tab.Emulate(browser.Device{Dark: dark, Phone: dark})
		tab.CheckAccess()
	}
	wantNoFaults(t, tab)

	// Whatever the page asks for, the browser lets it read its own pages only.
	read := fmt.Sprintf("fetch(%q).then(r => r.text(), () => 'refused')", s.url+"api/search?q=lighthouse")
	if answer := browser.Eval[string](tab, read); !strings.Contains(answer, "club.test") || strings.Contains(answer, "docs.test") {
		t.Errorf("the club read %s", answer)
	}
	wantIn(t, browser.Eval[string](tab, strings.Replace(read, "api/search", "", 1)), "refused")

	second := browser.Eval[string](tab, root+".querySelectorAll('.hits a')[1].href")
	tab.Press(kb.ArrowDown + kb.Enter)
	tab.WaitFor(fmt.Sprintf("location.href == %q", second))

	tab = paste(t, in, chromium, s, "/~ann", "#script-code", "<!doctype html><title>Ann</title>CODE<button data-webindex-open>Find</button>")
	tab.Click("button")
	tab.Press("lighthouse")
	shows(".status", "1 result")
	s.stop()
	tab.Press("s")
	shows(".status", "does not answer")
}

func plainForm(t *testing.T, in *installation, chromium *browser.Browser) {
	tab := paste(t, in, chromium, in.serve(), "/~ann/index.html", "#form-code", "<!doctype html><title>Ann</title>CODE")
	tab.Emulate(browser.Device{NoScripts: true})
	tab.Type("[name=q]", "lighthouse"+kb.Enter)
	tab.WaitText("#summary", "1 result")
	if titles := tab.Text(".hit"); !slices.Equal(titles, []string{"Ann"}) {
		t.Errorf("found %q", titles)
	}
}

func behindAProxy(t *testing.T, in *installation, chromium *browser.Browser) {
	for _, whole := range []bool{false, true} {
		proxy := httptest.NewUnstartedServer(nil)
		public := strings.Replace("http://"+proxy.Listener.Addr().String(), "127.0.0.1", "www.test", 1) + "/tools/find/"
		in.configure(fmt.Sprintf("[search]\nurl = %q\nwhole-path = %t\n[collection.docs]\nsites = ['$docs']", public, whole))
		behind, _ := url.Parse(in.serve().url)
		proxy.Config.Handler = http.StripPrefix("/tools/find", httputil.NewSingleHostReverseProxy(behind))
		proxy.Start()
		t.Cleanup(proxy.Close)

		tab := chromium.Open(t, browser.Device{}, public+"c/docs")
		tab.Type("#q", "highest")
		tab.WaitFor("location.search.includes('highest')")
		tab.Click("a[rel=next]")
		tab.WaitText("#summary", "page 2")
		tab.WaitFor("getComputedStyle(document.body).display == 'flex' && document.querySelector('.brand img').naturalWidth")
		tab.Click("footer a[href=embed]")
		tab.WaitText("#script-code", `<script src="`+public+`c/docs/widget.js"`)
		wantNoFaults(t, tab)
	}
}

func TestTheWaitingPageGivesWayToResults(t *testing.T) {
	in := install(t)
	tab := browser.Start(t).Open(t, browser.Device{}, in.serve().url+"?q=gulls")
	tab.WaitText("#summary", "Nothing to search yet")
	tab.CheckAccess()
	in.run("hostmanage", "add", in.urls["club"])
	in.run("arcontrol")
	tab.WaitText(".hit", "Ann")
}
