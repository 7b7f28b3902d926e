package index

import (
	"encoding/binary"

	"webindex/pkg/codec"
)

// segmentWriter lays out a segment: first the stored records, then each entry's postings, in order.
type segmentWriter struct {
	segment    *segment
	heap       *heapWriter
	dictionary dictionaryWriter
	primers    map[*primer]address // plus 1

	// The list being written: its finished blocks, and the open one.
	pages          int
	skips, blocks  []byte
	last           PageID
	gaps, counts   []uint32
	marks          []byte
	positions      []uint32
	packed, record []byte
}

// begin starts the next posting of the list; its positions are then appended to w.positions as gaps.
func (w *segmentWriter) begin() {
	if len(w.gaps) < BlockSize {
		return
	}
	w.packed = appendPacked(w.packed[:0], w.positions)
	w.segment.sizes.positions += len(w.packed)
	w.closeBlock(w.heap.add(w.packed))
}

func (w *segmentWriter) end(id PageID, count int, marks Marks) {
	if len(w.gaps) == 0 {
		w.gaps = append(w.gaps, uint32(id))
	} else {
		w.gaps = append(w.gaps, uint32(id-w.last-1))
	}
	code := uint32(count-1) << 1
	if marks != 0 {
		code, w.marks = code|1, codec.AppendUint(w.marks, marks)
	}
	w.counts, w.last, w.pages = append(w.counts, code), id, w.pages+1
}

func (w *segmentWriter) closeBlock(positions address) {
	order := binary.LittleEndian
	w.skips = order.AppendUint64(order.AppendUint32(order.AppendUint32(w.skips, uint32(w.last)), uint32(len(w.blocks))), uint64(positions))
	w.blocks = append(appendPacked(appendPacked(codec.AppendUint(w.blocks, w.gaps[0]), w.gaps[1:]), w.counts), w.marks...)
	w.gaps, w.counts, w.marks, w.positions = w.gaps[:0], w.counts[:0], w.marks[:0], w.positions[:0]
}

// closeList files the postings since the last call under an entry, unless there were none.
func (w *segmentWriter) closeList(entry []byte) {
	if w.pages == 0 {
		return
	}
	w.packed = appendPacked(w.packed[:0], w.positions)
	w.closeBlock(0)
	if w.pages <= BlockSize {
		w.skips = w.skips[:0]
	}
	w.record = append(append(append(w.record[:0], w.skips...), w.blocks...), w.packed...)
	w.segment.sizes.positions += len(w.packed)
	w.dictionary.add(entry, w.pages, w.heap.add(w.record))
	w.pages, w.skips, w.blocks = 0, w.skips[:0], w.blocks[:0]
}

// closeText ends the stored records.
func (w *segmentWriter) closeText() {
	w.heap.closePack()
	w.segment.sizes.text, w.heap.fine = w.heap.size, w.heap.size > fineAbove
}

func (w *segmentWriter) close() error {
	w.segment.dictionary = w.dictionary.close()
	err := w.heap.close()
	sizes := &w.segment.sizes
	w.segment.packs, sizes.dictionary = int(w.heap.packs), w.dictionary.size
	sizes.postings = max(0, w.heap.size-sizes.text-sizes.dictionary-sizes.positions)
	return err
}
