package query

import (
	"context"
	"sync"
	"sync/atomic"

	"webindex/pkg/index"
)

type bitmap = index.PageSet

var everything = func() (b bitmap) {
	for i := range b {
		b[i] = ^uint64(0)
	}
	return b
}()

// search is the state of one request, and the memory that the next one takes over.
// Its methods note the first failure in err and go on harmlessly; whoever reports a result checks it.
type search struct {
	ctx           context.Context
	reader        *index.Reader
	perMeanLength float64
	gauged        []atomic.Pointer[gauges] // by window
	request       Request
	view          *lens
	filters       [][]pageSet // a page must be in one set of each
	within        []pageSet
	finder        index.Finder
	lookups       map[lookup][]index.List
	notices       []string
	err           error

	// The current window.
	base index.PageID
	rows *[index.Window]index.Row

	hits           []index.Hit
	words          []*word
	wordsUsed      int
	spare, anchors []uint32
	pool           []candidate // of the current window
	sums           *sums
	places         []index.Place
}

var searches = sync.Pool{New: func() any { return &search{lookups: map[lookup][]index.List{}, sums: new(sums)} }}

// release hands the search's memory on, without what would keep an old index alive.
func (s *search) release() {
	const keptWords = 32
	s.discard(0)
	kept := min(len(s.words), keptWords)
	clear(s.words[kept:])
	clear(s.lookups)
	s.finder.Reset(nil)
	*s = search{hits: s.hits, finder: s.finder, lookups: s.lookups, words: s.words[:kept], spare: s.spare, anchors: s.anchors, pool: s.pool, sums: s.sums, places: s.places}
	searches.Put(s)
}

// discard takes back the words that were made since wordsUsed was mark.
func (s *search) discard(mark int) {
	const keptSources = 256
	for _, w := range s.words[mark:s.wordsUsed] {
		if cap(w.sources) > keptSources {
			w.sources, w.nexts = nil, nil
		}
		for i := range w.sources {
			w.sources[i].Reset(index.List{})
		}
	}
	s.wordsUsed = mark
}

func (s *search) note(err error) {
	if s.err == nil {
		s.err = err
	}
}

// failed reports whether the work should stop.
func (s *search) failed() bool {
	s.note(s.finder.Err())
	s.note(s.ctx.Err())
	return s.err != nil
}

// rewind readies all words for a pass from the first window, or for any one window.
func (s *search) rewind() {
	for _, w := range s.words[:s.wordsUsed] {
		w.next = 0
		clear(w.nexts)
	}
}

// windows moves through all windows in order.
func (s *search) windows(yield func() bool) {
	s.rewind()
	for number := range s.reader.Windows() {
		if s.base, s.rows = index.PageID(number*index.Window), nil; s.failed() || !yield() {
			return
		}
	}
}

// row is that of a page of the current window.
func (s *search) row(i int) *index.Row {
	if s.rows == nil {
		s.loadRows()
	}
	return &s.rows[i]
}

func (s *search) loadRows() {
	var err error
	if s.rows, err = s.reader.Rows(int(s.base / index.Window)); err != nil {
		s.rows = new([index.Window]index.Row)
		s.note(err)
	}
}

// remembered gives what derive makes of the current window's rows, once for all searches.
func remembered[T any](s *search, byWindow []atomic.Pointer[T], derive func(*[index.Window]index.Row) *T) *T {
	slot := &byWindow[s.base/index.Window]
	known := slot.Load()
	if known == nil {
		s.loadRows()
		if known = derive(s.rows); s.err == nil {
			slot.Store(known)
		}
	}
	return known
}

func (s *search) rowOf(id index.PageID) *index.Row {
	row, err := s.reader.Row(id)
	if s.note(err); err != nil {
		return &index.Row{}
	}
	return row
}

func (s *search) details(id index.PageID) *index.Details {
	details, err := s.reader.Details(id)
	if s.note(err); err != nil {
		return &index.Details{}
	}
	return details
}

// visible gives the pages of mask for which n holds and that the view shows. A nil n holds for all.
func (s *search) visible(n *node, mask *bitmap) (found bitmap) {
	if found = *mask; n != nil {
		s.match(n, mask)
		found = *n.found
	}
	if !found.Empty() {
		found.And(remembered(s, s.view.pages, s.view.shownOf))
	}
	return found
}

// first finds the visible page with the lowest id for which n holds.
func (s *search) first(n *node) (index.PageID, bool) {
	for range s.windows {
		if found := s.visible(n, &everything); !found.Empty() {
			return s.base + index.PageID(found.Next(0)), true
		}
	}
	return 0, false
}

func (s *search) exists(n *node) bool {
	_, found := s.first(n)
	return found
}

// focus moves to a page's window, and gives its place there and a mask of it alone.
func (s *search) focus(id index.PageID) (i int, mask *bitmap) {
	s.rewind()
	i, mask = int(id%index.Window), &bitmap{}
	s.base, s.rows = id-index.PageID(i), nil
	mask.Add(i)
	return i, mask
}

// pagesIn visits the live pages of a list of keys, until visit gives false.
func (s *search) pagesIn(list index.List, visit func(index.PageID, *index.Row) bool) {
	var c index.Cursor
	c.Reset(list)
	for c.NextBlock() {
		for _, id := range c.IDs {
			if row := s.rowOf(id); row.Segments[index.Content] == list.Segment() && !visit(id, row) {
				return
			}
		}
	}
	s.note(c.Err)
}
