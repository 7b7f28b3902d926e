package query

import (
	"cmp"
	"slices"

	"webindex/pkg/index"
)

type wordKind uint8

const (
	keyWord     wordKind = iota // only matches
	termWord                    // matches and is tallied
	addressWord                 // is tallied like a term, but is a key and has no positions
	nameWord                    // is tallied as a NameKey
)

// word is the union of some lists of postings, read one window at a time.
type word struct {
	kind    wordKind
	sources []source
	field   index.Field // Title or URL to match only there; else Body
	pages   int         // postings in all
	weight  float64     // its rarity: the most that it adds to a score
	label   string
	// A source has no posting from the current window's start up to its next, and the word none up to the least of them.
	nexts []index.PageID
	next  index.PageID
	read  int // postings so far

	found   bitmap
	ready   bool                     // found is already made, for a mask that holds any that it will be loaded for
	tallies *[index.Window]tally     // for the pages in found
	holders *[index.Window]sourceSet // likewise

	positions []uint32
	placed    index.PageID // the page that positions are for
}

// sourceSet has bit i%32 set for at least those of a word's sources that hold a page's positions.
type sourceSet uint32

const everySource = ^sourceSet(0)

type source struct {
	index.Probe
	worth uint32 // of unit
	typed uint32 // asTyped or 0
	// main marks the lists of the term as typed. No page is in two of them that are of one family.
	main bool
}

// lists reports whether a page is in one of the word's lists.
func (w *word) lists(id index.PageID) bool {
	for i := range w.sources {
		if _, ok := w.sources[i].Find(id); ok {
			return true
		}
	}
	return false
}

// newWord takes a word from the search's stock.
func (s *search) newWord(kind wordKind, lists []index.List) *word {
	if s.wordsUsed == len(s.words) {
		s.words = append(s.words, &word{})
	}
	w := s.words[s.wordsUsed]
	s.wordsUsed++
	*w = word{kind: kind, field: index.Body, tallies: w.tallies, holders: w.holders, positions: w.positions, placed: index.End,
		sources: slices.Grow(w.sources[:0], len(lists))[:len(lists)], nexts: append(w.nexts[:0], make([]index.PageID, len(lists))...)}
	if kind != keyWord && w.tallies == nil {
		w.tallies, w.holders = new([index.Window]tally), new([index.Window]sourceSet)
	}
	var byMatch [index.Part + 1]int
	linked, term := 0, ""
	for i, list := range lists {
		from := &w.sources[i]
		from.Reset(list)
		from.worth, from.typed, from.main = unit, 0, false
		switch list.Match {
		case index.Exact:
			term = cmp.Or(term, list.Term)
			from.typed, from.main = asTyped, kind == termWord && list.Term == term
		case index.Variant:
			from.worth = inUnits(variantWorth)
		case index.Part:
			from.worth = inUnits(partWorth)
		}
		if w.pages += list.Pages; list.Family() == index.Content {
			byMatch[list.Match] += list.Pages
		} else {
			linked += list.Pages
		}
	}
	if kind == termWord {
		w.weight = rarity(max(byMatch[index.Exact], byMatch[index.Variant], byMatch[index.Part]/2, linked/2, 1), s.reader.Pages())
	}
	return w
}

// load finds the word's pages among those of mask, in the current window.
func (s *search) load(w *word, mask *bitmap) {
	if w.ready {
		w.found.And(mask)
		return
	}
	w.found = bitmap{}
	end := s.base + index.Window
	if w.next >= end {
		return
	}
	sieve, least := index.Sieve{Base: s.base, Pages: mask, Many: mask.Count()}, index.End
	for i, next := range w.nexts {
		if next < end {
			from := &w.sources[i]
			if next = s.gather(from, &sieve, next); len(s.hits) > 0 {
				s.tally(w, from, 1<<(i%32))
			}
			w.nexts[i] = next
		}
		least = min(least, next)
	}
	w.next = least
}

// gather sets s.hits to a source's postings that pass a sieve, and gives its new next.
func (s *search) gather(from *source, sieve *index.Sieve, next index.PageID) index.PageID {
	if s.hits, next = from.Gather(s.hits[:0], sieve, int(max(next, s.base)-s.base)); from.Err != nil {
		s.note(from.Err)
	}
	return next
}

// tally takes in s.hits, but for the stale ones.
func (s *search) tally(w *word, from *source, bit sourceSet) {
	hits := s.hits
	w.read += len(hits)
	current, err := s.reader.Current(&from.List, int(s.base/index.Window))
	if err != nil {
		s.note(err)
		return
	}
	if current != nil || w.field != index.Body {
		hits = slices.DeleteFunc(hits, func(hit index.Hit) bool {
			return current != nil && !current.Has(int(hit.Offset)) || w.field != index.Body && hit.Marks.Count(w.field) == 0
		})
	}
	switch family := from.Family(); {
	case w.kind == keyWord:
		for _, hit := range hits {
			w.found.Add(int(hit.Offset))
		}
	case w.kind == nameWord:
		for _, hit := range hits {
			w.credit(hit.Offset, naming(family, hit.Marks), from.typed, bit)
		}
	case family == index.Content:
		for _, hit := range hits {
			t := mention(hit.Count, hit.Marks)
			w.credit(hit.Offset, tally{t.body * from.worth / unit, t.head * from.worth / unit}, from.typed, bit)
		}
	default:
		for _, hit := range hits {
			w.credit(hit.Offset, tally{head: linkWeights[family][min(hit.Count, maxLinks)] * from.worth / unit}, from.typed, 0)
		}
	}
}

// credit adds to a page's tally, or starts it; it takes no branch on which.
func (w *word) credit(offset uint32, t tally, typed uint32, bit sourceSet) {
	i := offset % index.Window
	kept, own := -uint32(w.found[i/64]>>(i%64)&1), &w.tallies[i]
	w.found[i/64] |= 1 << (i % 64)
	*own, w.holders[i] = tally{own.body&kept + t.body, (own.head&kept + t.head) | typed}, w.holders[i]&sourceSet(kept)|bit
}

// positionsHere is positions, for a page of the current window where the word was found.
func (s *search) positionsHere(w *word, i int) []uint32 {
	return s.positions(w, s.base+index.PageID(i), s.row(i), w.holders[i])
}

// positions gives those of the word on a page, in order. They are valid until the next call for this word.
func (s *search) positions(w *word, id index.PageID, row *index.Row, holders sourceSet) []uint32 {
	if w.placed == id {
		return w.positions
	}
	w.positions, w.placed = w.positions[:0], id
	for i := range w.sources {
		from := &w.sources[i]
		if holders&(1<<(i%32)) == 0 || w.kind != termWord || from.Segment() != row.Segments[index.Content] {
			continue
		}
		if at, ok := from.Find(id); ok {
			if len(w.positions) == 0 {
				w.positions = from.Positions(w.positions, at)
			} else {
				s.spare = from.Positions(s.spare[:0], at)
				w.positions = mergeInto(w.positions, s.spare)
			}
		}
		s.note(from.Err)
	}
	return w.positions
}

// mergeInto adds the ordered numbers of b to those of a.
func mergeInto(a, b []uint32) []uint32 {
	i, j := len(a)-1, len(b)-1
	a = append(a, b...)
	for j >= 0 {
		if i >= 0 && a[i] > b[j] {
			a[i+j+1], i = a[i], i-1
		} else {
			a[i+j+1], j = b[j], j-1
		}
	}
	return a
}
