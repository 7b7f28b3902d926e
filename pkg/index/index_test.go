package index_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2"
	"pgregory.net/rapid"

	"webindex/pkg/analysis"
	"webindex/pkg/codec"
	"webindex/pkg/index"
	"webindex/pkg/index/indextest"
	"webindex/pkg/page"
	"webindex/pkg/session"
	"webindex/pkg/site"
)

// document makes a page of about so many words, with sections and marks at any offsets.
func document(random *rand.Rand, id index.PageID, words int) index.Document {
	var body strings.Builder
	for range random.IntN(words + 1) {
		fmt.Fprintf(&body, "w%d%c", int(random.ExpFloat64()*20), " \n  "[random.IntN(4)])
	}
	text := &page.Text{Title: fmt.Sprint("Title ", id), Keywords: "some keywords", Language: "en", Body: body.String()}
	step := func(from uint32) uint32 { return min(from+random.Uint32N(400), uint32(body.Len())) }
	for at := step(0); int(at) < body.Len(); {
		s := page.Section{Start: at, HeadingEnd: step(at), Level: uint8(1 + random.IntN(7)), Anchor: fmt.Sprint("at", at)}
		text.Sections, at = append(text.Sections, s), step(step(s.HeadingEnd))
	}
	for at := step(0); int(at) < body.Len(); {
		m := page.Mark{Start: at, End: step(at), Kind: page.MarkKind(random.IntN(2))}
		text.Marks, at = append(text.Marks, m), step(m.End)
	}
	text.ExcerptStart = step(0)
	return index.Document{ID: id, Site: 1, URL: site.URL(fmt.Sprintf("https://a.test/%d", id)), Type: page.HTML, Text: text}
}

// postings gives a word's positions in each live page's body.
func postings(s *indextest.Store, r *index.Reader, word string) map[index.PageID][]uint32 {
	var finder index.Finder
	finder.Reset(r)
	found := map[index.PageID][]uint32{}
	for _, list := range finder.Word(nil, word, false) {
		var c index.Cursor
		c.Reset(list)
		for list.Family() == index.Content && c.NextBlock() {
			for _, id := range c.IDs {
				row, err := r.Row(id)
				if s.Must(err); row.Segments[index.Content] != list.Segment() {
					continue
				}
				stored, err := r.Stored(id)
				s.Must(err)
				at, _ := c.Find(id)
				for _, position := range c.Positions(nil, at) {
					found[id] = append(found[id], position-stored.BodyStart)
				}
			}
		}
		s.Must(c.Err)
	}
	s.Must(finder.Err())
	return found
}

func agree(t indextest.TB, s *indextest.Store, r *index.Reader, model map[index.PageID]index.Document) {
	seen := 0
	s.Must(r.Check(context.Background(), func(doc index.Document, _ index.Standing) error {
		if seen++; !reflect.DeepEqual(doc, model[doc.ID]) {
			return fmt.Errorf("page %d is not what was put", doc.ID)
		}
		return nil
	}))
	if seen != len(model) || r.Pages() != seen {
		t.Fatal("pages:", seen, r.Pages(), "want", len(model))
	}
	for _, word := range []string{"w0", "w30", "w120"} {
		want := map[index.PageID][]uint32{}
		for id, doc := range model {
			for position, each := range strings.Fields(doc.Text.Body) {
				if each == word {
					want[id] = append(want[id], uint32(position))
				}
			}
		}
		if !reflect.DeepEqual(postings(s, r, word), want) {
			t.Fatal("wrong postings for", word)
		}
	}
}

func TestAnyHistoryLeavesWhatWasPut(t *testing.T) {
	session.Property(t, 8, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		s := indextest.New(t, index.Options{SegmentWords: rapid.SampledFrom([]int{5000, 40_000, 0}).Draw(t, "segment words")})
		model, committed := map[index.PageID]index.Document{}, map[index.PageID]index.Document{}
		for range 7 {
			for range random.IntN(300) {
				switch id := index.PageID(random.IntN(400) * 11); random.IntN(8) {
				case 0:
					s.Must(s.Delete(id))
					delete(model, id)
				case 1:
					s.Must(s.SetLinkText(id, index.InnerLinks, []index.LinkText{{Text: "w0 link", Pages: random.IntN(5)}}))
				case 2:
					text, err := s.Text(id)
					if want := model[id].Text; !reflect.DeepEqual(text, want) || (want == nil) != errors.Is(err, index.ErrNoPage) {
						t.Fatal("wrong text of page", id, err)
					}
				default:
					model[id] = document(random, id, []int{60, 60, 60, 300, 6000}[random.IntN(5)]/(1+random.IntN(4)))
					s.Must(s.Put(model[id]))
				}
			}
			switch random.IntN(6) {
			case 0: // a crash after ingesting, before the batch
				s.Must(s.Commit(s.DB.NewBatch()))
				s.Reopen()
				model = maps.Clone(committed)
			case 1:
				s.Rebuild()
			}
			agree(t, s, s.Publish(), model)
			committed = maps.Clone(model)
		}
	})
}

