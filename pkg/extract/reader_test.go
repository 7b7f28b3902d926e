package extract

import (
	"context"
	"net/http"
	"path"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"webindex/pkg/page"
	"webindex/pkg/site"
)

const testURL = "http://site.test/docs/page.html"

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func noPDF(context.Context, []byte) (Printed, error) {
	return Printed{}, Unreadable("the PDF is damaged")
}

func respond(contentType, body string) Response {
	return Response{URL: testURL, Header: http.Header{"Content-Type": {contentType}}, Body: []byte(body)}
}

func readBody(t testing.TB, contentType, body string) (page.Record, page.Text) {
	t.Helper()
	return new(checker).check(t, respond(contentType, body), site.DefaultSettings())
}

func TestTypeOf(t *testing.T) {
	for _, c := range []struct {
		name, contentType string
		want              page.Type
		readable          bool
	}{
		{"a.png", "Text/HTML; charset=utf-8", page.HTML, true},
		{"a.xhtml", "application/xml", page.HTML, true},
		{"a.md", "text/plain", page.Markdown, true},
		{"a.MD?raw=1", "application/octet-stream", page.Markdown, true},
		{"a.pdf", "text/plain", page.PDF, true},
		{"a.html", "text/plain", page.Plain, true},
		{"README", "text/plain", page.Plain, true},
		{"a.php", "", page.HTML, true},
		{"a.tar.gz", "text/plain", "gz", false},
		{"a.JPG", "", "jpg", false},
		{"a.xml", "text/xml", "xml", false},
		{"get.php", "image/svg+xml", "svg", false},
		{"a.html", "image/png", "png", false},
		{"v3.11", "application/octet-stream", "", false},
	} {
		if got, readable := TypeOf("http://site.test/"+site.URL(c.name), c.contentType); got != c.want || readable != c.readable {
			t.Errorf("%s as %q: got %q, %t", c.name, c.contentType, got, readable)
		}
	}
}

func TestBodyBeliesHeader(t *testing.T) {
	for _, c := range []struct {
		contentType, body string
		want              page.Type
		outcome           page.Outcome
	}{
		{"text/html", "%PDF-1.4", page.PDF, page.File},
		{"text/plain", "\x89PNG\r\n\x1a\n\x00", "png", page.File},
		{"text/plain", "b\bbold\a", page.Plain, page.Fetched},
		{"text/plain", "\xff\xfea\x00", page.Plain, page.Fetched},
		{"", "just words", page.Plain, page.Fetched},
		{"", "<p>words", page.HTML, page.Fetched},
	} {
		response := respond(c.contentType, c.body)
		response.URL = "http://site.test/file"
		if record, _ := new(checker).check(t, response, site.DefaultSettings()); record.Type != c.want || record.Outcome != c.outcome {
			t.Errorf("%q as %q: got %+v", c.body, c.contentType, record)
		}
	}
}

func TestHeaders(t *testing.T) {
	const plain = "body: text\n"
	for _, c := range []struct{ name, value, want string }{
		{"X-Robots-Tag", "NoIndex", "flags: noindex\nreason: its X-Robots-Tag header says noindex\n"},
		{"X-Robots-Tag", "otherbot: noindex, nosnippet", plain},
		{"X-Robots-Tag", "otherbot: noindex, WebIndex: nosnippet", "flags: nosnippet\n" + plain},
		{"X-Robots-Tag", "unavailable_after: Friday, 25-Jun-60 15:00:00 PST, max-snippet: 0", "flags: nosnippet\n" + plain},
		{"Link", `<a,b.css>; rel=preload; title="x, y", </real>; rel="canonical"`, "target: http://site.test/real\n" + plain},
		{"Link", `<page.html>; rel=canonical`, plain},
		{"Refresh", "1;url=/new", "outcome: moved\nreason: a meta refresh\ntarget: http://site.test/new\n"},
		{"Rating", "adult", "flags: adult\n" + plain},
		{"Content-Language", "de-CH, en", "language: de\n" + plain},
		{"Last-Modified", "Sun, 06 Nov 1994 08:49:37 GMT", "modified: 1994-11-06 08:49:37 +0000 UTC\n" + plain},
	} {
		response := respond("text/html", "text")
		response.Header.Set(c.name, c.value)
		if got := show(new(checker).check(t, response, site.DefaultSettings())); got != c.want {
			t.Errorf("%s: %s gives %q, want %q", c.name, c.value, got, c.want)
		}
	}
}

