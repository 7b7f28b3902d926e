package main

import (
	"encoding/xml"
	"fmt"
	"net/http"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"webindex/pkg/home"
	"webindex/pkg/querycount"
	"webindex/pkg/web"
)

var (
	inClub = []string{"club/", "club/night.html", "club/~ann/"}
	inDocs = []string{"docs/notes.txt", "docs/phare.html", "docs/v1/lamp.html", "docs/v2/lamp.html"}
	public = slices.Concat(inClub, inDocs) // the pages with the word lighthouse
)

func TestServesBeforeACatalogAndFollowsIt(t *testing.T) {
	in := install(t)
	s := in.serve()
	wantIn(t, s.get(200, "?q=lighthouse").body, "Nothing to search yet")
	wantIn(t, s.get(200, "healthz").body, `"status":"empty"`)
	wantIn(t, s.get(200, "api/suggest?q=l").body, `["l",[]]`)
	s.get(200, "embed")
	s.wantHits("api/search?q=lighthouse", nil)

	in.run("hostmanage", "add", in.urls["club"])
	in.run("arcontrol")
	s.wantHits("api/search?q=lighthouse", inClub)
	in.run("hostmanage", "add", in.urls["docs"])
	in.run("arcontrol")
	s.wantHits("api/search?q=lighthouse", public)
	in.run("hostmanage", "set", in.urls["club"], "--private")
	in.run("update")
	s.wantHits("api/search?q=lighthouse", inDocs)

	wantIn(t, s.get(200, "healthz").body, `"status":"ok"`, `"sites":1`)
	wantIn(t, s.get(200, "metrics").body, "\nwebindex_index_age_seconds ", `webindex_http_requests_total{code="200",route="search"} 4`)
	if complaints := s.stop(); complaints != "" {
		t.Errorf("search complained: %s", complaints)
	}
}

func TestAPI(t *testing.T) {
	in := crawled(t)
	s := in.serve()
	result := s.search("api/search?q=spare+bulbs")
	if printed := decode[web.Result](t, in.run("search", "--json", "spare bulbs")); !reflect.DeepEqual(printed, result) {
		t.Errorf("search --json gives %+v, and the API %+v", printed, result)
	}
	hit := result.Hits[0]
	if want := in.expand("$docs/v2/lamp.html"); string(hit.URL) != want || hit.Link != want+"#spare-bulbs" || hit.Section != "Spare bulbs" {
		t.Errorf("the hit is %+v", hit)
	}
	var whole, matched string
	for _, piece := range hit.Highlights.Excerpt {
		if whole += piece.Text; piece.Match {
			matched += piece.Text
		}
	}
	if whole != strings.TrimPrefix(hit.Excerpt, "Spare bulbs ") || !strings.Contains(matched, "bulbs") || strings.Contains(matched, "cupboard") {
		t.Errorf("the pieces of %q are %+v", hit.Excerpt, hit.Highlights.Excerpt)
	}

	s.wantHits("api/search?q=lighthouse&site=club.test", inClub)
	s.wantHits("api/search?q=lighthouse&site=&type=&lang=&n=", public)
	s.wantHits("api/search?q=lighthouse+OR+oil&site="+escape(in.expand("$club/~ann/")), []string{"club/~ann/"})
	s.wantHits("api/search?q=lighthouse&type=TXT", []string{"docs/notes.txt"})
	s.wantHits("api/search?q=lighthouse;&lang=fr", []string{"docs/phare.html"})
	s.wantHits("api/search?q=cupb&prefix=1", []string{"docs/v2/lamp.html"})
	s.wantHits("api/search?q=", nil)
	s.get(200, "api/search?q=%ff%00(%22")
	all, second := names(s.search("api/search?q=tide&n=12")), names(s.search("api/search?q=tide&n=5&offset=5"))
	if len(all) != 12 || !slices.Equal(all[5:10], second) {
		t.Errorf("the second five of %q are %q", all, second)
	}
	wantIn(t, s.get(200, "api/suggest?q=spare+bul").body, `["spare bul",["spare bulb`)

	for _, refused := range []string{
		"q=" + strings.Repeat("a", 2049), "q=" + strings.Repeat("a+", 65), "q=a" + strings.Repeat("&site=a.test", 65),
		"q=a&n=0", "q=a&n=ten", "q=a&n=1001", "q=a&offset=-1", "q=a&offset=991", "q=a&offset=9223372036854775807", "q=100%",
	} {
		wantIn(t, s.get(400, "api/search?"+refused).body, `{"error":"`)
	}
	wantIn(t, s.get(400, "?q=tide&page=101").body, "Only the first 1000 results")
	wantIn(t, s.get(200, "?q=tide&page=9").body, "No more results")
	wantIn(t, s.get(404, "api/serch").body, `{"error":"`)
	wantIn(t, s.get(404, "c/absent/").body, `<base href="../../">`)
	response, err := http.Post(s.url+"api/search?q=tide", "", nil)
	if err != nil || response.Body.Close() != nil || response.StatusCode != http.StatusMethodNotAllowed {
		t.Errorf("a POST got %v, %v", response, err)
	}
}

