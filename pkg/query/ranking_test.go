package query

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"webindex/pkg/index"
	"webindex/pkg/page"
)

// filler is n words that no query asks for, different for each seed.
func filler(seed string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "%s%d ", seed, i)
	}
	return text.String()
}

func TestWhatRanksFirst(t *testing.T) {
	c := newCatalog(t,
		entry{path: "stuffed", title: "Buy", body: strings.Repeat("widget ", 500)},
		entry{path: "padded", title: "Buy now", body: "Get " + strings.Repeat("widget x y z w ", 200)},
		entry{path: "titled", title: "About our widget", body: filler("a", 50)},
		entry{path: "apart", body: "The red " + filler("b", 20) + "fox"},
		entry{path: "reversed", body: "The fox red " + filler("c", 20)},
		entry{path: "together", body: "The red fox " + filler("d", 20)},
		entry{path: "longer", title: "Create table as", body: "x"}, entry{path: "exact", title: "Create table — Manual", body: "y"},
		entry{path: "obscure", body: "one otter"}, entry{path: "cited", body: "two otter", Standing: index.Standing{Importance: 5}},
		entry{path: "linked", body: "six otter", link: "otter"},
	)
	c.expect(Request{}, map[string]string{"widget": "titled padded stuffed", "red fox": "together reversed apart", "create table": "exact longer", "otter": "linked cited obscure"})
	for _, hit := range c.ask(Request{Text: "red fox OR otter two", Explain: true}).Hits {
		score := 0.0
		for _, reason := range hit.Explanation {
			if reason.Factor {
				score *= reason.Value
			} else {
				score += reason.Value
			}
		}
		if math.Abs(score-hit.Score) > 1e-9 {
			t.Errorf("%s scores %g, but its explanation gives %g", hit.URL, hit.Score, score)
		}
	}
}

func TestLongQuestionsPairWordsAcrossCommonOnes(t *testing.T) {
	entries := []entry{
		{path: "apart", body: "how is otter " + filler("a", 20) + "in fed " + filler("b", 20) + "winter here"},
		{path: "together", body: "how is " + filler("c", 20) + "in here " + filler("d", 20) + "otter fed winter"},
	}
	for i := range 20 {
		entries = append(entries, entry{path: fmt.Sprint(i), body: fmt.Sprint("how is in here ", i)})
	}
	hit := newCatalog(t, entries...).ask(Request{Text: "how is otter fed in winter here", Explain: true}).Hits[0]
	var pairs []string
	for _, reason := range hit.Explanation {
		if strings.Contains(reason.What, "is near") {
			pairs = append(pairs, reason.What)
		}
	}
	if got := strings.Join(pairs, ", "); hit.URL.Path() != "/together" || got != `"otter" is near "fed", "fed" is near "winter"` {
		t.Errorf("%s came first, with the pairs %s", hit.URL, got)
	}
}

func TestDuplicatesCollapseAfterFilters(t *testing.T) {
	shared := filler("a", 300)
	newCatalog(t,
		entry{path: "v2/twin", title: "Twin", body: "alpha", link: "alpha", Standing: index.Standing{Duplicate: true}},
		entry{path: "v1/twin", title: "Twin", body: "alpha"},
		entry{path: "v1/near", title: "Guide 1.0", body: "beta " + shared + "built on Monday", link: "beta"},
		entry{path: "v2/near", title: "Guide 2.0", body: "beta " + shared + "built on Friday"},
		entry{path: "int", title: "IntList", body: "gamma " + shared + "int"}, entry{path: "long", title: "LongList", body: "gamma " + shared + "long"},
		entry{path: "one", title: "Site", body: "delta " + filler("b", 100) + filler("c", 100)}, entry{path: "two", title: "Site", body: "delta " + filler("b", 100) + filler("d", 100)},
		entry{path: "epsilon1.png", link: "epsilon"}, entry{path: "epsilon2.png", link: "epsilon"},
	).expect(Request{}, map[string]string{
		"alpha": "v1/twin", "alpha site:docs.example.test/v2/": "v2/twin", "beta": "v1/near", "beta site:docs.example.test/v2": "v2/near", "friday": "v2/near",
		"gamma": "int, long", "delta": "one, two", "epsilon": "epsilon1.png, epsilon2.png",
	})
}

