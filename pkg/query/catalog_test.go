package query

import (
	"context"
	"slices"
	"strings"
	"testing"

	"webindex/pkg/analysis"
	"webindex/pkg/index"
	"webindex/pkg/index/indextest"
	"webindex/pkg/page"
	"webindex/pkg/site"
)

var testSites = []site.Site{
	{ID: 1, Root: "https://docs.example.test/"},
	{ID: 2, Root: "http://www.other.test:8080/"},
	{ID: 3, Root: "https://intra.example.test/", Settings: site.Settings{Private: true}},
	{ID: 4, Root: "https://late.test/", Settings: site.Settings{Adult: true}},
	{ID: 5, Root: "https://described.test/", Settings: site.Settings{Excerpt: site.ExcerptDescription}},
	{ID: 6, Root: "https://bodily.test/", Settings: site.Settings{Excerpt: site.ExcerptBody}},
}

// entry is a page of a test's catalog. Tests know it by its path. A line of its body that starts with # is a heading.
type entry struct {
	site                           site.ID // 0 means 1
	path, title, description, body string
	language                       page.Language
	link                           string
	index.Document
	index.Standing
}

type catalog struct {
	*Searcher
	t testing.TB
}

func newCatalog(t testing.TB, entries ...entry) catalog {
	store := indextest.New(t, index.Options{Stoplist: analysis.NewStoplist("a the of")})
	for i, e := range entries {
		doc := e.Document
		doc.ID, doc.Site = index.PageID(i), max(e.site, 1)
		doc.URL = testSites[doc.Site-1].Root + site.URL(e.path)
		if doc.Text == nil {
			doc.Text = &page.Text{Title: e.title, Description: e.description, Language: e.language}
		}
		for line := range strings.Lines(e.body) {
			if heading, ok := strings.CutPrefix(line, "#"); ok {
				start, name := uint32(len(doc.Text.Body)), strings.TrimSpace(heading)
				doc.Text.Sections = append(doc.Text.Sections, page.Section{Start: start, HeadingEnd: start + uint32(len(name)), Level: 2, Anchor: strings.ToLower(name)})
				line = heading
			}
			doc.Text.Body += line
		}
		store.Must(store.Put(doc))
		store.Must(store.SetStanding(doc.ID, e.Standing))
		store.Must(store.SetLinkText(doc.ID, index.InnerLinks, []index.LinkText{{Text: e.link, Pages: 1}}))
	}
	return catalog{NewSearcher(store.Publish(), testSites), t}
}

func (c catalog) ask(request Request) *Answer {
	c.t.Helper()
	answer, err := c.Search(context.Background(), request)
	if err != nil {
		c.t.Fatalf("%q: %v", request.Text, err)
	}
	return answer
}

// paths lists an answer's hits; ~ marks a partial one and ! a pinned one.
func paths(answer *Answer) (paths []string) {
	for _, hit := range answer.Hits {
		path := hit.URL.Target()[1:]
		if hit.Partial {
			path = "~" + path
		} else if hit.Pinned {
			path = "!" + path
		}
		paths = append(paths, path)
	}
	return paths
}

// expect asks each query. Its hits are wanted in that order, or in any if they are listed with commas.
func (c catalog) expect(request Request, table map[string]string) {
	c.t.Helper()
	for request.Text = range table {
		answer, want := c.ask(request), table[request.Text]
		got := strings.Join(paths(answer), " ")
		if strings.Contains(want, ",") {
			got = strings.Join(slices.Sorted(slices.Values(paths(answer))), ", ")
		}
		if got != want || answer.Total != len(answer.Hits) {
			c.t.Errorf("%s: got %q of %d, want %q", request.Text, got, answer.Total, want)
		}
	}
}
