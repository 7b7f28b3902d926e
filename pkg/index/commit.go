package index

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"webindex/pkg/disk"
)

// Rebuild makes the next Commit index every page again from its stored text.
// That happens unasked when the analysis or the stoplist has changed.
func (w *Writer) Rebuild() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.staleBelow = w.next
}

// Changed reports whether Commit has anything to do.
func (w *Writer) Changed() bool {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return len(w.drafts) > 0 || len(w.rows.edited) > 0 || len(w.details.edited) > 0 || slices.ContainsFunc(w.segments, w.stale)
}

func (w *Writer) stale(s *segment) bool { return s.id < w.staleBelow }

// Commit ingests and merges segments, then puts their list and the changed rows
// into batch. Once the caller has committed that durably, it calls Sweep, and may go on writing.
// Each commit ends a segment, so commit seldom.
//
// A segment is durable before any batch lists it, and is freed only after a
// batch has dropped it. So a crash at any point leaves the old index or the new
// one, and at worst segments that the next OpenWriter clears.
func (w *Writer) Commit(batch *pebble.Batch) error {
	for _, step := range []func() error{w.reindexStale, w.Drain, w.mergeAll} {
		if err := step(); err != nil {
			return err
		}
	}
	w.unlisted, w.retired = append(w.unlisted, w.retired...), nil
	return errors.Join(w.rows.save(batch), w.details.save(batch), batch.Set([]byte{manifestKey}, w.encode(), nil))
}

// reindexStale goes by the rows and not by any postings, so that it also mends an index whose postings are damaged.
func (w *Writer) reindexStale() error {
	if w.staleBelow == 0 {
		return nil
	}
	for family := range families {
		for id := range PageID(w.span) {
			var stored *Stored
			w.mutex.Lock()
			row, err := w.rows.at(id)
			if err == nil && row.Segments[family] != 0 && row.Segments[family] < w.staleBelow {
				stored, err = w.stored(id, family)
			}
			w.mutex.Unlock()
			if stored != nil {
				doc := &Document{ID: id, URL: stored.URL, Type: stored.Type}
				if doc.Text, err = stored.Text(); err == nil {
					err = w.replace(family, doc)
				}
			}
			if err != nil {
				return err
			}
		}
	}
	w.staleBelow = 0
	return nil
}

// Sweep frees the segments that the last Commit left off the list. Call it before making a checkpoint.
func (w *Writer) Sweep() error {
	slices.Sort(w.unlisted)
	for len(w.unlisted) > 0 {
		n := 1
		for n < len(w.unlisted) && w.unlisted[n] == w.unlisted[n-1]+1 {
			n++
		}
		// A range deletion would go through the memtable, and its compaction would rewrite every segment below it.
		span := pebble.KeyRange{Start: numberedKey(segmentsKey, uint32(w.unlisted[0])), End: numberedKey(segmentsKey, uint32(w.unlisted[n-1])+1)}
		if err := w.db.Excise(w.ctx, span); err != nil {
			return err
		}
		w.unlisted = w.unlisted[n:]
	}
	return nil
}

// clearLeftovers removes the tables and segments of a run that did not finish.
func (w *Writer) clearLeftovers() error {
	d, scratch := w.options.Disk, w.options.Scratch
	if err := disk.MakeFolder(d, scratch); err != nil {
		return err
	}
	names, err := d.List(scratch)
	for _, name := range names {
		err = errors.Join(err, disk.Remove(d, d.PathJoin(scratch, name)))
	}
	if err != nil {
		return err
	}
	// Only the gaps between listed segments are read, so this costs nothing when all is well.
	listed := []SegmentID{0}
	for _, s := range w.segments {
		listed = append(listed, s.id)
	}
	slices.Sort(listed)
	for i, id := range listed {
		end := []byte{segmentsKey + 1}
		if i+1 < len(listed) {
			end = numberedKey(segmentsKey, uint32(listed[i+1]))
		}
		if err := w.findUnlisted(numberedKey(segmentsKey, uint32(id)+1), end); err != nil {
			return err
		}
	}
	return w.Sweep()
}

func (w *Writer) findUnlisted(start, end []byte) error {
	keys, err := w.db.NewIter(&pebble.IterOptions{LowerBound: start, UpperBound: end})
	if err != nil {
		return err
	}
	for found := keys.First(); found && len(keys.Key()) >= len(start); {
		id := binary.BigEndian.Uint32(keys.Key()[1:])
		w.unlisted = append(w.unlisted, SegmentID(id))
		found = id+1 > id && keys.SeekGE(numberedKey(segmentsKey, id+1))
	}
	return keys.Close()
}
