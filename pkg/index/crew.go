package index

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"sync"

	"webindex/pkg/disk"
)

const (
	// crewWords is the load of all builders together at which they write their segments.
	crewWords  = 6_000_000
	maxWorkers = 8
	// A task is this much text: enough to keep neighbouring pages in one segment, little enough to share the work evenly.
	taskBytes = 2 << 20
)

// crew is the Writer's workers. Waiting for an idle one holds back the caller, which bounds memory.
type crew struct {
	idle        chan *worker
	busy        sync.WaitGroup
	limit       int // of a builder's load
	queued      []*draft
	queuedBytes int
	shared      bool // since the last Drain, there was enough work to share out
}

// worker is what one core needs to make segments.
type worker struct {
	builders    [families]*builder
	text, links textWriter
	growing     [families]*growingSegment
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
	w.crew.shared = true
	return w.assign(w.takeQueued())
}

// Occupy gives a crew that has nothing to do the pages that wait, few as they may be. Call it before other long work.
// They go to a worker that has pages already, so that a small commit still makes one segment.
func (w *Writer) Occupy() {
	if len(w.crew.queued) == 0 || len(w.crew.idle) < cap(w.crew.idle) {
		return
	}
	chosen := <-w.crew.idle
	for range len(w.crew.idle) {
		if chosen.builders == [families]*builder{} {
			w.crew.idle <- chosen
			chosen = <-w.crew.idle
		}
	}
	w.start(chosen, w.takeQueued())
}

// takeQueued makes a task of the drafts that wait.
func (w *Writer) takeQueued() func(*worker) error {
	drafts := w.crew.queued
	w.crew.queued, w.crew.queuedBytes = nil, 0
	return func(worker *worker) error {
		worker.links.light = true
		if err := errors.Join(worker.text.prepare(drafts), worker.links.prepare(nil)); err != nil {
			return err
		}
		for _, d := range drafts {
			if err := w.analyse(worker, d); err != nil {
				return err
			}
		}
		return nil
	}
}

func (w *Writer) analyse(worker *worker, d *draft) error {
	b := worker.builders[d.family]
	if b == nil {
		b = &builder{family: d.family, text: &worker.text, vocabulary: vocabulary{stoplist: w.options.Stoplist}}
		if b.reset(); d.family != Content {
			b.text = &worker.links
		}
		worker.builders[d.family] = b
	}
	limit := w.crew.limit
	if d.family != Content {
		limit /= 4
	}
	b.reserve(len(d.doc.Text.Body)/4, limit)
	record, words := b.add(d, d.doc)
	w.mutex.Lock()
	d.doc, d.record, d.primer = nil, record, b.text.primer
	w.mutex.Unlock()
	if d.family == Content {
		w.indexed.Add(int64(words))
	}
	if b.load() >= limit {
		// Link text comes in no order of id, so its runs could not be joined.
		return w.flush(worker, b, d.family != Content)
	}
	return context.Cause(w.ctx)
}

// Drain turns every draft into part of a segment, and frees the workers' memory.
func (w *Writer) Drain() error {
	if !w.crew.shared {
		w.crew.busy.Wait()
	}
	w.crew.shared = false
	w.Occupy()
	if err := w.assign(w.takeQueued()); err != nil {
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
					if err := w.flush(worker, b, true); err != nil {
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

// stopCrew waits for the workers, and drops their unfinished segments.
func (w *Writer) stopCrew() {
	w.crew.busy.Wait()
	for range cap(w.crew.idle) {
		worker := <-w.crew.idle
		for _, g := range worker.growing {
			if g != nil {
				_ = w.finish(g, nil) // it fails, since the Writer has stopped
			}
		}
		worker.dismiss()
		w.crew.idle <- worker
	}
}
