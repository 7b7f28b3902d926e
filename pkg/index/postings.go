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
	pages                   int
	firsts, offsets, blocks []byte
	firstPositions          address
	postings                []posting
	positions               []uint32
	packed, record          []byte
}

// begin starts the next posting of the list; its positions are then appended to w.positions as gaps.
func (w *segmentWriter) begin() {
	if len(w.postings) == BlockSize {
		w.closeFullBlock()
	}
}

func (w *segmentWriter) end(id PageID, count int, marks Marks) {
	w.postings = append(w.postings, posting{id, uint32(count), marks})
}

func (w *segmentWriter) closeFullBlock() {
	var at address
	if w.packPositions(); len(w.packed) > 0 {
		at = w.heap.add(w.packed)
	}
	if w.pages == 0 {
		w.firstPositions = at
	}
	w.closeBlock()
	w.blocks = codec.AppendUint(w.blocks, at-w.firstPositions)
}

func (w *segmentWriter) packPositions() {
	w.packed, w.positions = appendPacked(w.packed[:0], w.positions), w.positions[:0]
	w.segment.sizes.positions += len(w.packed)
}

func (w *segmentWriter) closeBlock() {
	order := binary.LittleEndian
	w.firsts, w.offsets = order.AppendUint32(w.firsts, uint32(w.postings[0].id)), order.AppendUint32(w.offsets, uint32(len(w.blocks)))
	w.blocks, w.pages, w.postings = appendBlock(w.blocks, w.postings), w.pages+len(w.postings), w.postings[:0]
}

// closeList files the postings since the last call under an entry, unless there were none.
func (w *segmentWriter) closeList(entry []byte) {
	pages, record := w.pages+len(w.postings), w.record[:0]
	switch {
	case pages == 0:
		return
	case pages < fewestInBlocks:
		record = appendCompact(record, w.postings)
	case pages <= BlockSize:
		record = appendBlock(codec.AppendUint(record, w.postings[0].id>>lowWidth(w.postings)), w.postings)
	default:
		w.closeBlock()
		record = append(codec.AppendUint(append(append(record, w.firsts...), w.offsets...), w.firstPositions), w.blocks...)
	}
	w.packPositions()
	w.record = append(record, w.packed...)
	w.dictionary.add(entry, pages, w.heap.add(w.record))
	w.pages, w.firsts, w.offsets, w.blocks, w.postings = 0, w.firsts[:0], w.offsets[:0], w.blocks[:0], w.postings[:0]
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
	w.segment.format, w.segment.packs, sizes.dictionary = formatVersion, int(w.heap.packs), w.dictionary.size
	sizes.postings = max(0, w.heap.size-sizes.text-sizes.dictionary-sizes.positions)
	return err
}
