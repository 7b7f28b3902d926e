package index

import (
	"context"
	"errors"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"webindex/pkg/page"
)

// ErrNoPage means that the index holds no page of that id.
var ErrNoPage = errors.New("no such page in the index")

// Writer changes the index. One goroutine calls it; it works on all cores. After an error it is good only for Close.
type Writer struct{}

// OpenWriter opens the index in db, or starts one, and clears segments that no batch listed.
// Its work stops when ctx ends.
func OpenWriter(ctx context.Context, db *pebble.DB, options Options) (*Writer, error) {
	return &Writer{}, nil
}

// Put adds or replaces a page; its link text and standing stay. The caller must not change doc.Text afterwards.
func (w *Writer) Put(doc Document) error { return errors.ErrUnsupported }

// SetLinkText replaces the text of the InnerLinks or OuterLinks to a page, before or after its Put. It does nothing if that is unchanged.
func (w *Writer) SetLinkText(id PageID, from Family, texts []LinkText) error {
	return errors.ErrUnsupported
}

// SetStanding replaces a page's standing, before or after its Put. It does nothing if that is unchanged.
func (w *Writer) SetStanding(id PageID, standing Standing) error { return errors.ErrUnsupported }

// Relabel replaces the date and flags that a page was Put with, and costs no indexing.
func (w *Writer) Relabel(id PageID, modified time.Time, flags page.Flags) error {
	return errors.ErrUnsupported
}

// Delete removes a page with its link text and standing, if there is one.
func (w *Writer) Delete(id PageID) error { return errors.ErrUnsupported }

// Text gives back what Put was given, committed or not; or ErrNoPage.
func (w *Writer) Text(id PageID) (*page.Text, error) { return nil, errors.ErrUnsupported }

// Rebuild makes the next Commit index every page again from its stored text.
// That happens unasked when the analysis or the stoplist has changed.
func (w *Writer) Rebuild() {}

// Changed reports whether Commit has anything to do.
func (w *Writer) Changed() bool { return false }

// Words counts the words indexed since OpenWriter. Any goroutine may call it.
func (w *Writer) Words() int64 { return 0 }

// Commit ingests and merges segments, then puts their list and the changed rows
// into batch. Once the caller has committed that durably, it calls Sweep, and may go on writing.
// Each commit ends a segment, so commit seldom.
func (w *Writer) Commit(batch *pebble.Batch) error { return errors.ErrUnsupported }

// Sweep frees the segments that the last Commit left off the list. Call it before making a checkpoint.
func (w *Writer) Sweep() error { return errors.ErrUnsupported }

// Close stops the work and drops what was not committed. Call it before closing the database.
func (w *Writer) Close() error { return nil }
