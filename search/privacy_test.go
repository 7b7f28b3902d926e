package main

import (
	"net/http"
	"regexp"
	"slices"
	"testing"
)

// secret matches all that only the private site could reveal: its address, words, language and type of file.
var secret = regexp.MustCompile(`(?i)staff\.test|zanzibarite|payroll|suomi|markdown`)

func TestPrivateSitesShowOnlyThroughACollectionThatNamesThem(t *testing.T) {
	in := crawled(t)
	in.configure(`
[collection.everything]
sites = ["all"]
pins = { lighthouse = ["$staff/"] }
[collection.domain]
sites = ["test"]
[collection.inside]
sites = ["all", "$staff"]
`)
	s := in.serve()
	for _, path := range []string{
		"", "?q=lighthouse", "?q=coins", "?q=zanzibarit", "?q=zanz&prefix=1", "embed",
		"api/search?q=lighthouse", "api/search?q=zanz*", "api/search?q=zanzibarit", "api/suggest?q=zanz",
		"api/search?q=lighthouse&site=" + escape(in.urls["staff"]), "api/search?q=lighthouse&lang=fi",
	} {
		for _, portal := range []string{"", "c/everything/", "c/domain/"} {
			if leak := secret.FindString(s.get(200, portal+path).body); leak != "" {
				t.Errorf("/%s%s reveals %q", portal, path, leak)
			}
		}
		if !secret.MatchString(s.get(200, "c/inside/"+path).body) {
			t.Errorf("/c/inside/%s does not show the private site", path)
		}
	}
	s.wantHits("api/search?q=lighthouse&collection=inside", public)
	s.wantHits("api/search?q=site:staff.test", nil)
	s.wantHits("api/search?q=lighthouse", nil, "Origin", in.urls["staff"])
	s.wantHits("c/inside/api/search?q=lighthouse", slices.Concat(public, []string{"staff/"}))
	wantIn(t, s.get(200, "embed?site="+escape(in.urls["staff"])).body, "No pages of")
	wantIn(t, s.get(200, "healthz").body, `"sites":2,"pages":23`)
	metrics := s.get(200, "metrics").body
	wantIn(t, metrics, "webindex_index_sites 2\n", "webindex_index_pages 23\n")
	if leak := regexp.MustCompile(`staff|inside`).FindString(metrics); leak != "" {
		t.Errorf("the metrics reveal %q", leak)
	}

	// A proxy guards a collection by its path, so no other spelling may reach it.
	for _, path := range []string{"/c/inside/", "c//inside/", "c%2Finside/", "c/%69nside/", "c/INSIDE/", "c/domain/../inside/", "c/domain/c/inside/"} {
		s.get(http.StatusNotFound, path+"api/search?q=lighthouse")
	}
}

func TestAnOriginReadsItsOwnPagesUnlessGrantedMore(t *testing.T) {
	in := crawled(t)
	in.configure(`
search.allow-origins = ["https://Portal.test/"]
[collection.inside]
sites = ["$staff"]
[collection.open]
sites = ["$docs"]
allow-origins = ["*"]
`)
	s := in.serve()
	const path = "api/search?q=lighthouse"
	club := in.urls["club"]
	s.wantHits(path, inClub, "Origin", club)
	s.wantHits(path+"&site=docs.test", nil, "Origin", club)
	s.wantHits(path+escape(" OR site:docs.test"), inClub, "Origin", club)
	s.wantHits(path, nil, "Origin", "http://club.test:1")
	s.wantHits(path, nil, "Origin", "http://test")
	s.wantHits(path, public, "Origin", "https://portal.test")
	s.wantHits(path, nil, "Origin", "http://portal.test")
	s.wantHits("c/inside/"+path, nil, "Origin", "https://portal.test")
	s.wantHits("c/inside/"+path, []string{"staff/"}, "Origin", in.urls["staff"])
	s.wantHits("c/open/"+path, inDocs, "Origin", club)
	wantIn(t, s.get(200, "api/suggest?q=cupb", "Origin", club).body, `["cupb",[]]`)
	if corrected := s.search("api/search?q=cupbord", "Origin", club).Corrected; corrected != "" {
		t.Errorf("another site's word was offered: %s", corrected)
	}

	if header := s.get(200, path, "Origin", club).header; header.Get("Access-Control-Allow-Origin") != club || header.Get("Vary") != "Origin" {
		t.Errorf("the headers are %v", header)
	}
	unreadable := []reply{s.get(403, path, "Origin", "null"), s.get(403, "mcp", "Origin", club)}
	for _, path := range []string{"?q=lighthouse", "embed", "healthz", "metrics"} {
		unreadable = append(unreadable, s.get(200, path, "Origin", club))
	}
	for _, got := range unreadable {
		if got.header.Get("Access-Control-Allow-Origin") != "" {
			t.Errorf("another origin may read %.200s", got.body)
		}
	}
}

func TestALoopbackListenerAnswersOnlyToKnownNames(t *testing.T) {
	in := install(t)
	in.configure("[search]\nurl = 'https://www.test/find'\nhosts = ['Search.test']")
	s := in.serve()
	for _, known := range []string{"localhost:1", "127.0.0.1", "[::1]:8080", "www.test", "SEARCH.test.:8080"} {
		s.get(200, "healthz", "Host", known)
	}
	for _, unknown := range []string{"other.test", "localhost.test", "127.0.0.1.test", "a.search.test"} {
		for _, path := range []string{"", "api/search?q=a", "mcp", "metrics"} {
			wantIn(t, s.get(http.StatusMisdirectedRequest, path, "Host", unknown).body, "add it to hosts")
		}
	}
}
