package index

import (
	"bytes"
	"cmp"
	"context"
	"slices"
)

// Check reads the whole index and reports the first damage, as codec.ErrCorrupt.
// It calls visit, unless nil, with each page in order of id.
func (r *Reader) Check(ctx context.Context, visit func(Document, Standing) error) error {
	live, words := map[SegmentID]int{}, 0
	for id := range PageID(r.span) {
		row, err := r.Row(id)
		if err = cmp.Or(err, context.Cause(ctx)); err != nil {
			return err
		}
		for family := range families {
			if row.Segments[family] == 0 {
				continue
			}
			live[row.Segments[family]]++
			if err := r.checkText(id, family, row, visit); err != nil {
				return err
			}
		}
		if row.Segments[Content] != 0 {
			words += int(row.Length)
		}
	}
	if words != r.words {
		return damaged("its pages have %d words, not %d", words, r.words)
	}
	for _, s := range r.segments {
		if err := r.checkSegment(ctx, s, live[s.id]); err != nil {
			return err
		}
	}
	return nil
}

func (r *Reader) checkText(id PageID, family Family, row *Row, visit func(Document, Standing) error) error {
	if family == Content {
		doc, err := r.Document(id)
		if err != nil || visit == nil {
			return err
		}
		return visit(doc, row.Standing)
	}
	stored, err := r.stored(id, family)
	if err == nil {
		_, err = stored.Text()
	}
	return err
}

func (r *Reader) checkSegment(ctx context.Context, s *segment, named int) error {
	var pages []PageID
	held := 0
	err := s.eachPage(func(id PageID) error {
		row, err := r.Row(id)
		if pages = append(pages, id); err == nil && row.Segments[s.family] == s.id {
			held++
		}
		return err
	})
	if err != nil {
		return err
	}
	if len(pages) != s.pages || held != s.live || named != s.live {
		return damaged("segment %d should have %d pages, %d of them live, but has %d and %d, and %d rows name it", s.id, s.pages, s.live, len(pages), held, named)
	}
	var entries scanner
	var previous []byte
	var c Cursor
	for more := entries.seek(s, nil); more; more = entries.next() {
		if bytes.Compare(previous, entries.entry) >= 0 {
			return damaged("the dictionary of segment %d is out of order", s.id)
		}
		previous = append(previous[:0], entries.entry...)
		c.Reset(entries.list())
		if err := cmp.Or(checkList(&c, pages, s.positional(previous)), context.Cause(ctx)); err != nil {
			return err
		}
	}
	return entries.err
}

func checkList(c *Cursor, pages []PageID, positional bool) error {
	var gaps []uint32
	seen := 0
	for c.NextBlock() {
		for i, id := range c.IDs {
			if _, known := slices.BinarySearch(pages, id); !known {
				return damaged("segment %d has a posting for page %d, which it does not hold", c.segment.id, id)
			}
			if seen++; positional && c.Err == nil {
				gaps = c.appendGaps(gaps[:0], i)
			}
		}
	}
	if c.Err == nil && seen != c.Pages {
		c.fail(nil)
	}
	return c.Err
}
