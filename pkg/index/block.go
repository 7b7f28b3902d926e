package index

import (
	"encoding/binary"
	"math/bits"
)

// A block holds up to 32 postings, of which any one can be read without the others. It is:
//
//	3 bytes, little-endian, from the lowest bit: the width of the ids' low parts (5 bits), the length of
//	  their high parts less 1 (6), 0 or the width of the counts plus 1 (5), the width of the Marks (5)
//	then bits, from the lowest of each byte:
//	  the ids' high parts, then their low parts
//	  unless that 0 says that all counts are 1: a bit for each posting whose count is more, then those counts less 2
//	  unless their width is 0: a bit for each posting that has Marks, then those Marks
//
// Ids are in Elias and Fano's code, counted from the block's base: its first id with the low part
// cleared. The i-th id sets bit i plus its high part. Where the low parts have no width, the ids
// lie within 64 of each other, and each sets the bit of its own number.
const (
	BlockSize  = 32
	blockHead  = 3
	widestHigh = 64
)

// posting says how a term stands on one page.
type posting struct {
	id    PageID
	count uint32
	marks Marks
}

// lowWidth is that of the low parts of these postings' ids.
func lowWidth(postings []posting) uint {
	first, last, n := postings[0].id, postings[len(postings)-1].id, len(postings)
	if last-first < widestHigh {
		return 0
	}
	room := PageID(min(2*n, widestHigh-n))
	width := uint(max(1, bits.Len32(uint32(last-first))-bits.Len32(uint32(room))))
	for last>>width-first>>width > room {
		width++
	}
	return width
}

func appendBlock(b []byte, postings []posting) []byte {
	low := lowWidth(postings)
	base, step := postings[0].id>>low, PageID(min(low, 1))
	var highs uint64
	var repeated, marked, counts, marks uint32
	for i, p := range postings {
		highs |= 1 << ((p.id>>low - base + PageID(i)*step) % widestHigh)
		repeated, counts = repeated|min(p.count-1, 1)<<(i%BlockSize), counts|(max(p.count, 2)-2)
		marked, marks = marked|min(uint32(p.marks), 1)<<(i%BlockSize), marks|uint32(p.marks)
	}
	high, countWidth, markWidth := uint(bits.Len64(highs)), uint(bits.Len32(counts)), uint(bits.Len32(marks))
	w := bitWriter{bytes: b}
	w.add(uint32(low|(high-1)<<5|(countWidth+uint(min(repeated, 1)))<<11|markWidth<<16), 8*blockHead)
	w.add(uint32(highs), min(high, 32))
	w.add(uint32(highs>>32), max(high, 32)-32)
	for _, p := range postings {
		w.add(uint32(p.id)&(1<<low-1), low)
	}
	w.add(repeated, uint(len(postings))*uint(min(repeated, 1)))
	for ; repeated != 0; repeated &= repeated - 1 {
		w.add(postings[bits.TrailingZeros32(repeated)].count-2, countWidth)
	}
	w.add(marked, uint(len(postings))*uint(min(marked, 1)))
	for ; marked != 0; marked &= marked - 1 {
		w.add(uint32(postings[bits.TrailingZeros32(marked)].marks), markWidth)
	}
	return w.close()
}

// block reads one block where it lies.
type block struct {
	data             []byte
	highs            uint64
	base             PageID
	repeated, marked uint32
	// Where each part starts, in bits, and where the last one ends.
	lows, counts, marks, end         uint16
	size, low, countWidth, markWidth uint8
}

