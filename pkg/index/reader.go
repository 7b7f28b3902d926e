package index

import (
	"context"
	"errors"

	"github.com/cockroachdb/pebble/v2"

	"webindex/pkg/page"
)

// Reader reads the index as last committed. It is safe for concurrent use, and
// needs no closing; the database must stay open and unchanged while it is in use.
type Reader struct{}

// OpenReader reads the list of segments and no more. A database without an index reads as an empty one.
func OpenReader(db *pebble.DB) (*Reader, error) { return &Reader{}, nil }

// Text is a page's whole text, or ErrNoPage.
func (r *Reader) Text(id PageID) (*page.Text, error) { return nil, errors.ErrUnsupported }

// Stats reads nothing from disk.
func (r *Reader) Stats() Stats { return Stats{} }

// Check reads the whole index and reports the first damage, as codec.ErrCorrupt.
// It calls visit, unless nil, with each page in order of id.
func (r *Reader) Check(ctx context.Context, visit func(Document, Standing) error) error {
	return errors.ErrUnsupported
}
