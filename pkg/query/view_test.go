package query

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"webindex/pkg/index"
	"webindex/pkg/page"
	"webindex/pkg/site"
)

func portal(t *testing.T) catalog {
	return newCatalog(t,
		entry{path: "v1/guide", title: "Guide", body: "common setup, the old way"},
		entry{path: "v2/guide", title: "Setup", body: "common write-ahead log"},
		entry{site: 2, path: "shop", body: "common WAL"},
		entry{site: 3, path: "hr/pay", body: "common salaries", language: "de"},
		entry{site: 3, path: "it/keys", body: "common passwords"},
		entry{site: 4, path: "bar", body: "common"},
		entry{path: "rated", body: "common too", Document: index.Document{Flags: page.Adult}},
	)
}

func TestViews(t *testing.T) {
	c := portal(t)
	for want, view := range map[string]*View{
		"bar, rated, shop, v1/guide, v2/guide":                  nil,
		"bar, hr/pay, it/keys, rated, shop, v1/guide, v2/guide": {Private: true},
		"shop, v1/guide, v2/guide":                              {Safe: true},
		"rated, v1/guide, v2/guide":                             {Sites: []string{"example.test"}},
		"hr/pay, it/keys, shop":                                 {Sites: []string{"intra.example.test", "other.test"}},
		"hr/pay, shop, v1/guide, v2/guide":                      {Sites: []string{"*", "intra.example.test/hr/"}, Safe: true},
	} {
		c.expect(Request{View: view}, map[string]string{"common": want})
	}
	c.expect(Request{View: &View{Boosts: []Boost{{"example.test", 0.5}, {"docs.example.test/v1/", 3}}}}, map[string]string{"setup": "v1/guide v2/guide"})
	c.expect(Request{View: &View{Synonyms: [][]string{{"WAL", "write-ahead log", "journal"}}}},
		map[string]string{"wal": "shop v2/guide", "write-ahead log": "v2/guide shop", "journal": "shop, v2/guide"})
	c.expect(Request{View: &View{Pins: []Pin{{"the Setup", []site.URL{"http://other.test:8080/shop", "https://intra.example.test/hr/pay", "https://docs.example.test/v1/guide"}}}}},
		map[string]string{"setup": "!shop !v1/guide v2/guide", "setup site:example.test": "!v1/guide v2/guide"})
	c.expect(Request{Within: []site.URL{"http://docs.example.test/v2/"}}, map[string]string{"common OR site:other.test": "v2/guide"})
	c.expect(Request{Within: []site.URL{}}, map[string]string{"common": ""})
}

func TestNothingLeaksFromPagesOutOfSight(t *testing.T) {
	c := portal(t)
	for _, request := range []Request{{}, {View: &View{Private: true}, Within: []site.URL{testSites[0].Root}}} {
		for _, request.Text = range []string{"salaries", "salarise", "sala*", "site:intra.example.test", "https://intra.example.test/hr/pay"} {
			if answer := c.ask(request); answer.Total != 0 || answer.Corrected != "" {
				t.Errorf("%s: %+v", request.Text, answer)
			}
		}
		request.Text = "sal"
		suggested, err := c.Suggest(t.Context(), request)
		facets, facetsErr := c.Facets(t.Context(), request)
		if err != nil || facetsErr != nil || len(suggested) > 0 || len(facets.Languages) > 0 || strings.Contains(fmt.Sprint(facets.Sites), "intra") {
			t.Errorf("suggested %q (%v); facets %v (%v)", suggested, err, facets, facetsErr)
		}
		if _, err := c.Page(t.Context(), request, "intra.example.test/hr/pay"); !errors.Is(err, ErrNotFound) {
			t.Errorf("reading a private page: got %v", err)
		}
	}
	operator := Request{Text: "salarise", View: &View{Private: true}}
	if doc, err := c.Page(t.Context(), operator, "intra.example.test/hr/pay"); err != nil || doc.Text.Body != "common salaries" || c.ask(operator).Corrected != "salaries" {
		t.Errorf("the operator cannot see a private page: %v", err)
	}
}

func TestAHostNamesOnlyAPrivateSiteThatIsAllOfIt(t *testing.T) {
	host, err := parsePlace("a.test")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		private, public site.URL
		named           bool
	}{
		{"https://a.test/", "https://b.test/", true},
		{"https://a.test/staff/", "https://b.test/", false},
		{"https://a.test:8443/", "https://a.test/", false},
		{"https://a.test/", "https://a.test/public/", false},
	} {
		if got := host.names(c.private, []siteFacts{{root: c.private, private: true}, {root: c.public}}); got != c.named {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