func storedBytes(s *indextest.Store) (total int) {
	keys, err := s.DB.NewIter(&pebble.IterOptions{})
	s.Must(err)
	for ok := keys.First(); ok; ok = keys.Next() {
		total += len(keys.Value())
	}
	s.Must(keys.Close())
	return total
}

func TestSpaceComesBack(t *testing.T) {
	random, s := rand.New(rand.NewPCG(1, 1)), indextest.New(t, index.Options{})
	model := map[index.PageID]index.Document{}
	put := func(id index.PageID) {
		model[id] = document(random, id, 2000)
		s.Must(s.Put(model[id]))
	}
	for id := range index.PageID(300) { // enough text for a primer
		put(id)
	}
	s.Publish()
	fresh := storedBytes(s)
	var r *index.Reader
	for round := range 60 {
		for range 8 {
			put(index.PageID(random.IntN(300)))
		}
		if r = s.Publish(); storedBytes(s) > fresh*3/2 || r.Stats().Segments > 12 {
			t.Fatalf("round %d: %d bytes in %d segments; a fresh build has %d", round, storedBytes(s), r.Stats().Segments, fresh)
		}
	}
	agree(t, s, r, model)
	for id := range model {
		s.Must(s.Delete(id))
	}
	if s.Publish(); storedBytes(s) > 100 {
		t.Errorf("an empty index takes %d bytes", storedBytes(s))
	}
}

func TestANewStoplistReindexes(t *testing.T) {
	s := indextest.New(t, index.Options{Stoplist: analysis.NewStoplist("apple")})
	s.Must(s.Put(index.Document{ID: 1, URL: "https://a.test/", Text: &page.Text{Body: "apple pear"}}))
	links := []index.LinkText{{Text: "fruit", Pages: 2}}
	s.Must(s.SetLinkText(1, index.OuterLinks, links))
	if r := s.Publish(); len(postings(s, r, "apple")) != 0 || len(postings(s, r, "pear")) != 1 {
		t.Fatal("the stoplist is not applied")
	}
	s.Reopen()
	if s.Must(s.SetLinkText(1, index.OuterLinks, links)); s.Changed() {
		t.Error("the same link text counts as a change")
	}
	s.Options.Stoplist = analysis.NewStoplist("pear")
	if s.Reopen(); !s.Changed() {
		t.Error("a new stoplist does not count as a change")
	}
	r := s.Publish()
	var finder index.Finder
	finder.Reset(r)
	if !slices.Equal(postings(s, r, "apple")[1], []uint32{0}) || len(postings(s, r, "pear")) != 0 || len(finder.Word(nil, "fruit", false)) != 1 || !r.Stoplist().Has("pear") {
		t.Error("the index was not remade under the new stoplist")
	}
}

func TestANewerFormatIsRefused(t *testing.T) {
	s := indextest.New(t, index.Options{})
	s.Must(s.DB.Set([]byte{index.FirstKey}, []byte{99}, nil))
	if _, err := index.OpenReader(s.DB); !errors.Is(err, codec.ErrNewer) {
		t.Errorf("got %v", err)
	}
}

func TestSimilarFindsEveryNearWord(t *testing.T) {
	random, letters := rand.New(rand.NewPCG(2, 2)), []rune("abcdж")
	word := func() []rune {
		w := make([]rune, 1+random.IntN(6))
		for i := range w {
			w[i] = letters[random.IntN(len(letters))]
		}
		return w
	}
	words := map[string]bool{}
	for range 3000 {
		words[string(word())] = true
	}
	s := indextest.New(t, index.Options{})
	s.Must(s.Put(index.Document{URL: "https://a.test/", Text: &page.Text{Body: strings.Join(slices.Sorted(maps.Keys(words)), " ")}}))
	var within func(a, b []rune, edits int) bool
	within = func(a, b []rune, edits int) bool {
		if len(a) == 0 || len(b) == 0 || edits < 0 {
			return len(a)+len(b) <= edits
		}
		return a[0] == b[0] && within(a[1:], b[1:], edits) || within(a[1:], b, edits-1) || within(a, b[1:], edits-1) || within(a[1:], b[1:], edits-1) ||
			len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0] && within(a[2:], b[2:], edits-1)
	}
	var finder index.Finder
	finder.Reset(s.Publish())
	for i := range 60 {
		typed, edits, got := word(), 1+i%2, map[string]bool{}
		finder.Similar(string(typed), edits, 0, func(term []byte, _ index.List) { got[string(term)] = true })
		for each := range words {
			if want := within(typed, []rune(each), edits); got[each] != want {
				t.Fatalf("%q within %d of %q: got %t", each, edits, string(typed), got[each])
			}
		}
	}
}