func TestASearchPastItsTimeGets503(t *testing.T) {
	in := crawled(t)
	in.configure(`search.timeout = "1ns"`)
	s := in.serve()
	if got := s.get(503, "api/search?q=tide"); got.header.Get("Retry-After") == "" {
		t.Errorf("no Retry-After in %v", got.header)
	}
	s.get(200, "healthz")
}

func TestDescriptionsMatchTheAPI(t *testing.T) {
	s := crawled(t).serve()
	description := decode[struct {
		Paths      map[string]struct{}
		Components struct {
			Schemas map[string]struct{ Properties map[string]struct{} }
		}
	}](t, s.get(200, "api/openapi.json").body)
	for path := range description.Paths {
		s.get(200, path[1:]+"?q=tide")
	}
	for _, shape := range []reflect.Type{reflect.TypeFor[web.Result](), reflect.TypeFor[web.Hit]()} {
		described := description.Components.Schemas[shape.Name()].Properties
		for field := range shape.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if _, ok := described[name]; !ok && name != "explanation" { // only --explain gives that
				t.Errorf("%s.%s is not described", shape.Name(), name)
			}
			delete(described, name)
		}
		if len(described) > 0 {
			t.Errorf("%s lacks %v", shape.Name(), described)
		}
	}

	var openSearch struct {
		URLs []struct {
			Template string `xml:"template,attr"`
		} `xml:"Url"`
	}
	if err := xml.Unmarshal([]byte(s.get(200, "opensearch.xml").body), &openSearch); err != nil || len(openSearch.URLs) != 3 {
		t.Fatalf("%+v, %v", openSearch, err)
	}
	for _, address := range openSearch.URLs[:2] {
		wantIn(t, s.get(200, strings.NewReplacer(s.url, "", "{searchTerms}", "cupboar").Replace(address.Template)).body, "cupboard")
	}
	if widget := s.get(200, "widget.js", "Accept-Encoding", "gzip"); widget.header.Get("Content-Encoding") != "gzip" || len(widget.body) > 15_000 {
		t.Errorf("the widget takes %d bytes, with %v", len(widget.body), widget.header)
	}
}

