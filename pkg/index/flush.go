package index

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"webindex/pkg/disk"
)

// maxRuns bounds a segment that has not been merged, at a few hundred megabytes.
const maxRuns = 20

// growingSegment has the stored records of one or more builders in its table, and their postings in runs.
// Rows name it already, but nothing can be read from it until it is finished.
type growingSegment struct {
	out   *segmentWriter
	saved runFile
	last  PageID
}

// flush empties a builder into the worker's segment, and finishes that if it is full or this is its last run.
func (w *Writer) flush(worker *worker, b *builder, last bool) (err error) {
	defer b.reset()
	w.mutex.Lock()
	pages := slices.DeleteFunc(b.pages, w.superseded)
	w.mutex.Unlock()
	slices.SortFunc(pages, func(x, y builtPage) int { return cmp.Compare(x.draft.id, y.draft.id) })
	g := worker.growing[b.family]
	worker.growing[b.family] = nil
	if g != nil && (len(pages) == 0 || pages[0].draft.id <= g.last) {
		g, err = nil, w.finish(g, nil)
	}
	if err != nil || len(pages) == 0 {
		return err
	}
	if g == nil {
		g = new(growingSegment)
		if g.out, err = w.createSegment(b.family); err != nil {
			return err
		}
		g.saved = runFile{disk: w.options.Disk, path: w.scratch(g.out.segment, "runs")}
	}
	worker.growing[b.family], g.last = g, pages[len(pages)-1].draft.id
	if err := w.store(g.out, pages); err != nil {
		return err
	}
	maps.DeleteFunc(g.out.primers, func(p *primer, _ address) bool { return p != b.text.primer })
	inverted := invert(g.out.segment, b, pages)
	if last || len(g.saved.runs)+1 == maxRuns {
		worker.growing[b.family] = nil
		return w.finish(g, inverted)
	}
	return writing(g.saved.add(inverted))
}

func (w *Writer) superseded(p builtPage) bool { return w.drafts[p.draft.draftKey] != p.draft }

// store adds the pages' records to a segment, and lists it as theirs.
func (w *Writer) store(out *segmentWriter, pages []builtPage) error {
	s, first := out.segment, out.segment.pages == 0
	for i := range pages {
		pages[i].details.addresses[s.family] = out.addStored(pages[i].draft.record, pages[i].draft.primer)
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if first {
		w.segments, w.unfinished[s.id] = append(w.segments, s), true
	}
	for _, p := range pages {
		if w.superseded(p) {
			continue
		}
		delete(w.drafts, p.draft.draftKey)
		p.draft.record = nil
		if err := w.place(p.draft.id, s, p.details.addresses[s.family]); err != nil {
			return err
		}
		if s.family == Content {
			if err := w.describe(&p); err != nil {
				return err
			}
		}
	}
	return nil
}

// finish writes a segment's postings, from its saved runs and then from last, unless that is nil.
func (w *Writer) finish(g *growingSegment, last run) error {
	runs := g.saved.runs
	if last != nil {
		runs = append(runs, last)
	}
	g.out.closeText()
	err := w.ingest(g.out, errors.Join(joinRuns(w.ctx, g.out, runs), g.saved.discard()))
	if err == nil {
		w.mutex.Lock()
		defer w.mutex.Unlock()
		delete(w.unfinished, g.out.segment.id)
	}
	return err
}

// place records that a segment holds a page's current version.
func (w *Writer) place(id PageID, s *segment, at address) error {
	s.live++
	return errors.Join(
		w.rows.edit(id, func(r *Row) { r.Segments[s.family] = s.id }),
		w.details.edit(id, func(d *Details) { d.addresses[s.family] = at }))
}

// describe records what analysis learnt about a page.
func (w *Writer) describe(p *builtPage) error {
	w.words += int(p.length)
	return errors.Join(
		w.rows.edit(p.draft.id, func(r *Row) { r.Length = p.length }),
		w.details.edit(p.draft.id, func(d *Details) {
			d.TitleEnd, d.URLEnd, d.Likeness = p.details.TitleEnd, p.details.URLEnd, p.details.Likeness
		}))
}

func (w *Writer) scratch(s *segment, suffix string) string {
	return w.options.Disk.PathJoin(w.options.Scratch, fmt.Sprintf("%d.%s", s.id, suffix))
}

func (w *Writer) createSegment(family Family) (*segmentWriter, error) {
	w.mutex.Lock()
	s := &segment{id: w.next, family: family}
	w.next++
	w.mutex.Unlock()
	heap, err := createHeap(w.db, w.options, w.scratch(s, "sst"), s.id)
	if err != nil {
		return nil, err
	}
	return &segmentWriter{segment: s, heap: heap, dictionary: dictionaryWriter{heap: heap}, primers: map[*primer]address{}}, nil
}

// ingest closes a segment's table and hands it to the database or, if filling it gave an error, deletes it.
func (w *Writer) ingest(out *segmentWriter, err error) error {
	path := w.scratch(out.segment, "sst")
	if err = errors.Join(err, out.close()); err == nil {
		err = w.db.Ingest(w.ctx, []string{path})
	}
	if err != nil {
		return errors.Join(writing(err), disk.Remove(w.options.Disk, path))
	}
	out.segment.attach(w.cache)
	return nil
}

// writeSegment makes a table with fill, and ingests it. The segment is not yet listed.
func (w *Writer) writeSegment(family Family, fill func(*segmentWriter) error) (*segment, error) {
	out, err := w.createSegment(family)
	if err != nil {
		return nil, err
	}
	return out.segment, w.ingest(out, fill(out))
}

func writing(err error) error {
	if err != nil {
		return fmt.Errorf("writing the index: %w", err)
	}
	return nil
}
