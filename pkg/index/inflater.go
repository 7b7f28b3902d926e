package index

import (
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// inflater is a decoder with the primer that it last used.
type inflater struct {
	decoder *zstd.Decoder
	primer  *byte
	primed  []byte // the start of a frame whose first blocks are that primer
	raw     []byte
}

var inflaters = sync.Pool{New: func() any { return new(inflater) }}

const (
	// maxChunk is above the largest page that a crawl accepts.
	maxChunk = 1 << 30
	// frameStart is zstd's magic number, no size or dictionary, and a window of 4 MB; see RFC 8878, section 3.1.1.
	frameStart = "\x28\xb5\x2f\xfd\x00\x60"
	maxBlock   = 128 << 10
)

// inflate appends a frame's content to b.
func (f *inflater) inflate(b, frame []byte) (_ []byte, err error) {
	if f.decoder == nil {
		if f.decoder, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxChunk)); err != nil {
			return nil, err
		}
	}
	return f.decoder.DecodeAll(frame, b)
}

// inflateChunk gives the content of a frame that was made with a primer, or with none. It is good until the next call.
//
// A raw dictionary is what a frame would have had before its first block. So the primer is put there, as
// raw blocks: the library's decoder for frames with no dictionary is quicker by far more than the copy costs.
func (f *inflater) inflateChunk(frame, sample []byte) ([]byte, error) {
	if f.raw == nil {
		f.raw = make([]byte, 0, primerSize+2*maxBlock)
	}
	if len(sample) == 0 {
		return f.inflate(f.raw, frame)
	}
	var header zstd.Header
	blocks, err := header.DecodeAndStrip(frame)
	if err != nil {
		return nil, err
	}
	if &sample[0] != f.primer {
		f.primer, f.primed = &sample[0], append(slices.Grow(f.primed[:0], len(sample)+maxBlock), frameStart...)
		for block := range slices.Chunk(sample, maxBlock) {
			head := len(block) << 3
			f.primed = append(append(f.primed, byte(head), byte(head>>8), byte(head>>16)), block...)
		}
	}
	raw, err := f.inflate(f.raw, append(f.primed, blocks...))
	if err != nil {
		return nil, err
	}
	return raw[len(sample):], nil
}
