package query

import (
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
	next    index.PageID // the least of its sources'

	found   bitmap
	ready   bool                     // found is already made, for a mask that holds any that it will be loaded for
	tallies *[index.Window]tally     // for the pages in found
	holders *[index.Window]sourceSet // likewise

	positions []uint32
	placed    index.PageID // the page that positions are for
}

// sourceSet has bit i%32 set for at least those of a word's sources that hold a page.
type sourceSet uint32

const everySource = ^sourceSet(0)

type source struct {
	index.Cursor
	next  index.PageID // there is no posting from the current window's start up to here
	worth uint32       // of unit
	typed uint32       // asTyped or 0
}

// at moves to a page, and gives its index in the block, if the list has it.
func (from *source) at(id index.PageID) (int, bool) {
	at, ok := from.Seek(id)
	return at, ok && from.IDs[at] == id
}

// lists reports whether a page is in one of the word's lists.
func (w *word) lists(id index.PageID) bool {
	for i := range w.sources {
		if _, ok := w.sources[i].at(id); ok {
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
		sources: slices.Grow(w.sources[:0], len(lists))[:len(lists)]}
	if kind != keyWord && w.tallies == nil {
		w.tallies, w.holders = new([index.Window]tally), new([index.Window]sourceSet)
	}
	var byMatch [index.Part + 1]int
	linked := 0
	for i, list := range lists {
		from := &w.sources[i]
		from.Reset(list)
		from.KeepOn(&s.shelf)
		from.next, from.worth, from.typed = 0, unit, 0
		switch list.Match {
		case index.Exact:
			from.typed = asTyped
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

// load finds the word's pages among those of mask, in the current window. Blocks that hold none of mask are not decoded.
func (s *search) load(w *word, mask *bitmap) {
	if w.ready {
		w.found.and(mask)
		return
	}
	w.found = bitmap{}
	end := s.base + index.Window
	if w.next >= end {
		return
	}
	w.next = index.End
	for i := range w.sources {
		from := &w.sources[i]
		for from.next < end {
			offset := mask.next(int(max(from.next, s.base) - s.base))
			if offset == index.Window {
				break
			}
			at, ok := from.Seek(s.base + index.PageID(offset))
			if !ok {
				from.next = index.End
				s.note(from.Err)
				break
			}
			from.next = s.gather(w, from, 1<<(i%32), at, mask)
		}
		w.next = min(w.next, from.next)
	}
}

// gather takes in the current block from an index on, and gives the first id that it has not dealt with.
func (s *search) gather(w *word, from *source, bit sourceSet, at int, mask *bitmap) (next index.PageID) {
	ids, family := from.IDs, from.Family()
	if ids[at]-s.base >= index.Window {
		return ids[at]
	}
	current, err := s.reader.Current(&from.List, int(s.base/index.Window))
	if err != nil {
		s.note(err)
		return index.End
	}
	for ; at < len(ids); at++ {
		offset := ids[at] - s.base
		if offset >= index.Window {
			return ids[at]
		}
		i := int(offset)
		if !mask.has(i) || current != nil && !(*bitmap)(current).has(i) {
			continue
		}
		if w.kind == keyWord {
			w.found.set(i)
			continue
		}
		if !from.Load() {
			s.note(from.Err)
			return index.End
		}
		marks := from.Marks[at]
		if w.field != index.Body && marks.Count(w.field) == 0 {
			continue
		}
		var t tally
		if w.kind == nameWord {
			t = naming(family, marks)
		} else if t = mention(family, from.Counts[at], marks); from.typed == 0 {
			t = tally{t.body * from.worth / unit, t.head * from.worth / unit}
		}
		holders := bit
		if w.found.has(i) {
			t, holders = tally{t.body + w.tallies[i].body, t.head + w.tallies[i].head}, bit|w.holders[i]
		}
		w.found.set(i)
		w.tallies[i], w.holders[i] = tally{t.body, t.head | from.typed}, holders
	}
	return ids[len(ids)-1] + 1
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
		if at, ok := from.at(id); ok {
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
