package index

import (
	"encoding/binary"
	"math"
)

// block is one block of a list (cursor.go), decoded.
type block struct {
	number, size int
	from         PageID // ids from here to the block's last can only be in this block
	loaded       bool   // whether more than the ids are decoded
	rest         []byte // what follows the part that is decoded

	ids    [BlockSize]PageID
	counts [BlockSize]uint32
	marks  [BlockSize]Marks
	before [BlockSize + 1]uint32 // how many positions precede each page's; then how many there are
}

func (b *block) decodeIDs(data []byte) bool {
	id, data := uvarint(data)
	gaps := b.counts[1:b.size] // free until decodeCounts
	if b.rest = unpack(data, len(gaps), 0, gaps); b.rest == nil || id > maxPageID {
		return false
	}
	b.ids[0] = PageID(id)
	ids := b.ids[1:][:len(gaps)]
	for i, gap := range gaps {
		id += uint64(gap) + 1
		ids[i] = PageID(id)
	}
	return id <= maxPageID
}

func (b *block) decodeCounts() bool {
	counts := b.counts[:b.size]
	rest := unpack(b.rest, len(counts), 0, counts)
	// The pages with Marks are listed first, which takes no branch that the processor could not foresee.
	var marked [BlockSize]uint8
	total, n := uint64(0), uint32(0)
	for i, code := range counts {
		marked[n%BlockSize], n = uint8(i), n+code&1
		counts[i], b.before[i] = code>>1+1, uint32(total)
		total += uint64(code>>1) + 1
	}
	if rest == nil || total > min(uint64(len(counts))*maxOccurrences, math.MaxUint32) {
		return false
	}
	clear(b.marks[:b.size])
	at := 0
	for _, i := range marked[:n] {
		if at+4 > len(rest) {
			return false
		}
		// Marks take at most 3 bytes.
		code := binary.LittleEndian.Uint32(rest[at : at+4])
		second := code >> 7 & 1
		third := code >> 15 & second
		b.marks[i%BlockSize] = Marks(code&0x7f | code>>1&0x3f80&-second | code>>2&0x1fc000&-third)
		at += int(1 + second + third)
	}
	b.rest, b.loaded, b.before[b.size] = rest[at:], true, uint32(total)
	return true
}

// find gives the index of the first page not below id. It does not branch on the ids.
func (b *block) find(id PageID) int {
	at, id := 0, min(id, maxPageID+1)
	for n := b.size; n > 1; n -= n / 2 {
		at += n / 2 & int(int32(b.ids[(at+n/2)%BlockSize]-id)>>31)
	}
	return at + int((b.ids[at]-id)>>31)
}

// Shelf keeps decoded blocks for the cursors of one search, which first passes
// over its lists and then comes back for the positions on the best pages. The zero value is empty.
type Shelf struct {
	blocks []*block
	used   int
}

// shelfRoom, in blocks, is 2 MB.
const shelfRoom = 1 << 10

// take gives a spare block, or nil if the shelf is full or nil.
func (s *Shelf) take() *block {
	if s == nil || s.used == shelfRoom {
		return nil
	}
	if s.used == len(s.blocks) {
		s.blocks = append(s.blocks, new(block))
	}
	s.used++
	return s.blocks[s.used-1]
}

// Clear frees the shelf's room. Its cursors must be Reset before they are used again.
func (s *Shelf) Clear() {
	for _, b := range s.blocks[:s.used] {
		b.rest = nil
	}
	s.used = 0
}
