package index

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/zeebo/xxh3"

	"webindex/pkg/analysis"
	"webindex/pkg/page"
)

// ErrNoPage means that the index holds no page of that id.
var ErrNoPage = errors.New("no such page in the index")

const (
	writerCache = 8 << 20
	// Of the links to a page, only the commonest texts count, and only their first bytes.
	maxLinkTexts  = 48
	maxLinkLength = 200
)

// Writer changes the index. One goroutine calls it; it works on all cores. After an error it is good only for Close.
type Writer struct {
	db      *pebble.DB
	options Options
	ctx     context.Context
	stop    context.CancelCauseFunc
	crew    crew
	indexed atomic.Int64
	// Segments below staleBelow were made by another analysis, and wait to be rebuilt.
	staleBelow SegmentID
	retired    []SegmentID // since the last Commit
	unlisted   []SegmentID // by the last Commit

	mutex sync.Mutex // guards the rest, and the drafts
	state
	drafts     map[draftKey]*draft
	unfinished map[SegmentID]bool // see growingSegment
}

type draftKey struct {
	id     PageID
	family Family
}

// draft is a version of a page's text or link text on its way into a segment.
// It is dropped there if another has taken its place in Writer.drafts.
type draft struct {
	draftKey
	doc    *Document // until it is analysed
	record []byte    // from then on
	primer *primer   // of the record, or nil
}

// OpenWriter opens the index in db, or starts one, and clears segments that no batch listed.
// Its work stops when ctx ends.
func OpenWriter(ctx context.Context, db *pebble.DB, options Options) (*Writer, error) {
	options.Pebble = options.Pebble.Clone()
	options.Pebble.EnsureDefaults()
	w := &Writer{db: db, options: options, drafts: map[draftKey]*draft{}, unfinished: map[SegmentID]bool{}}
	if err := w.load(db, writerCache); err != nil {
		return nil, err
	}
	if stoplist := options.Stoplist.String(); w.analysis != analysis.Version || w.stoplist != stoplist {
		w.analysis, w.stoplist, w.staleBelow = analysis.Version, stoplist, w.next
	}
	w.ctx, w.stop = context.WithCancelCause(ctx)
	w.crew.hire(options)
	if err := w.clearLeftovers(); err != nil {
		w.stop(err)
		return nil, err
	}
	return w, nil
}

