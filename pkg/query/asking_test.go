package query

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"webindex/pkg/index"
	"webindex/pkg/page"
	"webindex/pkg/site"
)

func TestWords(t *testing.T) {
	newCatalog(t,
		entry{path: "fr", language: "fr", body: "Le père Noël aime les chevaux"},
		entry{path: "y", body: "she runs daily"}, entry{path: "x", body: "she is running"},
		entry{path: "de", language: "de", body: "die Häuser, runs"},
		entry{path: "tokyo", language: "ja", body: "東京都の天気予報"}, entry{path: "kyoto", language: "ja", body: "京都の寺"},
		entry{path: "ko", language: "ko", body: "데이터베이스를 백업합니다"},
		entry{path: "view", body: "query pg_stat_activity now"}, entry{path: "loose", body: "pg stat activity, and more activity"},
		entry{path: "class", body: "new HashMap here"}, entry{path: "prose", body: "one hash map here"},
		entry{path: "call", body: "call os.path.join(x)"}, entry{path: "apart", body: "os path join, os path join"},
		entry{path: "cpp", body: "written in C++."}, entry{path: "sharp", body: "C# on .NET"}, entry{path: "c", body: "plain C with net force"},
		entry{path: "flag", body: "pass --force or -Xmx"},
		entry{path: "new", body: "version 3.11 of DEC-0054"}, entry{path: "old", body: "11 times 3 is DEC-0055 0054"},
	).expect(Request{}, map[string]string{
		"pere": "fr", "PÈRE noel": "fr", "cheval": "fr", "haus": "de",
		"running": "x y", `"running"`: "x",
		"東京": "tokyo", "京都": "kyoto, tokyo", "天気予報": "tokyo", "寺": "kyoto", "気": "tokyo", `"気"`: "tokyo", "東京都": "tokyo ~kyoto", "京都 -東京都": "kyoto", "백업": "ko",
		"pg_stat_activity": "view ~loose", "activity": "loose view", "stat_activity": "loose view",
		"HashMap": "class ~prose", "hashmap": "class", "hash map": "prose class",
		"os.path.join": "call apart", "path.join": "apart, call", "join": "apart, call",
		"C++": "cpp", "c#": "sharp", ".NET": "sharp", "--force": "flag", "-Xmx": "flag", `"--force"`: "flag", "--plain": "c",
		"3.11": "new", "DEC-0054": "new", "DEC-0056": "",
	})
}

func day(year int) index.Document {
	return index.Document{Modified: time.Date(year, 6, 15, 12, 0, 0, 0, time.UTC), Type: page.HTML}
}

func fruit(t testing.TB) catalog {
	return newCatalog(t,
		entry{path: "~id/index.html", title: "Red apples", body: "fruit: the state of the art", language: "en", Document: day(2020)},
		entry{path: "~id2/pear.html", title: "Green", body: "fruit: pears and apples, red wine", language: "fr", Document: day(2024)},
		entry{site: 2, path: "plum%20jam.pdf", title: "Plums", body: "fruit: art state", Document: index.Document{Type: page.PDF}},
		entry{path: "pics/sun_set.jpg", link: "evening sky", Document: index.Document{Type: "jpg"}},
		entry{path: "hidden", body: "fruit", Standing: index.Standing{Hidden: true}},
		entry{path: "a/b/c/d/e/f/g/h/i/deep_(x)", body: "cellar"},
	)
}

func TestSyntax(t *testing.T) {
	const apple, pear, plum = "~id/index.html", "~id2/pear.html", "plum%20jam.pdf"
	const both, all = apple + ", " + pear, plum + ", " + apple + ", " + pear
	fruit(t).expect(Request{}, map[string]string{
		"fruit": all, "red apples": apple + " " + pear, "red AND apples": apple + " " + pear,
		`"red apples"`: apple, `“red wine`: pear, `"apples red"`: pear, `"state of the art"`: apple, `"state art"`: "", `"apples fruit"`: "",
		"fruit -wine -plums": apple, `apples -"red wine"`: apple, "fruit -(wine OR plums)": apple,
		"wine OR plums": plum + ", " + pear, "apples (wine OR plums)": pear + " ~" + plum + " ~" + apple, "((wine": pear, "wine))": pear,
		"appl*": both, "plu* fruit -apples": plum, `"red app*"`: apple,
		"title:apples": apple, `title:"red apples"`: apple, `title:"red wine"`: "", "title:(green OR plums)": plum + ", " + pear,
		"url:pear": pear, "url:id2/pear.html": pear, "url:jam": plum, "url:apples": "",
		"fruit site:example.test": both, "fruit site:ample.test": "", "fruit site:test": all, "fruit SITE:Other.test": plum, "fruit site:other.test:8080": plum,
		"fruit site:docs.example.test/~id/": apple, "fruit site:docs.example.test/~id": apple, "site:docs.example.test/~i": "",
		"site:http://docs.example.test/pics/sun": "pics/sun_set.jpg", "fruit -site:example.test": plum, "fruit site:other.test site:example.test": all,
		"site:docs.example.test/a/b/c/d/e/f/g/h/i/": "a/b/c/d/e/f/g/h/i/deep_(x)",
		"fruit filetype:PDF":                        plum, "filetype:.htm": both, "fruit lang:fr-CA": pear,
		"fruit after:2021": pear, "fruit before:2024-06-15": apple, "after:2020/6/15 before:2020-07": apple, "wine after:soon": pear,
		"https://docs.example.test/~id/": apple, "HTTP://WWW.docs.example.test/%7Eid2/pear.html#top": pear, "docs.example.test/~id": apple,
		"https://docs.example.test/a/b/c/d/e/f/g/h/i/deep_(x)": "a/b/c/d/e/f/g/h/i/deep_(x)", "https://docs.example.test/hidden": "",
		"sun": "pics/sun_set.jpg", "evening": "pics/sun_set.jpg",
		"why is wine so red": "~" + pear + " ~" + apple, `"red apples" nowhere`: "~" + apple,
		"": "", `" ( - * : OR`: "",
	})
}

