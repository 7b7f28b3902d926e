package index

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
)

const (
	// Segments are merged once there are this many of about one size. Small ones
	// are merged sooner, since that is cheap and every segment adds to a query's time.
	smallFanIn, smallSize = 4, 2 << 20
	largeFanIn            = 6
	sharedSize            = 16 << 20
	maxFanIn              = 40
	// No merge makes a larger segment: rewriting it for a few replaced pages would take too long.
	maxMergedSize = 1 << 30
	// A segment is rewritten once one page in this many is stale.
	staleShare = 5
)

func (s *segment) liveSize() int { return int(float64(s.size()) * float64(s.live) / float64(s.pages)) }

func (s *segment) wasteful() bool { return s.outdated() || (s.pages-s.live)*staleShare >= s.pages }

// planMerges picks disjoint groups of one family's segments, each to become one segment.
func planMerges(segments []*segment, workers int) (groups [][]*segment) {
	slices.SortFunc(segments, func(x, y *segment) int { return cmp.Or(x.liveSize()-y.liveSize(), cmp.Compare(x.id, y.id)) })
	var wasteful []*segment
	for len(segments) > 0 {
		fanIn, smallest := largeFanIn, max(segments[0].liveSize(), smallSize/64)
		if smallest < smallSize {
			fanIn = smallFanIn
		}
		n, total := 0, 0
		for n < min(len(segments), maxFanIn) && segments[n].liveSize() <= smallest*fanIn && total+segments[n].liveSize() <= maxMergedSize {
			n, total = n+1, total+segments[n].liveSize()
		}
		if n >= fanIn {
			// A large merge is shared out, so that no core waits for another.
			shares := max(1, min(workers, n/smallFanIn, total/sharedSize))
			groups, segments = slices.AppendSeq(groups, slices.Chunk(segments[:n], (n+shares-1)/shares)), segments[n:]
			continue
		}
		if segments[0].wasteful() {
			wasteful = append(wasteful, segments[0])
		}
		segments = segments[1:]
	}
	for len(wasteful) > 0 {
		n, total := 1, wasteful[0].liveSize()
		for n < min(len(wasteful), maxFanIn) && total+wasteful[n].liveSize() <= maxMergedSize {
			n, total = n+1, total+wasteful[n].liveSize()
		}
		groups, wasteful = append(groups, wasteful[:n]), wasteful[n:]
	}
	return groups
}

// mergeAll merges until the plan is empty, and retires the segments that no page is in.
func (w *Writer) mergeAll() error {
	for {
		var byFamily [families][]*segment
		w.segments = slices.DeleteFunc(w.segments, func(s *segment) bool {
			if s.live == 0 {
				w.retired = append(w.retired, s.id)
			} else {
				byFamily[s.family] = append(byFamily[s.family], s)
			}
			return s.live == 0
		})
		var groups [][]*segment
		for _, segments := range byFamily {
			groups = append(groups, planMerges(segments, cap(w.crew.idle))...)
		}
		if len(groups) == 0 {
			return nil
		}
		for _, group := range groups {
			_ = w.assign(func(*worker) error { return w.merge(group) }) // the cause is read below
		}
		w.crew.busy.Wait()
		if err := context.Cause(w.ctx); err != nil {
			return err
		}
	}
}

// source is a segment that is being merged.
type source struct {
	scanner
	more    bool // whether the scanner is at an entry
	cursor  Cursor
	index   int // in the cursor's block
	stale   map[PageID]bool
	primers map[address]address // as storedAt names them, here and in the new segment
}