func TestSections(t *testing.T) {
	contents := &page.Text{Title: "Quokka", Sections: []page.Section{{Start: 7, HeadingEnd: 11, Level: page.TermLevel, Anchor: "top"}}}
	c := newCatalog(t,
		entry{path: "q", body: "Quokka\nDiet\n" + filler("a", 50) + "\n#Diet\nLeaves.", Document: index.Document{Text: contents}},
		entry{path: "w", title: "Wombat", body: "Wombat facts. " + filler("b", 50) + "\n#Burrows\nThey dig. " + filler("c", 500) + "\n#Wombat\nOnce more."},
		entry{path: "once", title: "Reading", body: "Opening.\n#Load\nFrom a file, once. " + filler("d", 50) + "\n#Loads\nFrom a string."},
	)
	for text, want := range map[string]string{
		"diet": "diet", "quokka diet": "diet", "wombat burrows": "burrows", "wombat dig": "burrows", "wombat": "",
		"load": "load", "loads": "loads", "https://docs.example.test/once": "",
	} {
		if got := c.ask(Request{Text: text}).Hits[0].Anchor; got != want {
			t.Errorf("%s leads to #%s, want #%s", text, got, want)
		}
	}
}

func TestExcerpts(t *testing.T) {
	long := "Opening words. " + filler("a", 3000) + "\n#Install\nUnpack it. Then the kernel boots. " + filler("b", 4000) + "far away. " + filler("c", 50) + "\n#Kernel options\nSet them."
	c := newCatalog(t,
		entry{path: "long", title: "Manual", body: long},
		entry{path: "auto", title: "Llamas", description: "All about camels", body: "Opening. Camels spit. Alpacas hum."},
		entry{site: 5, path: "fixed", description: "Always this", body: "Zebras run."},
		entry{site: 6, path: "body", description: "Yaks described", body: "Yaks graze."},
		entry{path: "late", body: "Menu gnu. Real gnu text.", Document: index.Document{Text: &page.Text{ExcerptStart: 10}}},
		entry{path: "quiet", title: "Okapi", body: "#Secret okapi\nokapi", Document: index.Document{Flags: page.NoSnippet}},
		entry{path: "caf%C3%A9.png", link: "picture"},
		entry{path: "ja", body: "昨日は雨。東京都の天気"},
	)
	for text, want := range map[string]string{
		"kernel boots": "Manual › Install #install: Then the [kernel] [boots]. b0",
		"kernel":       "Manual › Kernel options #kernel options: [Kernel] options Set them.",
		"far":          "Manual › Install #install: …b39",
		"manual":       "Manual ›  #: Opening words. a0",
		"camel":        "Llamas ›  #: All about [camels]",
		"llamas":       "Llamas ›  #: All about camels",
		"alpacas":      "Llamas ›  #: [Alpacas] hum.",
		"zebras":       "fixed ›  #: Always this",
		"yaks":         "body ›  #: [Yaks] graze.",
		"gnu":          "late ›  #: Real [gnu] text.",
		"okapi":        "Okapi ›  #: $",
		"picture":      "café.png ›  #: $",
		"東京都":          "ja ›  #: [東京都]の天気",
	} {
		hit := c.ask(Request{Text: text}).Hits[0]
		marked := hit.Excerpt
		for i := range hit.Highlights {
			r := hit.Highlights[len(hit.Highlights)-1-i]
			marked = marked[:r.Start] + "[" + marked[r.Start:r.End] + "]" + marked[r.End:]
		}
		if got := fmt.Sprintf("%s › %s #%s: %s$", hit.Title, hit.Section, hit.Anchor, marked); !strings.HasPrefix(got, want) {
			t.Errorf("%s:\n got %.100s\nwant %s", text, got, want)
		}
	}
}
