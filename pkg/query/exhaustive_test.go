package query

import (
	"cmp"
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

// plainPage is a page as the exhaustive search sees it. Its words have no other forms and no parts.
type plainPage struct {
	id                index.PageID
	title, body, link []string
	importance        float32
}

// plainQuery is some words, then perhaps a phrase of two more, and perhaps one excluded.
type plainQuery struct {
	words, phrase []string
	without       string
}

func (q plainQuery) String() string {
	text := strings.Join(q.words, " ")
	if q.phrase != nil {
		text += ` "` + strings.Join(q.phrase, " ") + `"`
	}
	if q.without != "" {
		text += " -" + q.without
	}
	return text
}

func (p *plainPage) positions(word string) (positions []int) {
	const betweenFields = 40
	for field, words := range [...][]string{p.title, p.body} {
		for i, each := range words {
			if each == word {
				positions = append(positions, field*betweenFields+i)
			}
		}
	}
	return positions
}

func (p *plainPage) has(word string) bool {
	return slices.Contains(p.link, word) || p.positions(word) != nil
}

// distance is 0 where second follows first within gap.
func (p *plainPage) distance(first, second string, gap int) int {
	least, seconds := nearReach, p.positions(second)
	for _, a := range p.positions(first) {
		for _, b := range seconds {
			least = min(least, max(b-a-gap, a-b, 0))
		}
	}
	return least
}

func (p *plainPage) strength(word string, meanLength float64) float64 {
	body, head := float64(len(p.positions(word))), 0.0
	if slices.Contains(p.title, word) {
		head += fieldWeights[index.Title]
	}
	if p.body[0] == word {
		head += fieldWeights[index.Lead]
	}
	if slices.Contains(p.link, word) {
		head += innerLinkWeight
	}
	if body > stuffedCount && body > stuffedShare*float64(len(p.body)) {
		body = 1
	}
	body /= 1 - lengthEffect + lengthEffect*float64(len(p.body))/meanLength
	weight := head + body*bodyLimit/(body+bodyLimit)
	return weight / (weight + saturation)
}

// score follows docs/ranking.md to the letter. It is 0 for a page that does not match.
func (p *plainPage) score(q plainQuery, rarities map[string]float64, known map[string]bool, meanLength float64) (score float64, partial bool) {
	if q.without != "" && p.has(q.without) || q.phrase != nil && p.distance(q.phrase[0], q.phrase[1], 1) > 0 {
		return 0, false
	}
	all, sum, previous := slices.Concat(q.words, q.phrase), 0.0, -1
	for i, word := range all {
		score, sum, partial = score+rarities[word]*p.strength(word, meanLength), sum+rarities[word], partial || !p.has(word)
		if !known[word] {
			continue
		}
		if previous >= 0 && i <= len(q.words) {
			if distance := p.distance(all[previous], word, i-previous); distance < nearReach {
				score += nearWeight * min(rarities[all[previous]], rarities[word]) / float64(1+distance)
			}
		}
		previous = i
	}
	if !partial && slices.Equal(p.title, all) {
		score += sum * math.Floor(nameWeights[index.Title]*unit) / unit
	}
	if !partial && slices.Equal(p.link, all) {
		score += sum * math.Floor(linkNameWeight*unit) / unit
	}
	return score * prestige(p.importance), partial
}

// exhaustive scores every page, and collapses the result. Only the words' rarities and the pages' likenesses come from the index.
func exhaustive(s *search, pages map[index.PageID]*plainPage, q plainQuery) (hits []Hit) {
	rarities, known := map[string]float64{}, map[string]bool{}
	for _, word := range slices.Concat(q.words, q.phrase) {
		w := s.newWord(termWord, s.lists(lookup{word, inflected}))
		rarities[word], known[word] = w.weight, w.pages > 0
	}
	var full, partial []Hit
	var shown []*index.Likeness
	for id, p := range pages {
		if score, lacking := p.score(q, rarities, known, s.reader.MeanLength()); score > 0 && lacking {
			partial = append(partial, Hit{ID: uint32(id), Score: score, Partial: true})
		} else if score > 0 {
			full = append(full, Hit{ID: uint32(id), Score: score})
		}
	}
	for _, group := range [][]Hit{full, partial} {
		slices.SortFunc(group, func(x, y Hit) int {
			return cmp.Or(cmp.Compare(y.Score, x.Score), cmp.Compare(s.rowOf(index.PageID(x.ID)).Order, s.rowOf(index.PageID(y.ID)).Order))
		})
		for _, hit := range group {
			own := &s.details(index.PageID(hit.ID)).Likeness
			if !slices.ContainsFunc(shown, func(other *index.Likeness) bool { return own.Fingerprint == other.Fingerprint || own.Near(other) }) {
				hits, shown = append(hits, hit), append(shown, own)
			}
		}
		if len(hits) >= tooFew {
			break
		}
	}
	return hits
}

type plainWorld struct{ *rand.Rand }

// words gives up to n words, the first few far commoner than the rest.
func (w plainWorld) words(n int, distinct bool) (words []string) {
	for range 1 + w.IntN(n) {
		if word := fmt.Sprint("w", int(math.Pow(300, w.Float64()))); !distinct || !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return words
}

// edit replaces, copies and deletes some pages.
func (w plainWorld) edit(store *indextest.Store, pages map[index.PageID]*plainPage) {
	last := &plainPage{title: []string{"w1"}, body: []string{"w2"}}
	for range w.IntN(400) {
		p := &plainPage{index.PageID(w.IntN(900) * 7), w.words(2, false), w.words(70, false), w.words(2, true), float32(w.ExpFloat64())}
		switch w.IntN(12) {
		case 0:
			store.Must(store.Delete(p.id))
			delete(pages, p.id)
			continue
		case 1:
			p.title, p.body = last.title, last.body
		case 2:
			p.title, p.body = last.title, slices.Concat(last.body, w.words(1, false))
		}
		pages[p.id], last = p, p
		text := &page.Text{Title: strings.Join(p.title, " "), Body: strings.Join(p.body, " ")}
		store.Must(store.Put(index.Document{ID: p.id, Site: 1, URL: testSites[0].Root + site.URL(fmt.Sprint(p.id)), Text: text}))
		store.Must(store.SetLinkText(p.id, index.InnerLinks, []index.LinkText{{Text: strings.Join(p.link, " "), Pages: 1}}))
		store.Must(store.SetStanding(p.id, index.Standing{Importance: p.importance}))
	}
}

func (w plainWorld) query() (q plainQuery) {
	q.words = w.words(5, true)
	if n := len(q.words); n >= 2 && w.IntN(4) == 0 {
		q.words, q.phrase = q.words[:n-2], q.words[n-2:]
	}
	if w.IntN(4) == 0 {
		q.without = w.words(1, true)[0]
	}
	return q
}

// Invariant 3: pruned top-k returns what exhaustive scoring returns, however the pages are spread over segments.
func TestPruningLosesNothing(t *testing.T) {
	session.Property(t, 8, func(t *rapid.T) {
		world := plainWorld{rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))}
		store := indextest.New(t, index.Options{SegmentWords: rapid.SampledFrom([]int{8000, 20_000, 0}).Draw(t, "segment words")})
		pages := map[index.PageID]*plainPage{}
		for range 4 {
			world.edit(store, pages)
			searcher := NewSearcher(store.Publish(), testSites)
			for range 30 {
				q := world.query()
				request := Request{Text: q.String(), Limit: 1 + world.IntN(12), Offset: world.IntN(2) * world.IntN(30), RankingOnly: true}
				var want []Hit
				store.Must(searcher.run(t.Context(), request, func(s *search) { want = exhaustive(s, pages, q) }))
				got, err := searcher.Search(t.Context(), request)
				if store.Must(err); got.Estimated != (len(want) > ExactTotal) || !got.Estimated && got.Total != len(want) {
					t.Fatalf("%s: a total of %d (estimated: %t), want %d", q, got.Total, got.Estimated, len(want))
				}
				if got.Estimated && !want[0].Partial && !want[len(want)-1].Partial && (got.Total < len(want)/2 || got.Total > 2*len(want)) {
					t.Fatalf("%s: an estimate of %d for %d", q, got.Total, len(want))
				}
				want = want[min(len(want), request.Offset):min(len(want), request.Offset+request.Limit)]
				if !slices.EqualFunc(got.Hits, want, func(x, y Hit) bool {
					return x.ID == y.ID && x.Partial == y.Partial && (x.Partial || math.Abs(x.Score-y.Score) < 1e-9)
				}) {
					t.Fatalf("%s from %d:\n got %v\nwant %v", q, request.Offset, got.Hits, want)
				}
			}
		}
	})
}