// change runs an edit of one page under the lock.
func (w *Writer) change(id PageID, edit func() error) error {
	if id > maxPageID {
		return fmt.Errorf("page id %d is above the highest that an index holds, %d", id, maxPageID)
	}
	if err := context.Cause(w.ctx); err != nil {
		return err
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.span = max(w.span, int(id)+1)
	return edit()
}

// Put adds or replaces a page; its link text and standing stay. The caller must not change doc.Text afterwards.
func (w *Writer) Put(doc Document) error {
	if doc.Text == nil {
		doc.Text = &page.Text{}
	}
	err := w.change(doc.ID, func() error {
		return w.rows.edit(doc.ID, func(r *Row) {
			r.Site, r.Modified, r.Flags, r.Order = doc.Site, unixSeconds(doc.Modified), doc.Flags, orderOf(doc.URL)
		})
	})
	if err != nil {
		return err
	}
	return w.replace(Content, &doc)
}

func (w *Writer) replace(family Family, doc *Document) error {
	d := &draft{draftKey: draftKey{doc.ID, family}, doc: doc}
	err := w.change(doc.ID, func() error {
		err := w.release(d.draftKey)
		w.drafts[d.draftKey] = d
		return err
	})
	if err != nil {
		return err
	}
	return w.enqueue(d)
}

// release makes the current version stale, wherever it is.
func (w *Writer) release(key draftKey) error {
	delete(w.drafts, key)
	row, err := w.rows.at(key.id)
	if err != nil || row.Segments[key.family] == 0 {
		return err
	}
	segment, err := w.segment(row.Segments[key.family])
	if err != nil {
		return err
	}
	if segment.live--; key.family == Content {
		w.words -= int(row.Length)
	}
	return w.rows.edit(key.id, func(r *Row) { r.Segments[key.family] = 0 })
}

// SetLinkText replaces the text of the InnerLinks or OuterLinks to a page, before or after its Put.
// It does nothing if that is unchanged.
func (w *Writer) SetLinkText(id PageID, from Family, texts []LinkText) error {
	if from != InnerLinks && from != OuterLinks {
		return fmt.Errorf("family %d is not one of link text", from)
	}
	body, hash, changed := linkLines(texts), uint32(0), false
	if body != "" {
		hash = uint32(xxh3.HashString(body)) | 1
	}
	err := w.change(id, func() error {
		err := w.details.edit(id, func(d *Details) { changed, d.linkHash[from-1] = d.linkHash[from-1] != hash, hash })
		if changed && body == "" {
			return w.release(draftKey{id, from})
		}
		return err
	})
	if err != nil || !changed || body == "" {
		return err
	}
	return w.replace(from, &Document{ID: id, Text: &page.Text{Body: body}})
}

// linkLines gives each text a line, and one more each time that its pages double: a link on every page of a site is no landslide.
func linkLines(texts []LinkText) string {
	texts = slices.Clone(texts)
	slices.SortFunc(texts, func(x, y LinkText) int { return cmp.Or(y.Pages-x.Pages, strings.Compare(x.Text, y.Text)) })
	var lines strings.Builder
	for _, link := range texts[:min(len(texts), maxLinkTexts)] {
		text := strings.ToValidUTF8(link.Text[:min(len(link.Text), maxLinkLength)], "")
		for n := min(bits.Len(uint(max(link.Pages, 0))), 6); n > 0 && text != ""; n-- {
			lines.WriteString(text)
			lines.WriteByte('\n')
		}
	}
	return lines.String()
}

// SetStanding replaces a page's standing, before or after its Put. It does nothing if that is unchanged.
func (w *Writer) SetStanding(id PageID, standing Standing) error {
	if !(standing.Importance >= 0) || math.IsInf(float64(standing.Importance), 0) {
		return fmt.Errorf("page %d cannot have an importance of %g", id, standing.Importance)
	}
	return w.change(id, func() error { return w.rows.edit(id, func(r *Row) { r.Standing = standing }) })
}

// Relabel replaces the date and flags that a page was Put with, and costs no indexing.
func (w *Writer) Relabel(id PageID, modified time.Time, flags page.Flags) error {
	return w.change(id, func() error {
		return w.rows.edit(id, func(r *Row) { r.Modified, r.Flags = unixSeconds(modified), flags })
	})
}

// Delete removes a page with its link text and standing, if there is one.
func (w *Writer) Delete(id PageID) error {
	return w.change(id, func() error {
		for family := range families {
			if err := w.release(draftKey{id, family}); err != nil {
				return err
			}
		}
		return errors.Join(w.rows.edit(id, func(r *Row) { *r = Row{} }), w.details.edit(id, func(d *Details) { *d = Details{} }))
	})
}

// Text gives back what Put was given, committed or not; or ErrNoPage. The caller must not change it.
func (w *Writer) Text(id PageID) (text *page.Text, err error) {
	var stored *Stored
	w.mutex.Lock()
	if d := w.drafts[draftKey{id, Content}]; d == nil {
		if row, err := w.rows.at(id); err == nil && w.unfinished[row.Segments[Content]] {
			w.mutex.Unlock()
			if err := w.Drain(); err != nil {
				return nil, err
			}
			w.mutex.Lock()
		}
		stored, err = w.stored(id, Content)
	} else if d.doc == nil {
		stored, err = decodeStored(d.record, cmp.Or(d.primer, &primer{}).sample)
	} else {
		text = d.doc.Text
	}
	w.mutex.Unlock()
	if stored == nil {
		return text, err
	}
	return stored.Text()
}

// Words counts the words indexed since OpenWriter. Any goroutine may call it.
func (w *Writer) Words() int64 { return w.indexed.Load() }

// Close stops the work and drops what was not committed. Call it before closing the database.
func (w *Writer) Close() error {
	w.stop(errors.New("the index is closed"))
	w.stopCrew()
	return nil
}
