package index

import (
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"

	"webindex/pkg/analysis"
	"webindex/pkg/page"
)

// A Reader keeps this much of its segments in memory, and for a large index a little more for each page.
const (
	readerCache        = 96 << 20
	readerCachePerPage = 160
)

// Reader reads the index as last committed. It is safe for concurrent use, and
// needs no closing; the database must stay open and unchanged while it is in use.
type Reader struct {
	state
	stopWords analysis.Stoplist
	pages     int
	stemmers  uint32
	stems     [1 << 12]atomic.Pointer[[]stemmed] // of recent words, by hash
}

// OpenReader reads the list of segments and no more. A database without an index reads as an empty one.
func OpenReader(db *pebble.DB) (*Reader, error) {
	r := &Reader{}
	if err := r.load(db, readerCache); err != nil {
		return nil, err
	}
	r.stopWords = analysis.NewStoplist(r.stoplist)
	for _, s := range r.segments {
		if s.live < s.pages {
			s.current = make([]atomic.Pointer[PageSet], r.Windows())
		}
		if r.stemmers |= s.stemmers; s.family == Content {
			r.pages += s.live
		}
	}
	r.cache.room += r.pages * readerCachePerPage
	return r, nil
}

// Stoplist is the one that the index was made with.
func (r *Reader) Stoplist() analysis.Stoplist { return r.stopWords }

// Pages counts the pages, hidden ones included.
func (r *Reader) Pages() int { return r.pages }

// MeanLength is that of a page's body, in words.
func (r *Reader) MeanLength() float64 { return max(1, float64(r.words)/float64(max(1, r.pages))) }

// Windows is how many windows of rows there are.
func (r *Reader) Windows() int { return (r.span + Window - 1) / Window }

// Rows gives the rows of the pages from window × Window on. They must not be changed.
func (r *Reader) Rows(window int) (*[Window]Row, error) {
	rows, err := r.rows.chunk(window)
	if err != nil {
		return nil, err
	}
	return (*[Window]Row)(rows), nil
}

// Current gives the pages of a window whose postings in a list are not stale, or nil if none of the list's is.
// In a large index a look at each posting's row would wait for memory.
func (r *Reader) Current(list *List, window int) (*PageSet, error) {
	s := list.segment
	if window >= len(s.current) {
		return nil, nil
	}
	if known := s.current[window].Load(); known != nil {
		return known, nil
	}
	rows, err := r.Rows(window)
	if err != nil {
		return nil, err
	}
	pages := new(PageSet)
	for i := range rows {
		if rows[i].Segments[s.family] == s.id {
			pages.Add(i)
		}
	}
	s.current[window].Store(pages)
	return pages, nil
}

// Row gives a page's row, which must not be changed.
func (r *Reader) Row(id PageID) (*Row, error) { return r.rows.at(id) }

// Details gives a page's details, which must not be changed.
func (r *Reader) Details(id PageID) (*Details, error) { return r.details.at(id) }

// Stored gives a page with its body still compressed, or ErrNoPage.
func (r *Reader) Stored(id PageID) (*Stored, error) { return r.stored(id, Content) }

// Text is a page's whole text, or ErrNoPage.
func (r *Reader) Text(id PageID) (*page.Text, error) {
	doc, err := r.Document(id)
	return doc.Text, err
}

// Document is a page as it was Put, or ErrNoPage.
func (r *Reader) Document(id PageID) (Document, error) {
	stored, err := r.Stored(id)
	if err != nil {
		return Document{}, err
	}
	row, err := r.Row(id)
	if err != nil {
		return Document{}, err
	}
	text, err := stored.Text()
	return Document{id, row.Site, stored.URL, stored.Type, row.Time(), row.Flags, text}, err
}

// Stats reads nothing from disk.
func (r *Reader) Stats() Stats {
	const rowBytes = 64 // about, with the details
	stats := Stats{Pages: r.pages, Words: int64(r.words), Segments: len(r.segments), Rows: int64(r.span) * rowBytes}
	for _, s := range r.segments {
		if stats.Replaced += s.pages - s.live; s.family != Content {
			stats.LinkText += int64(s.size())
			continue
		}
		stats.Text += int64(s.sizes.text)
		stats.Dictionary += int64(s.sizes.dictionary)
		stats.Postings += int64(s.sizes.postings)
		stats.Positions += int64(s.sizes.positions)
	}
	return stats
}
