package parse

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"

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
	text     page.Text
}

func newReaders(pdf extract.PDFReader) readers {
	// Twice the cores, since a reader that has finished waits for the page before its own.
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

// convert reads the captures that next gives on all cores, and writes them in their order.
func (pool readers) convert(ctx context.Context, next func(*dump.Capture, *[]byte) error, route router) (pages int, err error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	written := make(chan struct{})
	close(written)
	for ; ctx.Err() == nil; pages++ {
		r := <-pool
		var to *output
		if err = next(&r.capture, &r.buffer); err == nil {
			to, err = route(&r.capture, func() { <-written })
		}
		if err != nil {
			pool <- r
			break
		}
		previous, own := written, make(chan struct{})
		written = own
		go func() {
			err := r.read(ctx, to.settings)
			<-previous
			if err == nil {
				to.Add(&r.capture.Record, &r.text)
			} else {
				fail(err)
			}
			close(own)
			if r.capture, r.text = (dump.Capture{}), (page.Text{}); cap(r.buffer) > keptBuffer {
				r.buffer = nil
			}
			pool <- r
		}()
	}
	<-written
	if err == nil || errors.Is(err, io.EOF) {
		err = context.Cause(ctx)
	}
	return pages, err
}

func (r *reader) read(ctx context.Context, settings *site.Settings) error {
	record := &r.capture.Record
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
	return r.Read(ctx, extract.Response{URL: record.URL, Header: r.capture.Header, Body: r.capture.Body}, record, &r.text)
}