// merge streams the live pages of some segments into a new one. Text is copied as it is compressed.
func (w *Writer) merge(group []*segment) error {
	type moved struct {
		id PageID
		at address
	}
	var pages []moved
	merged, err := w.writeSegment(group[0].family, func(out *segmentWriter) error {
		sources := make([]*source, len(group))
		for i, s := range group {
			sources[i] = &source{stale: map[PageID]bool{}, primers: map[address]address{0: 0}}
			sources[i].more = sources[i].seek(s, nil)
			out.segment.stemmers |= s.stemmers
			err := s.eachPage(func(id PageID) error {
				at, live, err := w.addressIn(s, id)
				if live {
					at, err = sources[i].copyStored(out, at)
					pages = append(pages, moved{id, at})
				} else {
					sources[i].stale[id] = true
				}
				return cmp.Or(err, context.Cause(w.ctx))
			})
			if err != nil {
				return err
			}
		}
		out.closeText()
		return w.mergeEntries(out, sources)
	})
	if err != nil {
		return err
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for _, p := range pages {
		if err := w.place(p.id, merged, p.at); err != nil {
			return err
		}
	}
	missing := -merged.live
	for _, s := range group {
		missing, s.live = missing+s.live, 0
	}
	if w.segments = append(w.segments, merged); missing != 0 {
		return damaged("segment %d does not hold the pages that it should", group[0].id)
	}
	return nil
}

// eachPage visits the ids of all pages that were written into the segment.
func (s *segment) eachPage(visit func(PageID) error) error {
	var entries scanner
	if entry := appendEntry(nil, EveryPage, 0); !entries.seek(s, entry) || !bytes.Equal(entries.entry, entry) {
		return cmp.Or(entries.err, damaged("segment %d does not list its pages", s.id))
	}
	var c Cursor
	c.Reset(entries.list())
	for c.NextBlock() {
		for _, id := range c.IDs {
			if err := visit(id); err != nil {
				return err
			}
		}
	}
	return c.Err
}

// addressIn finds a page's stored record in a segment, unless that version is stale.
func (w *Writer) addressIn(s *segment, id PageID) (at address, live bool, err error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	row, rowErr := w.rows.at(id)
	details, err := w.details.at(id)
	if err = errors.Join(rowErr, err); err != nil {
		return 0, false, err
	}
	return details.addresses[s.family], row.Segments[s.family] == s.id, nil
}

func (s *source) copyStored(out *segmentWriter, at address) (address, error) {
	record, primerAt, err := s.segment.storedAt(at)
	moved, known := s.primers[primerAt]
	if !known && err == nil {
		// A primer has a pack to itself, which need not be inflated and compressed again.
		var value []byte
		value, err = get(s.segment.cache.db, s.segment.packKey(primerAt-1), bytes.Clone)
		if err == nil && value == nil {
			err = damaged("segment %d lacks a primer", s.segment.id)
		}
		moved = out.heap.addValue(value) + 1
		s.primers[primerAt] = moved
	}
	return out.addPrimed(record, moved), err
}

func (w *Writer) mergeEntries(out *segmentWriter, sources []*source) error {
	var holders, open []*source
	for w.ctx.Err() == nil {
		holders = holders[:0]
		for _, s := range sources {
			if err := cmp.Or(s.err, s.cursor.Err); err != nil {
				return err
			} else if !s.more {
				continue
			}
			order := -1
			if len(holders) > 0 {
				order = bytes.Compare(s.entry, holders[0].entry)
			}
			if order < 0 {
				holders = append(holders[:0], s)
			} else if order == 0 {
				holders = append(holders, s)
			}
		}
		if len(holders) == 0 {
			return nil
		}
		if entry := holders[0].entry; holders[0].pages > 0 {
			open = mergeLists(out, append(open[:0], holders...), out.segment.positional(entry))
			out.closeList(entry)
		} else if slices.ContainsFunc(holders, (*source).formLives) {
			out.dictionary.add(entry, 0, 0)
		}
		for _, s := range holders {
			s.more = s.next()
		}
	}
	return context.Cause(w.ctx)
}

// formLives reports whether a live page still has the word that the current entry, a stem's, leads to.
func (s *source) formLives() bool {
	if len(s.stale) == 0 {
		return true
	}
	stem, kind, form := s.split()
	var words scanner
	if !words.seek(s.segment, appendEntry(nil, formOf(stem, form), kind&^stemKind)) {
		s.err = words.err
		return false
	}
	s.cursor.Reset(words.list())
	return s.advance(0)
}

// advance moves to the first live page from id on.
func (s *source) advance(id PageID) (ok bool) {
	for {
		if next := s.index + 1; next < len(s.cursor.IDs) && s.cursor.IDs[s.index]+1 == id {
			s.index = next
		} else if s.index, ok = s.cursor.Seek(id); !ok {
			return false
		}
		if id = s.id(); len(s.stale) == 0 || !s.stale[id] {
			return s.cursor.Err == nil
		}
		id++
	}
}

func (s *source) id() PageID { return s.cursor.IDs[s.index] }

// mergeLists writes the live postings of the sources' current entry. It uses up open, and gives back its memory.
func mergeLists(out *segmentWriter, open []*source, positional bool) []*source {
	open = slices.DeleteFunc(open, func(s *source) bool {
		s.cursor.Reset(s.list())
		return !s.advance(0)
	})
	for len(open) > 0 {
		// Pages come in runs, so the source with the lowest id is followed until another's turn comes.
		lowest, limit := 0, End
		for i := 1; i < len(open); i++ {
			if id := open[i].id(); id < open[lowest].id() {
				lowest, limit = i, open[lowest].id()
			} else {
				limit = min(limit, id)
			}
		}
		for s := open[lowest]; s.id() <= limit; {
			id, count, marks := s.id(), int(s.cursor.Counts[s.index]), s.cursor.Marks[s.index]
			if out.begin(); positional {
				out.positions = s.cursor.appendGaps(out.positions, s.index)
			}
			if out.end(id, count, marks); !s.advance(id + 1) {
				open = slices.Delete(open, lowest, lowest+1)
				break
			}
		}
	}
	return open
}
