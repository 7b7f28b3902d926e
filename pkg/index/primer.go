package index

import (
	"github.com/klauspost/compress/zstd"

	"webindex/pkg/codec"
)

// A primer is a sample of some pages' text that serves as a raw zstd dictionary
// for them and the pages that follow. Chunks are too small to compress well without one.
type primer struct{ sample []byte }

const (
	primerSize  = 128 << 10
	sampleSize  = 512
	primerID    = 1
	primerEvery = 1 << 20   // bytes of text
	primerLeast = 512 << 10 // less text than this would not repay a primer
)

func newEncoder(level zstd.EncoderLevel, more ...zstd.EOption) (*zstd.Encoder, error) {
	// Pebble sums every block, so frames need no sums of their own.
	return zstd.NewWriter(nil, append(more, zstd.WithEncoderLevel(level), zstd.WithEncoderConcurrency(1),
		zstd.WithEncoderCRC(false), zstd.WithAllLitEntropyCompression(true), zstd.WithWindowSize(2*primerSize))...)
}

// deflater compresses chunks of text.
type deflater struct {
	encoder *zstd.Encoder
	primer  *primer // or nil
	// light is for texts of a few lines. They have no primer, and their bytes are coded with their pack, whose many texts share one table.
	light bool
	since int // bytes compressed with it
}

// prepare readies the deflater for these drafts, with a new primer if it is time for one.
func (f *deflater) prepare(drafts []*draft) (err error) {
	total := 0
	for _, d := range drafts {
		total += len(d.doc.Text.Body)
	}
	if f.encoder == nil {
		f.encoder, err = newEncoder(zstd.SpeedFastest, zstd.WithNoEntropyCompression(f.light))
	}
	if err == nil && !f.light && total >= primerLeast && (f.primer == nil || f.since >= primerEvery) {
		f.primer, f.since = &primer{sampleOf(drafts, total)}, 0
		err = f.encoder.ResetWithOptions(nil, zstd.WithEncoderDictRaw(primerID, f.primer.sample))
	}
	f.since += total
	return err
}

// sampleOf takes short stretches at even steps through the drafts' bodies.
func sampleOf(drafts []*draft, total int) []byte {
	sample, step, at := make([]byte, 0, primerSize), total/(primerSize/sampleSize), 0
	for _, d := range drafts {
		body := d.doc.Text.Body
		for ; at < len(body); at += step {
			sample = append(sample, body[at:min(len(body), at+sampleSize)]...)
		}
		at -= len(body)
	}
	return sample
}

// addStored adds a page's record after its primer, unless the segment has that already.
func (w *segmentWriter) addStored(record []byte, p *primer) address {
	at, written := w.primers[p]
	if p != nil && !written {
		w.record = codec.AppendString(w.record[:0], p.sample)
		at = w.heap.addApart(w.record) + 1
		w.primers[p] = at
	}
	return w.addPrimed(record, at)
}

// addPrimed adds a page's record, given its primer's address plus 1, or 0 for none.
func (w *segmentWriter) addPrimed(record []byte, primer address) address {
	w.record = codec.AppendString(codec.AppendUint(w.record[:0], primer), record)
	w.segment.pages++
	return w.heap.add(w.record)
}

// storedAt reads what addStored wrote: the primer's address plus 1, or 0 for none, and the record with its length.
func (s *segment) storedAt(at address) (record []byte, primer address, err error) {
	data, err := s.record(at)
	if err != nil {
		return nil, 0, err
	}
	d := codec.NewDecoder(data)
	primer = address(d.Uint())
	return d.Bytes(), primer, d.Err()
}

// sample reads the primer that storedAt named.
func (s *segment) sample(primer address) ([]byte, error) {
	if primer == 0 {
		return nil, nil
	}
	return s.sized(primer - 1)
}
