package index

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"webindex/pkg/disk"
)

const (
	// crewWords is the load of all builders together at which they write their segments.
	crewWords  = 6_000_000
	maxWorkers = 8
	// A task is this much text: enough to keep neighbouring pages in one segment, little enough to share the work evenly.
	taskBytes = 2 << 20
	// A commit that has filled this many builders will end in a merge, so its further segments are not worth compressing.
	roughAfter = 2
)

// crew is the Writer's workers. Waiting for an idle one holds back the caller, which bounds memory.
type crew struct {
	idle        chan *worker
	busy        sync.WaitGroup
	limit       int // of a builder's load
	queued      []*draft
	queuedBytes int
	filled      [families]atomic.Int32 // builders, since the last Commit
}

// worker is what one core needs to make segments.
type worker struct {
	builders [families]*builder
	text     textWriter
}

func (w *worker) dismiss() { *w = worker{} }

func (c *crew) hire(options Options) {
	workers := min(runtime.GOMAXPROCS(0), maxWorkers)
	c.idle, c.limit = make(chan *worker, workers), min(cmp.Or(options.SegmentWords, crewWords/max(2, workers)), crewWords)
	for range workers {
		c.idle <- &worker{}
	}
}

// assign starts a task once a worker is idle. Its error stops the Writer.
func (w *Writer) assign(task func(*worker) error) error {
	select {
	case worker := <-w.crew.idle:
		w.start(worker, task)
	case <-w.ctx.Done():
	}
	return context.Cause(w.ctx)
}

func (w *Writer) start(worker *worker, task func(*worker) error) {
	w.crew.busy.Go(func() {
		defer func() {
			w.crew.idle <- worker
			switch cause := recover().(type) {
			case nil:
			case disk.Fatal:
				w.stop(cause)
			default:
				panic(cause)
			}
		}()
		if err := task(worker); err != nil {
			w.stop(err)
		}
	})
}

func (w *Writer) enqueue(d *draft) error {
	const overhead = 512
	w.crew.queued, w.crew.queuedBytes = append(w.crew.queued, d), w.crew.queuedBytes+len(d.doc.Text.Body)+overhead
	if w.crew.queuedBytes < taskBytes {
		return nil
	}
	return w.assignQueued()
}

func (w *Writer) assignQueued() error {
	drafts := w.crew.queued
	w.crew.queued, w.crew.queuedBytes = nil, 0
	return w.assign(func(worker *worker) error {
		if err := worker.text.prepare(drafts); err != nil {
			return err
		}
		for _, d := range drafts {
			if err := w.analyse(worker, d); err != nil {
				return err
			}
		}
		return nil
	})
}

func (w *Writer) analyse(worker *worker, d *draft) error {
	b := worker.builders[d.family]
	if b == nil {
		b = &builder{family: d.family, text: &worker.text, vocabulary: vocabulary{stoplist: w.options.Stoplist}}
		b.reset()
		worker.builders[d.family] = b
	}
	limit := w.crew.limit
	if d.family != Content {
		limit /= 4
	}
	b.reserve(len(d.doc.Text.Body)/4, limit)
	record, words := b.add(d, d.doc)
	w.mutex.Lock()
	d.doc, d.record, d.primer = nil, record, worker.text.primer
	w.mutex.Unlock()
	if d.family == Content {
		w.indexed.Add(int64(words))
	}
	if b.load() >= limit {
		defer w.crew.filled[d.family].Add(1)
		return w.flush(b)
	}
	return context.Cause(w.ctx)
}

// Drain turns every draft into part of a segment, and frees the workers' memory.
func (w *Writer) Drain() error {
	if err := w.assignQueued(); err != nil {
		return err
	}
	workers := make([]*worker, cap(w.crew.idle))
	for i := range workers {
		workers[i] = <-w.crew.idle
	}
	for _, each := range workers {
		w.start(each, func(worker *worker) error {
			for _, b := range worker.builders {
				if b != nil {
					if err := w.flush(b); err != nil {
						return err
					}
				}
			}
			// The next commit may be a small one, which should neither carry this primer nor keep this memory.
			worker.dismiss()
			return nil
		})
	}
	w.crew.busy.Wait()
	return context.Cause(w.ctx)
}

// flush writes a builder's pages as a segment, and empties it.
func (w *Writer) flush(b *builder) error {
	defer b.reset()
	superseded := func(p builtPage) bool { return w.drafts[p.draft.draftKey] != p.draft }
	w.mutex.Lock()
	pages := slices.DeleteFunc(b.pages, superseded)
	w.mutex.Unlock()
	if len(pages) == 0 {
		return nil
	}
	slices.SortFunc(pages, func(x, y builtPage) int { return cmp.Compare(x.draft.id, y.draft.id) })
	rough := w.crew.filled[b.family].Load() >= roughAfter
	segment, err := w.writeSegment(b.family, func(out *segmentWriter) error {
		out.heap.fine = rough
		for i := range pages {
			pages[i].details.addresses[b.family] = out.addStored(pages[i].draft.record, pages[i].draft.primer)
		}
		out.closeText()
		out.heap.fine = out.heap.fine || rough
		new(inverter).write(out, b, pages)
		return nil
	})
	if err != nil {
		return err
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.segments = append(w.segments, segment); rough {
		w.rough[segment.id] = true
	}
	for _, p := range slices.DeleteFunc(pages, superseded) {
		delete(w.drafts, p.draft.draftKey)
		if err := w.place(p.draft.id, segment, p.details.addresses[b.family]); err != nil {
			return err
		}
		if b.family == Content {
			if err := w.describe(&p); err != nil {
				return err
			}
		}
	}
	return nil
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

// writeSegment makes a table with fill, and ingests it. The segment is not yet listed.
func (w *Writer) writeSegment(family Family, fill func(*segmentWriter) error) (*segment, error) {
	w.mutex.Lock()
	s := &segment{id: w.next, family: family}
	w.next++
	w.mutex.Unlock()
	path := w.options.Disk.PathJoin(w.options.Scratch, fmt.Sprintf("%d.sst", s.id))
	heap, err := createHeap(w.db, w.options, path, s.id)
	if err != nil {
		return nil, err
	}
	out := &segmentWriter{segment: s, heap: heap, dictionary: dictionaryWriter{heap: heap}, primers: map[*primer]address{}}
	if err = errors.Join(fill(out), out.close()); err == nil {
		err = w.db.Ingest(w.ctx, []string{path})
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("writing the index: %w", err), disk.Remove(w.options.Disk, path))
	}
	s.attach(w.cache)
	return s, nil
}
