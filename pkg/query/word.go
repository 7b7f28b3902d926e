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
	ready   bool                 // found is already made, for a mask that holds any that it will be loaded for
	tallies *[index.Window]tally // for the pages in found
	// The postings of a page in found that have positions are held[last[i]-1], and those that it leads to.
	last *[index.Window]uint32
	held []holding

	positions []uint32
	placed    index.PageID // the page that positions are for
}

// holding is a posting, with 1 plus the index of the one before it on its page, or 0.
type holding struct{ source, at, before uint32 }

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
	*w = word{kind: kind, field: index.Body, tallies: w.tallies, last: w.last, held: w.held, positions: w.positions, placed: index.End,
		sources: slices.Grow(w.sources[:0], len(lists))[:len(lists)], nexts: append(w.nexts[:0], make([]index.PageID, len(lists))...)}
	if kind != keyWord && w.tallies == nil {
		w.tallies, w.last = new([index.Window]tally), new([index.Window]uint32)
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
	w.found, w.held = bitmap{}, w.held[:0]
	end := s.base + index.Window
	if w.next >= end {
		return
	}
	sieve, least := index.Sieve{Base: s.base, Pages: mask, Many: mask.Count()}, index.End
	for i, next := range w.nexts {
		if next < end {
			if next = s.gather(&w.sources[i], &sieve, next); len(s.hits) > 0 {
				s.tally(w, i)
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
func (s *search) tally(w *word, number int) {
	from, hits := &w.sources[number], s.hits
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
			w.credit(hit.Offset, naming(family, hit.Marks), from.typed)
		}
	case family == index.Content:
		for _, hit := range hits {
			t := mention(hit.Count, hit.Marks)
			last := w.credit(hit.Offset, tally{t.body * from.worth / unit, t.head * from.worth / unit}, from.typed)
			w.held = append(w.held, holding{uint32(number), hit.At, *last})
			*last = uint32(len(w.held))
		}
	default:
		for _, hit := range hits {
			w.credit(hit.Offset, tally{head: linkWeights[family][min(hit.Count, maxLinks)] * from.worth / unit}, from.typed)
		}
	}
}

// credit adds to a page's tally, or starts it; it takes no branch on which.
func (w *word) credit(offset uint32, t tally, typed uint32) (last *uint32) {
	i := offset % index.Window
	kept, own := -uint32(w.found[i/64]>>(i%64)&1), &w.tallies[i]
	w.found[i/64] |= 1 << (i % 64)
	*own, w.last[i] = tally{own.body&kept + t.body, (own.head&kept + t.head) | typed}, w.last[i]&kept
	return &w.last[i]
}

// positionsHere gives those of the word, in order, on a page of the current
// window where it was found. They are valid until the next call for this word.
func (s *search) positionsHere(w *word, i int) []uint32 {
	if id := s.base + index.PageID(i); w.placed != id {
		w.positions, w.placed = w.positions[:0], id
		for n := w.last[i]; n > 0 && w.kind == termWord; n = w.held[n-1].before {
			w.positions = s.withPositions(w.positions, &w.sources[w.held[n-1].source], w.held[n-1].at)
		}
	}
	return w.positions
}

// positionsOn appends them to an empty slice, for any page; with typed, only where the word stands as typed.
func (s *search) positionsOn(positions []uint32, w *word, id index.PageID, typed uint32) []uint32 {
	segment := s.rowOf(id).Segments[index.Content]
	for i := range w.sources {
		if from := &w.sources[i]; w.kind == termWord && from.typed >= typed && from.Segment() == segment {
			if at, ok := from.Find(id); ok {
				positions = s.withPositions(positions, from, at)
			}
			s.note(from.Err)
		}
	}
	return positions
}

// withPositions adds those of a posting to some that are in order.
func (s *search) withPositions(positions []uint32, from *source, at uint32) []uint32 {
	if len(positions) == 0 {
		positions = from.Positions(positions, at)
	} else {
		s.spare = from.Positions(s.spare[:0], at)
		positions = mergeInto(positions, s.spare)
	}
	if from.Err != nil {
		s.note(from.Err)
	}
	return positions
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
