package query

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"webindex/pkg/index"
	"webindex/pkg/index/indextest"
	"webindex/pkg/page"
	"webindex/pkg/session"
	"webindex/pkg/site"
)

// The pages are short beside the mean and seldom have a word in a prominent place, so that bounds are as tight as they get.
func TestAFloorDropsNoPageThatReachesIt(t *testing.T) {
	session.Property(t, 6, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		some := func(most int) string {
			var words []string
			for range random.IntN(most + 1) {
				words = append(words, []string{"walk", "walk", "walk", "walk", "talk", "talk", "walks", "walk_on", "run"}[random.IntN(9)])
			}
			return strings.Join(words, " ")
		}
		store := indextest.New(t, index.Options{SegmentWords: 30_000})
		for id := range index.PageID(500) {
			text := &page.Text{Title: some(random.IntN(10) / 9), Body: fmt.Sprint("Page ", id, " ", some(12))}
			if id == 0 {
				text.Body = strings.Repeat("long ", 300_000)
			}
			store.Must(store.Put(index.Document{ID: id * 3, Site: 1, URL: testSites[0].Root + site.URL(fmt.Sprint(id)), Text: text}))
			store.Must(store.SetLinkText(id*3, index.InnerLinks, []index.LinkText{{Text: some(2 * random.IntN(2)), Pages: random.IntN(70)}}))
			store.Must(store.SetLinkText(id*3, index.OuterLinks, []index.LinkText{{Text: some(random.IntN(20) / 19), Pages: 1}}))
			store.Must(store.SetStanding(id*3, index.Standing{Importance: float32(math.Exp(8*random.Float64() - 2))}))
		}
		searcher := NewSearcher(store.Publish(), testSites)
		for _, text := range []string{"walk", "talk", "walk talk", "run talk walk", `"talk walk"`, "wal*"} {
			for _, relaxed := range []bool{false, true} {
				store.Must(searcher.run(t.Context(), Request{Text: text}, func(s *search) {
					query := parse(text)
					p := (&compiler{search: s, text: text, relaxed: relaxed}).compile(&query)
					all := s.best(p, math.MaxInt16, nil)
					for n := 0; n < len(all); n += 1 + n/8 {
						s.focus(0)
						found := s.sift(p, &everything, all[n].score)
						if lost := slices.IndexFunc(all[:n+1], func(m merit) bool { return !found.Has(int(m.id)) }); lost >= 0 {
							t.Fatalf("%s: %+v is lost at a floor of %g", text, all[lost], all[n].score)
						}
					}
					if len(all) < 50 {
						t.Fatalf("%s has only %d matches", text, len(all))
					}
				}))
			}
		}
	})
}
