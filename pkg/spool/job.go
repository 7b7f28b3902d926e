package spool

import (
	"errors"
	"io"
	"iter"
	"math"
	"time"

	"webindex/pkg/codec"
	"webindex/pkg/page"
	"webindex/pkg/site"
)

// JobHeader heads a .retr file. One frame for each Known follows: its URL,
// depth, 1 if it is kept and else 0, validators, and why it was skipped.
type JobHeader struct {
	Header
	Queued   time.Time `json:"queued,omitzero"`
	Full     bool      `json:"full,omitempty"`     // the job holds no validators
	Only     site.URL  `json:"only,omitempty"`     // the page of a SinglePage job
	Probe    bool      `json:"probe,omitempty"`    // ask for made-up URLs at the end, unless the crawl met a real 404
	Failures int       `json:"failures,omitempty"` // how many crawls in a row have failed
}

// Known is a URL that the catalog's links or roots lead to, or whose text it keeps.
// A whole crawl visits every one, since an unchanged page shows no links.
type Known struct {
	URL        site.URL
	Depth      int  // links from the nearest start
	Kept       bool // the catalog holds its text, so a ChangedCrawl checks it
	Validators page.Validators
	Skipped    string // the reason, if its last record was page.Skipped
}

// WriteJob writes a .retr file.
func WriteJob(w io.Writer, header JobHeader, known iter.Seq2[Known, error]) error {
	fw := NewFrameWriter(w, Job, header)
	var b []byte
	for k, err := range known {
		if err != nil {
			return err
		}
		kept := 0
		if k.Kept {
			kept = 1
		}
		b = k.Validators.Append(codec.AppendUint(codec.AppendUint(codec.AppendString(b[:0], k.URL), k.Depth), kept))
		b = codec.AppendString(b, k.Skipped)
		fw.Frame(b)
	}
	return fw.Close()
}

// ReadJob reads a .retr file, and hands each known URL to visit.
func ReadJob(r io.Reader, visit func(Known)) (header JobHeader, err error) {
	fr, err := NewFrameReader(r, Job, &header)
	for err == nil {
		var frame []byte
		if frame, err = fr.Next(); errors.Is(err, io.EOF) {
			return header, nil
		} else if err != nil {
			break
		}
		d := codec.NewDecoder(frame)
		k := Known{URL: site.URL(d.Text()), Depth: d.UpTo(math.MaxInt32), Kept: d.UpTo(1) == 1}
		k.Validators.Decode(d)
		k.Skipped = d.Text()
		if err = d.Err(); err == nil {
			visit(k)
		}
	}
	return header, err
}

// ReadJobHeader reads no more of a .retr file than its header.
func ReadJobHeader(r io.Reader) (header JobHeader, err error) {
	_, err = NewFrameReader(r, Job, &header)
	return header, err
}
