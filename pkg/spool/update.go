package spool

// An .update file and its .excerpt have the same Header. Then the update has a
// frame for each URL, and a last one if the part ends its crawl:
//
//	1, page.Record, the number of links, and for each: URL, text, flags
//	2, End as JSON
//
// Most links repeat, so their URLs and texts are written once: 0 and the
// string for a new one, else its number among the new ones, from 1. URLs and
// texts are numbered apart, and both start again from 1 at a record before
// which either has reached 65,536.
//
// The excerpt has a frame for each Fetched record, in the same order: the URL, then page.Text.

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"

	"webindex/pkg/codec"
	"webindex/pkg/page"
	"webindex/pkg/site"
)

const (
	recordFrame = 1
	endFrame    = 2
	maxRepeats  = 1 << 16
)

// UpdateWriter writes an .update file with its .excerpt.
type UpdateWriter struct {
	update, excerpt Draft
	records, texts  *FrameWriter
	urls            map[site.URL]int
	labels          map[string]int
	buffer          []byte
}

// CreateUpdate starts the pair of files that the header's stamp names.
func CreateUpdate(ctx context.Context, s Spool, header Header) (*UpdateWriter, error) {
	update, err := s.Create(ctx, header.Name(Update))
	if err != nil {
		return nil, err
	}
	excerpt, err := s.Create(ctx, header.Name(Excerpt))
	if err != nil {
		update.Discard()
		return nil, err
	}
	return &UpdateWriter{
		update: update, excerpt: excerpt,
		records: NewFrameWriter(update, Update, header), texts: NewFrameWriter(excerpt, Excerpt, header),
		urls: map[site.URL]int{}, labels: map[string]int{},
	}, nil
}

// Add writes a record and, if it is Fetched, its text. It keeps neither, but for the links' strings.
func (w *UpdateWriter) Add(record *page.Record, text *page.Text) {
	if max(len(w.urls), len(w.labels)) >= maxRepeats {
		clear(w.urls)
		clear(w.labels)
	}
	b := codec.AppendUint(record.Append(append(w.buffer[:0], recordFrame)), len(record.Links))
	for _, link := range record.Links {
		b = codec.AppendUint(appendOnce(appendOnce(b, w.urls, link.URL), w.labels, link.Text), link.Flags)
	}
	w.records.Frame(b)
	if record.Outcome == page.Fetched {
		b = text.Append(codec.AppendString(b[:0], record.URL))
		w.texts.Frame(b)
	}
	w.buffer = b
}

func appendOnce[T ~string](b []byte, seen map[T]int, s T) []byte {
	if number, ok := seen[s]; ok {
		return codec.AppendUint(b, number)
	}
	seen[s] = len(seen) + 1
	return codec.AppendString(append(b, 0), s)
}

// Publish hands the pair on, the excerpt first. The end is nil unless this is the crawl's last part.
func (w *UpdateWriter) Publish(end *End) error {
	defer w.Discard()
	if end != nil {
		data, err := json.Marshal(end)
		if err != nil {
			return err
		}
		w.records.Frame(append([]byte{endFrame}, data...))
	}
	if err := errors.Join(w.texts.Close(), w.records.Close()); err != nil {
		return err
	}
	if err := w.excerpt.Publish(); err != nil {
		return err
	}
	return w.update.Publish()
}

// Discard drops the pair, unless it was published.
func (w *UpdateWriter) Discard() {
	w.excerpt.Discard()
	w.update.Discard()
}

// UpdateReader reads an .update file with its .excerpt.
type UpdateReader struct {
	Header Header
	// End is set once Next has given io.EOF, if this is the crawl's last part.
	End *End

	files          []io.Closer
	records, texts *FrameReader
	urls           []site.URL
	labels         []string
}

// OpenUpdate opens a claimed pair. It checks both files' checksums first, so
// that damage shows before anything is applied.
func OpenUpdate(ctx context.Context, s Spool, stamp Stamp) (*UpdateReader, error) {
	r := &UpdateReader{}
	var err error
	if r.texts, err = r.open(ctx, s, stamp.Name(Excerpt)); errors.Is(err, ErrGone) {
		err = fmt.Errorf("%w: its .excerpt is missing", ErrCorrupt)
	}
	if err == nil {
		r.records, err = r.open(ctx, s, stamp.Name(Update))
	}
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

func (r *UpdateReader) open(ctx context.Context, s Spool, name Name) (*FrameReader, error) {
	file, err := s.Open(ctx, name)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(Verify(file, name.Kind), file.Close()); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if file, err = s.Open(ctx, name); err != nil {
		return nil, err
	}
	r.files = append(r.files, file)
	r.Header = Header{}
	frames, err := NewFrameReader(file, name.Kind, &r.Header)
	if err == nil && r.Header.Stamp != name.Stamp {
		err = fmt.Errorf("%s: %w: it was written as %s", name, ErrCorrupt, r.Header.Name(name.Kind))
	}
	return frames, err
}

// Next gives the next record, with its text if it is Fetched, or io.EOF. The caller may keep both.
func (r *UpdateReader) Next() (*page.Record, *page.Text, error) {
	frame, err := r.records.Next()
	for err == nil && frame[0] == endFrame {
		if err := json.Unmarshal(frame[1:], &r.End); err != nil {
			return nil, nil, fmt.Errorf("%w: its end record: %w", ErrCorrupt, err)
		}
		frame, err = r.records.Next()
	}
	if err != nil {
		return nil, nil, err
	}
	record, err := r.decodeRecord(frame)
	if err != nil || record.Outcome != page.Fetched {
		return record, nil, err
	}
	if frame, err = r.texts.Next(); err != nil {
		return nil, nil, cutShort(err)
	}
	d, text := codec.NewDecoder(frame), new(page.Text)
	if site.URL(d.Bytes()) != record.URL {
		return nil, nil, fmt.Errorf("%w: its .excerpt belongs to another .update", ErrCorrupt)
	}
	text.Decode(d)
	return record, text, d.Err()
}

func (r *UpdateReader) decodeRecord(frame []byte) (*page.Record, error) {
	if max(len(r.urls), len(r.labels)) >= maxRepeats {
		r.urls, r.labels = r.urls[:0], r.labels[:0]
	}
	d, record := codec.NewDecoder(frame), new(page.Record)
	if d.Uint() != recordFrame {
		d.Fail()
	}
	record.Decode(d)
	if n := d.Count(); n > 0 {
		record.Links = make([]page.Link, n)
	}
	for i := range record.Links {
		record.Links[i] = page.Link{URL: readOnce(d, &r.urls), Text: readOnce(d, &r.labels), Flags: page.LinkFlags(d.UpTo(math.MaxUint8))}
	}
	return record, d.Err()
}

func readOnce[T ~string](d *codec.Decoder, seen *[]T) T {
	if number := d.UpTo(len(*seen)); number > 0 {
		return (*seen)[number-1]
	}
	s := T(d.Bytes())
	*seen = append(*seen, s)
	return s
}

// Close closes both files.
func (r *UpdateReader) Close() (err error) {
	for _, file := range r.files {
		err = errors.Join(err, file.Close())
	}
	return err
}