func TestCollections(t *testing.T) {
	in := crawled(t)
	in.configure(`
groups.manuals = ["docs.test"]
search.collection = "family"
[collection.family]
safe = true
[collection.plain]
sites = ["manuals"]
[collection.tuned]
name = "Harbour docs"
sites = ["$docs"]
boosts = { "$docs/v2/" = 10 }
synonyms = [["beacon", "lighthouse"]]
pins = { "Tide" = ["$docs/tides/"] }
`)
	s := in.serve()
	s.wantHits("api/search?q=lighthouse&site=club.test", []string{"club/", "club/~ann/"})
	s.wantHits("c/plain/api/search?q=lighthouse", inDocs)
	s.wantHits("c/plain/api/search?q=lighthouse&site=club.test", nil)
	s.wantHits("c/plain/api/search?q=beacon", nil)
	s.wantHits("c/tuned/api/search?q=beacon", inDocs)
	plain, tuned := names(s.search("c/plain/api/search?q=lighthouse")), names(s.search("c/tuned/api/search?q=lighthouse"))
	if plain[0] == "docs/v2/lamp.html" || tuned[0] != "docs/v2/lamp.html" {
		t.Errorf("the boost turned %q into %q", plain, tuned)
	}
	if first := s.search("c/tuned/api/search?q=tide").Hits[0]; !first.Pinned || first.URL.Path() != "/tides/" {
		t.Errorf("the first hit is %+v", first)
	}
	wantIn(t, s.get(200, "c/tuned?q=tide").body, "<title>tide – Harbour docs</title>", "Recommended")
}

func TestBrandingAndTemplates(t *testing.T) {
	in := crawled(t)
	in.configure("[search]\nname = 'Docks & <Quays>'\nlogo = 'mark.svg'\ncolor = 'a01030'\n[collection.own]")
	for name, content := range map[string]string{
		"mark.svg": "<svg/>", "search/custom.css": "h1 { color: teal }", "search/static/a b.txt": "kept",
		"search/parts.html":        `{{define "bottom"}}Run by the harbour office{{end}}`,
		"search/c/own/search.html": "\ufeff{{range .Hits}}[{{.Title}}]{{end}}",
	} {
		in.write(filepath.Join(in.home, "etc", name), content)
	}
	s := in.serve()
	wantIn(t, s.get(200, "?q=cupboard").body, "Docks &amp; &lt;Quays&gt;", "Run by the harbour office", "<mark>cupboard</mark>")
	wantIn(t, s.get(200, "search.css").body, "#a01030", "h1 { color: teal }")
	wantIn(t, s.get(200, "c/own/widget.js").body, "#a01030")
	wantIn(t, s.get(200, "logo").body, "<svg/>")
	wantIn(t, s.get(200, "static/a%20b.txt").body, "kept")
	wantIn(t, s.get(200, "c/own/?q=markup").body, "[&lt;img src=x")
}

func (in *installation) counts() string {
	h, err := home.Open(in.home)
	if err != nil {
		in.t.Fatal(err)
	}
	report, err := querycount.Read(h, time.Now(), 100)
	if err != nil {
		in.t.Fatal(err)
	}
	return fmt.Sprint(report.Frequent)
}

func TestQueryCounts(t *testing.T) {
	in := crawled(t)
	s := in.serve()
	for _, counted := range []string{"?q=Tide", "api/search?q=tide", "?q=qqqqqq", "api/search?q=gulls&prefix=1&count=1"} {
		s.get(200, counted)
	}
	for _, uncounted := range []string{
		"?q=tide&page=2", "?q=ti&prefix=1", "api/search?q=tid&prefix=1", "api/search?q=cupb&prefix=1&count=1",
		"api/search?q=tide&count=0", "api/suggest?q=tide", "",
	} {
		s.get(200, uncounted)
	}
	s.get(200, "?q=tide&lang=en", "Referer", s.url+"?q=tide")
	s.stop()
	const want = "[{tide 2 0} {gulls 1 0} {qqqqqq 1 1}]"
	if got := in.counts(); got != want {
		t.Errorf("counted %s, want %s", got, want)
	}

	in.configure("search.count-queries = false")
	s = in.serve()
	s.get(200, "?q=tide")
	s.stop()
	if got := in.counts(); got != want {
		t.Errorf("with counting off, the counts became %s", got)
	}
}

func TestServesThoughCountsCannotBeWritten(t *testing.T) {
	in := crawled(t)
	in.write(filepath.Join(in.home, "db", "query_counts"), "a file in the folder's place")
	s := in.serve()
	s.wantHits("api/search?q=lighthouse", public)
	wantIn(t, s.stop(), "query counts were lost")
}