func TestNoticesAndCorrections(t *testing.T) {
	c := fruit(t)
	for text, want := range map[string]string{"The of": "only stop words", `"the a" site:test`: "only stop words", "wine after:x": "takes a date", strings.Repeat("wine ", 70): "first 64"} {
		if got := strings.Join(c.ask(Request{Text: text}).Notices, " "); !strings.Contains(got, want) {
			t.Errorf("%s: got the notice %q", text, got)
		}
	}
	for text, want := range map[string]string{"Red aplpes": "Red apples", `"red wime" -plmus`: `"red wine" -plmus`, "evenningg": "evening", "wine": "", "zzzzz": "", "id3": ""} {
		if got := c.ask(Request{Text: text}).Corrected; got != want {
			t.Errorf("%s: corrected to %q, want %q", text, got, want)
		}
	}
	c.expect(Request{Prefix: true}, map[string]string{"green pe": "~id2/pear.html", "cel": "a/b/c/d/e/f/g/h/i/deep_(x)", "ev ": "", "wine the": "~id2/pear.html"})
	if got, err := c.Suggest(t.Context(), Request{Text: "wine p"}); err != nil || !slices.Equal(got, []string{"wine pear", "wine pears"}) {
		t.Errorf("suggested %q, %v", got, err)
	}
}

func TestCompletionsReachEveryLanguage(t *testing.T) {
	c := newCatalog(t, entry{path: "en", body: "common ground"}, entry{path: "fi", body: "common talo", language: "fi"})
	c.expect(Request{Prefix: true}, map[string]string{"comm": "en, fi", "commo": "en, fi", "common": "en, fi"})
}

func TestCorrectionsPreferWholeWords(t *testing.T) {
	c := newCatalog(t, entry{path: "x", body: "one PostgreSQL"}, entry{path: "y", body: "two PostgreSQL"}, entry{path: "z", body: "run postgres"})
	if got := c.ask(Request{Text: "postgrse"}).Corrected; got != "postgres" {
		t.Errorf("corrected to %q", got)
	}
}

func TestLimits(t *testing.T) {
	c := fruit(t)
	for _, request := range []Request{{Text: strings.Repeat("x", MaxLength+1)}, {Offset: MaxDepth}, {Limit: -1}, {Sites: []string{"ftp://x"}}, {View: &View{Boosts: []Boost{{"a.test", 0}}}}} {
		if _, err := c.Search(t.Context(), request); !errors.Is(err, ErrRequest) {
			t.Errorf("%.80v: got %v", request, err)
		}
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := c.Search(ended, Request{Text: "fruit"}); !errors.Is(err, context.Canceled) {
		t.Errorf("after its context's end: got %v", err)
	}
}

// FuzzQuery holds that whatever is typed is a valid query, and that none of it gets past Within.
func FuzzQuery(f *testing.F) {
	for _, text := range []string{`-"red (a OR b*) title:(x -y) site:a.test/~id`, strings.Repeat("(", 40) + "fruit", "plums OR site:other.test", "東京 os.path.J* --x C++ aplpe \xff", "http://www.other.test:8080/plum%20jam.pdf"} {
		f.Add(text, true)
	}
	c := fruit(f)
	view := &View{Synonyms: [][]string{{"red wine", "claret"}}, Pins: []Pin{{"red", []site.URL{"http://other.test:8080/plum%20jam.pdf"}}}}
	f.Fuzz(func(t *testing.T, text string, prefix bool) {
		request := Request{Text: text[:min(len(text), MaxLength)], Prefix: prefix, Explain: true, View: view, Within: []site.URL{testSites[0].Root}}
		for _, hit := range (catalog{c.Searcher, t}).ask(request).Hits {
			if !hit.URL.Under(testSites[0].Root) || !(hit.Score > 0) {
				t.Errorf("found %s, with a score of %g", hit.URL, hit.Score)
			}
		}
		if _, err := c.Suggest(t.Context(), request); err != nil {
			t.Error(err)
		}
	})
}

func TestLongQuestionsLeaveNamesWhole(t *testing.T) {
	newCatalog(t, entry{path: "class", body: "how do I fill my HashMap quickly"}, entry{path: "prose", body: "one hash map"}).expect(Request{}, map[string]string{
		"fill HashMap": "class ~prose", "how do I fill my HashMap quickly": "class",
	})
}