// open reports whether data holds a whole block of that size, and the padding. Its base is for the caller to set.
func (b *block) open(data []byte, size int) bool {
	if len(data) < blockHead+padding {
		return false
	}
	head, n, room := uint(binary.LittleEndian.Uint32(data)), uint(size), 8*uint(len(data)-padding)
	low, high, counted, markWidth := head&31, head>>5&63+1, head>>11&31, head>>16&31
	b.data, b.highs = data, binary.LittleEndian.Uint64(data[blockHead:])<<((64-high)&63)>>((64-high)&63)
	lows, countBits, markBits := 8*blockHead+high, n&-((counted+31)/32), n&-((markWidth+31)/32)
	counts, countWidth := lows+n*low+countBits, max(counted, 1)-1
	if counts > room {
		return false
	}
	b.repeated = bitsAt(data, counts-countBits, countBits)
	marks := counts + countWidth*uint(bits.OnesCount32(b.repeated)) + markBits
	if marks > room {
		return false
	}
	b.marked = bitsAt(data, marks-markBits, markBits)
	end := marks + markWidth*uint(bits.OnesCount32(b.marked))
	b.lows, b.counts, b.marks, b.end = uint16(lows), uint16(counts), uint16(marks), uint16(end)
	b.size, b.low, b.countWidth, b.markWidth = uint8(size), uint8(low), uint8(countWidth), uint8(markWidth)
	return end <= room && bits.OnesCount64(b.highs) == size
}

// rest is what follows the block.
func (b *block) rest() []byte { return b.data[(b.end+7)/8:] }

// idAt gives the i-th id, given the place of its bit among the high parts. The low parts must have a width.
func (b *block) idAt(i, place uint) PageID {
	low := uint(b.low) % 32
	return b.base + PageID(uint32(place-i)<<low|bitsAt(b.data, uint(b.lows)+i*low, low))
}

func (b *block) id(i uint) PageID {
	if b.low == 0 {
		return b.base + PageID(nthBit(b.highs, i))
	}
	return b.idAt(i, nthBit(b.highs, i))
}

// from gives the number of a posting before which all are below id, and the high parts' bits from its own on.
func (b *block) from(id PageID) (i uint, rest uint64) {
	if id <= b.base {
		return 0, b.highs
	}
	place := uint(id-b.base) >> (b.low % 32)
	if b.low > 0 && place > 0 {
		if place > widestHigh-uint(b.size) {
			return uint(b.size), 0
		}
		place = nthBit(^b.highs, place-1) + 1
	}
	rest = b.highs >> place << place
	return uint(int(b.size) - bits.OnesCount64(rest)), rest
}

// seek gives the first posting that is not below id, or End.
func (b *block) seek(id PageID) (i uint, found PageID) {
	i, rest := b.from(id)
	if b.low == 0 && rest != 0 {
		return i, b.base + PageID(bits.TrailingZeros64(rest))
	}
	for ; rest != 0; i, rest = i+1, rest&(rest-1) {
		if found = b.idAt(i, uint(bits.TrailingZeros64(rest))); found >= id {
			return i, found
		}
	}
	return i, End
}

// count takes no branch, and nor does marksOf.
func (b *block) count(i uint) uint32 {
	width := uint(b.countWidth)
	at := uint(b.counts) + width*uint(bits.OnesCount32(b.repeated&(1<<(i%32)-1)))
	return 1 + (1+bitsAt(b.data, at, width))&-(b.repeated>>(i%32)&1)
}

func (b *block) marksOf(i uint) Marks {
	width := uint(b.markWidth)
	at := uint(b.marks) + width*uint(bits.OnesCount32(b.marked&(1<<(i%32)-1)))
	return Marks(bitsAt(b.data, at, width) & -(b.marked >> (i % 32) & 1))
}

// span gives the sum of the counts of the postings before the i-th, and that of all.
func (b *block) span(i uint) (before, total int) {
	width, at := uint(b.countWidth), uint(b.counts)
	earlier, all := uint(bits.OnesCount32(b.repeated&(1<<(i%32)-1))), uint(bits.OnesCount32(b.repeated))
	before = sumAt(b.data, at, width, earlier)
	return before + int(i%BlockSize+earlier), before + sumAt(b.data, at+earlier*width, width, all-earlier) + int(uint(b.size)+all)
}
