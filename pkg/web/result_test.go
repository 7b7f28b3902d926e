package web

import (
	"fmt"
	"testing"

	"webindex/pkg/query"
)

func TestHowAHitIsShown(t *testing.T) {
	for _, c := range []struct {
		found query.Hit
		want  string // link, address, direction and highlights
	}{
		{
			query.Hit{URL: "https://a.test/caf%C3%A9/", Title: "one two, three", TitleHighlights: []query.Range{{Start: 0, End: 3}, {Start: 4, End: 7}, {Start: 9, End: 14}}},
			"https://a.test/caf%C3%A9/ a.test/café ltr {[{one two true} {,  false} {three true}] [] []}",
		},
		{
			query.Hit{URL: "https://a.test/%FF", Title: "Lamps – Manual", Section: "Lamps", Anchor: `a b"#`, Excerpt: "Lamps burn."},
			"https://a.test/%FF#a%20b%22%23 a.test/%FF ltr {[{Lamps – Manual false}] [] [{Lamps burn. false}]}",
		},
		{
			query.Hit{URL: "https://a.test/%1B", Title: "Lampshades", Section: "2.1. Lamps", Anchor: "s", Excerpt: "Lamps Lamps burn.", Highlights: []query.Range{{Start: 0, End: 5}, {Start: 6, End: 11}}},
			"https://a.test/%1B#s a.test/\ufffd ltr {[{Lampshades false}] [{2.1. Lamps false}] [{Lamps true} { burn. false}]}",
		},
		{
			query.Hit{URL: "https://a.test/", Title: "apt", Section: "Leads nowhere", Excerpt: "apt أداة"},
			"https://a.test/ a.test rtl {[{apt false}] [] [{apt أداة false}]}",
		},
	} {
		hit := resultOf("", &query.Answer{Hits: []query.Hit{c.found}}).Hits[0]
		if got := fmt.Sprintln(hit.Link, hit.Address, hit.Direction, hit.Highlights); got != c.want+"\n" {
			t.Errorf("got  %swant %s", got, c.want)
		}
	}
}
