package extract

import (
	"context"

	"webindex/pkg/page"
	"webindex/pkg/site"
)

// Printed is the text of a PDF.
type Printed struct {
	Title, Subject, Keywords string
	Modified                 string // as PDF writes dates
	Pages                    []string
}

// PDFReader reads a PDF; pdf.Engine.Read is one. Its error says in plain words what is wrong with the file.
type PDFReader func(ctx context.Context, body []byte) (Printed, error)

// Reader reads pages, reusing its buffers. It is not safe for concurrent use.
type Reader struct {
	pdf      PDFReader
	settings site.Settings
	finder   Finder
}

// NewReader makes a Reader with the default settings.
func NewReader(pdf PDFReader) *Reader { return &Reader{pdf: pdf, settings: site.DefaultSettings()} }

// Configure sets the Reader up for a site's pages.
func (r *Reader) Configure(settings site.Settings) error {
	r.settings = settings
	return nil
}

// Read sets the record's Outcome, Type, Flags, Reason, Modified, Target and Links, and replaces the text.
// It fails only when ctx ends.
func (r *Reader) Read(ctx context.Context, response Response, record *page.Record, text *page.Text) error {
	found := r.finder.Find(response, &r.settings)
	record.Type, _ = response.typeOfBody()
	record.Outcome, record.Target, record.Links = page.Fetched, found.Canonical, nil
	for _, u := range found.Links {
		record.Links = append(record.Links, page.Link{URL: u})
	}
	*text = page.Text{}
	return ctx.Err()
}
