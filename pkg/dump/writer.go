package dump

import (
	"bytes"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"strconv"
	"time"

	"webindex/pkg/page"
	"webindex/pkg/spool"
)

// Writer writes one part of a crawl. It is not safe for concurrent use.
type Writer struct {
	w           io.Writer
	sum         uint32
	size        int64
	err         error
	head, block bytes.Buffer
}

// omitted are the headers that no longer describe the stored body, or that may hold a secret.
var omitted = map[string]bool{"Content-Length": true, "Content-Encoding": true, "Transfer-Encoding": true, "Set-Cookie": true}

const warcFields = "application/warc-fields"

// NewWriter starts a dump on w, which should be buffered, as a spool.Draft is.
func NewWriter(w io.Writer, header spool.Header) (*Writer, error) {
	settings, err := json.Marshal(header)
	if err != nil {
		return nil, err
	}
	dw := &Writer{w: w}
	dw.begin("warcinfo", time.Now())
	fmt.Fprintf(&dw.block, "software: webindex\r\nformat: WARC File Format 1.1\r\nwebindex-version: %d\r\nwebindex-header: %s\r\n", FormatVersion, settings)
	return dw, dw.finish(warcFields, nil)
}

// Size is the number of bytes written so far.
func (w *Writer) Size() int64 { return w.size }

// Add writes a capture; it keeps nothing of it.
func (w *Writer) Add(c *Capture) error {
	r := &c.Record
	switch {
	case c.Header == nil:
		w.begin("metadata", r.At)
	case r.Outcome == page.Unchanged:
		w.begin("revisit", r.At)
		profile := "server-not-modified"
		if r.Status != http.StatusNotModified {
			profile = "identical-payload-digest"
			w.field("WARC-Payload-Digest", "xxh3-128:"+r.Validators.Hash.String())
		}
		w.field("WARC-Profile", "http://netpreserve.org/warc/1.1/revisits/"+profile)
	default:
		w.begin("response", r.At)
		if r.Outcome != page.Fetched {
			w.field("WARC-Truncated", "unspecified")
		}
	}
	w.field("WARC-Target-URI", string(r.URL))
	w.conclusions(r)
	if c.Header == nil {
		fmt.Fprintf(&w.block, "outcome: %s\r\n", outcomeNames[r.Outcome])
		return w.finish(warcFields, nil)
	}
	var body []byte
	if r.Outcome == page.Fetched {
		body = c.Body
	}
	fmt.Fprintf(&w.block, "HTTP/1.1 %03d %s\r\n", r.Status, http.StatusText(int(r.Status)))
	_ = c.Header.WriteSubset(&w.block, omitted) // a bytes.Buffer takes every write
	fmt.Fprintf(&w.block, "Content-Length: %d\r\n\r\n", len(body))
	return w.finish("application/http;msgtype=response", body)
}

func (w *Writer) conclusions(r *page.Record) {
	w.field("Webindex-Outcome", outcomeNames[r.Outcome])
	w.field("Webindex-Status", strconv.Itoa(int(r.Status)))
	if r.Flags != 0 {
		w.field("Webindex-Flags", strconv.Itoa(int(r.Flags)))
	}
	if r.Validators.Hash != (page.Hash{}) {
		w.field("Webindex-Hash", r.Validators.Hash.String())
	}
	for _, text := range textFields(r) {
		if *text.value != "" {
			w.field(text.name, strconv.Quote(*text.value))
		}
	}
}

type textField struct {
	name  string
	value *string
}

func textFields(r *page.Record) [5]textField {
	return [...]textField{
		{"Webindex-Reason", &r.Reason}, {"Webindex-Target", (*string)(&r.Target)}, {"Webindex-Type", (*string)(&r.Type)},
		{"Webindex-Etag", &r.Validators.ETag}, {"Webindex-Last-Modified", &r.Validators.LastModified},
	}
}

// Close seals the dump; end is nil unless this is the crawl's last part. The underlying writer stays open.
func (w *Writer) Close(end *spool.End) error {
	data, err := json.Marshal(end)
	if err != nil {
		return err
	}
	w.begin("metadata", time.Now())
	fmt.Fprintf(&w.block, "webindex-end: %s\r\n", data)
	w.describe(warcFields, nil)
	w.field(sealField, sealOf(w.sum, w.head.Bytes(), w.block.Bytes()))
	return w.flush(nil)
}

func (w *Writer) begin(kind string, at time.Time) {
	w.head.Reset()
	w.block.Reset()
	var id [16]byte
	_, _ = rand.Read(id[:])
	id[6], id[8] = id[6]&0x0f|0x40, id[8]&0x3f|0x80
	w.head.WriteString("WARC/1.1\r\n")
	w.field("WARC-Type", kind)
	b := append(w.head.AvailableBuffer(), "WARC-Record-ID: <urn:uuid:"...)
	for _, group := range [...][]byte{id[:4], id[4:6], id[6:8], id[8:10]} {
		b = append(hex.AppendEncode(b, group), '-')
	}
	b = append(hex.AppendEncode(b, id[10:]), ">\r\nWARC-Date: "...)
	w.head.Write(append(at.UTC().AppendFormat(b, time.RFC3339), "\r\n"...))
}

func (w *Writer) field(name, value string) {
	for _, piece := range [...]string{name, ": ", value, "\r\n"} {
		w.head.WriteString(piece)
	}
}

var recordEnd = []byte("\r\n\r\n")

const sealField = "Webindex-Seal"

// sealOf sums all of a dump but the seal's own line: what came before its record, the fields above it, and its block.
func sealOf(before uint32, fields, block []byte) string {
	return fmt.Sprintf("%08x", crc32.Update(crc32.Update(before, castagnoli, fields), castagnoli, block))
}

func (w *Writer) finish(contentType string, body []byte) error {
	w.describe(contentType, body)
	return w.flush(body)
}

func (w *Writer) describe(contentType string, body []byte) {
	w.field("Content-Type", contentType)
	w.field("Content-Length", strconv.Itoa(w.block.Len()+len(body)))
}

func (w *Writer) flush(body []byte) error {
	w.head.WriteString("\r\n")
	for _, piece := range [...][]byte{w.head.Bytes(), w.block.Bytes(), body, recordEnd} {
		if w.err == nil {
			w.sum, w.size = crc32.Update(w.sum, castagnoli, piece), w.size+int64(len(piece))
			_, w.err = w.w.Write(piece)
		}
	}
	return w.err
}