func TestSelectors(t *testing.T) {
	const body = `<html class=doc><title>T</title><nav><p class=keep>kept</p><p>menu</nav><h1>head</h1><p>first <span class=ad>ad</span>one
		<table><tr><td>cell<td><a href=a.html>last</a></table><p id=start>excerpt`
	for _, c := range []struct {
		include, exclude, start site.Selector
		want                    string
	}{
		{want: "head first adone cell last excerpt"},
		{include: "nav .keep", exclude: ".doc span.ad", want: "kept head first one cell last excerpt"},
		{exclude: "h1 + p, body > table > tbody td:last-child", want: "head cell excerpt"},
		{exclude: "p:has(.ad)", include: "body", want: "kept menu head cell last excerpt"},
		{start: "#start", want: "excerpt"},
		{start: "#absent", exclude: "p, table", want: "head"},
	} {
		settings := site.DefaultSettings()
		settings.IncludeSelectors, settings.ExcludeSelectors, settings.ExcerptStart = []site.Selector{c.include}, []site.Selector{c.exclude}, c.start
		record, text := new(checker).check(t, respond("text/html", body), settings)
		if got := strings.ReplaceAll(text.Body[text.ExcerptStart:], "\n", " "); got != c.want || len(record.Links) != 1 {
			t.Errorf("%+v: got %q and %v", c, got, record.Links)
		}
	}
}

func TestCommentLinksCanBeSwitchedOff(t *testing.T) {
	if record, _ := new(checker).check(t, respond("text/html", `<!-- <a href=a.html> -->`), site.Settings{}); record.Links != nil {
		t.Error(record.Links)
	}
}

func TestReadingFollowsOnlySettingsThatChangePages(t *testing.T) {
	for name, changes := range map[site.OptionName]bool{"exclude-selector": true, "include-selector": true, "excerpt-start": true, "exclude": false} {
		var before, after site.Scope
		var err error
		after.Site.Settings, err = before.Site.Settings.With(site.Overrides{name: {"aside"}})
		must(t, err)
		if (Reading(before) != Reading(after)) != changes {
			t.Errorf("%s: want a change: %t", name, changes)
		}
	}
}

func TestListings(t *testing.T) {
	for body, want := range map[string]bool{
		`<html><head><title>Index of /~j%20d/</title>`:          true,
		`<title>Directory listing for /~j d/</title>`:           true,
		`<title>site.test - /~j d/</title>`:                     true,
		"<!doctype html>\n<pre>\n<a href=\"a\">a</a>\n</pre>\n": true,
		`<title>Index of terms</title><a href=a>a</a>`:          false,
		`<pre>Welcome <a href="a">a</a></pre>`:                  false,
	} {
		response := respond("text/html", body)
		response.URL = "http://site.test/~j%20d/"
		if got := new(Finder).Find(response, &site.Settings{}).Listing; got != want {
			t.Errorf("%q: got %t", body, got)
		}
	}
}

func FuzzRead(f *testing.F) {
	eachArchive(f, func(_ string, archive *txtar.Archive) {
		for i := 0; i < len(archive.Files); i += 2 {
			f.Add(mediaByExtension[path.Ext(archive.Files[i].Name)], string(archive.Files[i].Data), "", i%4 == 0)
		}
	})
	f.Add("text/html", "text", "0; url=<a>; rel=canonical, webindex: none", false)
	var c checker
	f.Fuzz(func(t *testing.T, contentType, body, header string, selecting bool) {
		response, settings := respond(contentType, body), site.DefaultSettings()
		for _, name := range []string{"Link", "Refresh", "X-Robots-Tag", "Content-Language"} {
			response.Header.Set(name, header)
		}
		if selecting {
			settings.IncludeSelectors, settings.ExcludeSelectors, settings.ExcerptStart = []site.Selector{"li, b"}, []site.Selector{"td + td"}, "p, i"
		}
		c.check(t, response, settings)
	})
}
