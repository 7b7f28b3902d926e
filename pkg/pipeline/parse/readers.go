package parse

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync"

	"webindex/pkg/codec"
	"webindex/pkg/dump"
	"webindex/pkg/extract"
	"webindex/pkg/page"
	"webindex/pkg/site"
	"webindex/pkg/spool"
)

// keptBuffer is the largest buffer that a reader keeps for the next page.
const keptBuffer = 8 << 20

// readers are the idle page readers. Their number bounds the pages in memory, over all files.
type readers chan *reader

type reader struct {
	*extract.Reader
	pdf      extract.PDFReader
	settings *site.Settings
	buffer   []byte
	capture  dump.Capture
}

func newReaders(pdf extract.PDFReader) readers {
	// Twice the cores, so that one dump is read while another waits for the disk.
	pool := make(readers, 2*runtime.GOMAXPROCS(0))
	for range cap(pool) {
		pool <- &reader{Reader: extract.NewReader(pdf), pdf: pdf}
	}
	return pool
}

// output is where a site's pages go, and the settings that they are read with.
type output struct {
	settings *site.Settings
	*spool.UpdateWriter
}

// router picks a capture's output. Before it publishes one, it calls settle, which waits for the pages under way.
type router func(c *dump.Capture, settle func()) (*output, error)

// conversion is one file on its way through the readers.
type conversion struct {
	next    func(*dump.Capture, *[]byte) error
	route   router
	results *sequence

	mu    sync.Mutex // over the input
	pages int
	err   error // io.EOF at its end
}

// convert reads the captures that next gives on all cores, and writes them in their order.
func (pool readers) convert(ctx context.Context, next func(*dump.Capture, *[]byte) error, route router) (pages int, err error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	hiring, enough := context.WithCancel(ctx)
	defer enough()
	c := &conversion{next: next, route: route, results: newSequence()}
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			select {
			case r := <-pool:
				c.work(ctx, r, fail)
				enough()
				pool <- r
			case <-hiring.Done():
			}
		})
	}
	workers.Wait()
	if c.err == nil || errors.Is(c.err, io.EOF) {
		return c.pages, context.Cause(ctx)
	}
	return c.pages, c.err
}

// work keeps one reader to the file's end, so that what it remembers of the site stays in the core's cache.
func (c *conversion) work(ctx context.Context, r *reader, fail context.CancelCauseFunc) {
	for ctx.Err() == nil {
		into := c.take(r)
		if into == nil {
			return
		}
		if err := r.read(ctx, into); err != nil {
			into.to = nil
			fail(err)
		}
		c.results.finish(into)
		if r.capture = (dump.Capture{}); cap(r.buffer) > keptBuffer {
			r.buffer = nil
		}
	}
}

// take gives the reader the next capture, and the place for its result; or nil if there is none.
func (c *conversion) take(r *reader) *result {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err == nil {
		c.err = c.next(&r.capture, &r.buffer)
	}
	var to *output
	if c.err == nil {
		to, c.err = c.route(&r.capture, c.results.settle)
	}
	if c.err != nil {
		return nil
	}
	c.pages++
	return c.results.begin(to)
}

func (r *reader) read(ctx context.Context, into *result) error {
	into.record = r.capture.Record
	record, settings := &into.record, into.to.settings
	if record.Outcome != page.Fetched {
		return nil
	}
	if r.settings != settings {
		if err := r.Configure(*settings); err != nil {
			return fmt.Errorf("%w: its settings: %w", codec.ErrCorrupt, err)
		}
		r.settings = settings
	}
	// Reading sets all flags anew, but only the crawler knows that it made a URL up.
	probe := record.Flags & page.Probe
	defer func() { record.Flags |= probe }()
	// A page that the extractor chokes on must not stop its dump, and with it the site, for good.
	defer func() {
		if cause := recover(); cause != nil {
			*record = page.Record{URL: record.URL, Outcome: page.Failed, Status: record.Status, At: record.At, Reason: fmt.Sprint("it could not be read: ", cause)}
			r.Reader, r.settings = extract.NewReader(r.pdf), nil
		}
	}()
	return r.Read(ctx, extract.Response{URL: record.URL, Header: r.capture.Header, Body: r.capture.Body}, record, &into.text)
}
