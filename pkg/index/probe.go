package index

import (
	"encoding/binary"
	"math"
	"slices"
)

// A list of postings is in order of page id. One of fewer than 8, and any in a segment of
// format 1, is in the form of compact.go. Any other is in blocks (block.go), and its record is:
//
//	if there is one block, its base as a varint, shifted right by the width of its low parts
//	else each block's first id, then each one's offset from the first block, in 4 bytes, little-endian;
//	  and as a varint the address of the first block's positions
//	each block and, as a varint, the address of its positions less the first block's
//	but for the last block, the positions themselves
//
// A block's positions are one packed run (packed.go): for each page, the first position and then
// the gaps. Keys and link text have none, and 0 for their addresses.
const fewestInBlocks = 8

// End is above every page's id.
const End PageID = math.MaxUint32

// Match says how a list's term relates to the word that was looked up.
type Match uint8

// The kinds of match.
const (
	Exact   Match = iota
	Variant       // another form with the same stem
	Part          // the word, as a part of a longer one
)

// List is the pages of one segment that hold a term.
type List struct {
	segment *segment
	at      address
	Pages   int // replaced ones included
	Term    string
	Match   Match
}

// Segment holds the list. A posting is stale unless the page's row names that segment.
func (l *List) Segment() SegmentID { return l.segment.id }

// Same reports whether two lists are the same postings.
func (l *List) Same(other List) bool { return l.segment == other.segment && l.at == other.at }

// Family is what the list was made from.
func (l *List) Family() Family { return l.segment.family }

// Probe reads the postings of chosen pages from a List, in any order. The zero value
// is ready for Reset. After damage it finds nothing more, and has an Err.
type Probe struct {
	block              // the current one
	first, next PageID // ids from first to before next can only be in the current block; next is 0 without one
	number      int
	firsts      []byte // nil until the list is open
	offsets     []byte
	blocks      []byte
	positions   address
	List
	Err      error
	expanded *expansion // of a compact list; kept for its memory
	only     [8]byte    // the first id and the offset of a list's only block
}

// Reset points the probe at a list, and keeps its memory.
func (p *Probe) Reset(list List) {
	if p.expanded != nil {
		p.expanded.reset()
	}
	*p = Probe{List: list, expanded: p.expanded}
}

func (p *Probe) fail(err error) bool {
	if err == nil {
		err = damaged("a list of pages in segment %d cannot be read", p.segment.id)
	}
	p.Err, p.next = err, 0
	return false
}

func (p *Probe) compact() bool { return p.Pages < fewestInBlocks || p.segment.format < blockFormat }

func (p *Probe) openList() bool {
	if p.Err != nil || p.Pages == 0 {
		return false
	}
	data, err := p.segment.record(p.at)
	if err != nil {
		return p.fail(err)
	}
	table := 4 * ((p.Pages + BlockSize - 1) / BlockSize)
	switch {
	case p.compact():
		return p.expand(data)
	case p.Pages <= BlockSize:
		base, rest := uvarint(data)
		if len(rest) == 0 {
			return p.fail(nil)
		}
		binary.LittleEndian.PutUint64(p.only[:], uint64(uint32(base)<<(rest[0]&31)))
		p.firsts, p.offsets, p.blocks = p.only[:4], p.only[4:], rest
	case len(data) < 2*table:
		return p.fail(nil)
	default:
		positions, rest := uvarint(data[2*table:])
		p.firsts, p.offsets, p.blocks, p.positions = data[:table], data[table:2*table], rest, address(positions)
	}
	return true
}

func (p *Probe) firstOf(number int) PageID {
	if 4*number+4 > len(p.firsts) {
		return End
	}
	return PageID(binary.LittleEndian.Uint32(p.firsts[4*number:]))
}

// blockOf gives the number of the last block that starts no later than id, or else 0. It looks near the current block first.
func (p *Probe) blockOf(id PageID) int {
	number, step := p.number, 1
	for ; number > 0 && p.firstOf(number) > id; step *= 2 {
		number = max(0, number-step)
	}
	for step = 1; p.firstOf(number+step) <= id; step *= 2 {
		number += step
	}
	for step /= 2; step > 0; step /= 2 {
		if p.firstOf(number+step) <= id {
			number += step
		}
	}
	return number
}

// moveTo opens the block in which id, which is below End, has its place.
func (p *Probe) moveTo(id PageID) bool {
	return id >= p.first && id < p.next || (p.firsts != nil || p.openList()) && p.enter(p.blockOf(id))
}

func (p *Probe) enter(number int) bool {
	offset, first := int(binary.LittleEndian.Uint32(p.offsets[4*number:])), p.firstOf(number)
	p.number, p.first, p.next = number, first, p.firstOf(number+1)
	if p.Err != nil || offset > len(p.blocks) || first > maxPageID || first >= p.next || !p.open(p.blocks[offset:], min(BlockSize, p.Pages-number*BlockSize)) {
		return p.fail(p.Err)
	}
	if p.base = first >> (p.low % 32) << (p.low % 32); number == 0 {
		p.first = 0
	}
	return true
}

// Find gives a page's place in the list, if that has it.
func (p *Probe) Find(id PageID) (at uint32, ok bool) {
	if !p.moveTo(id) {
		return 0, false
	}
	i, found := p.seek(id)
	return uint32(p.number*BlockSize) + uint32(i), found == id
}

// reach opens the block of a place that Find or Gather gave.
func (p *Probe) reach(at uint32) bool {
	return p.number == int(at/BlockSize) && p.Err == nil || p.enter(int(at/BlockSize))
}

// Mention gives how often and where the term stands on the page at a place.
func (p *Probe) Mention(at uint32) (count uint32, marks Marks) {
	if !p.reach(at) {
		return 0, 0
	}
	return p.count(uint(at)), p.marksOf(uint(at))
}

// Positions appends those of the term on the page at a place, in order.
func (p *Probe) Positions(positions []uint32, at uint32) []uint32 {
	if !p.reach(at) {
		return positions
	}
	start := len(positions)
	before, total := p.span(uint(at))
	positions = p.appendGaps(positions, before, int(p.count(uint(at))), total)
	sum := uint32(0)
	for i, gap := range positions[start:] {
		sum += gap
		positions[start+i] = sum
	}
	return positions
}

// appendGaps reads count numbers from an index on, of the total in the current block's positions.
func (p *Probe) appendGaps(gaps []uint32, from, count, total int) []uint32 {
	var data []byte
	var err error
	switch {
	case p.Err != nil:
		return gaps
	case p.compact():
		run := p.expanded.runs[p.number]
		if data, from, total = run.data, from+run.before, run.total; data == nil {
			data, err = p.segment.record(run.at)
		}
	case p.next == End:
		data = p.rest()
	default:
		step, _ := uvarint(p.rest())
		data, err = p.segment.record(p.positions + address(step))
	}
	start := len(gaps)
	if err == nil && count <= 8*len(data) {
		if gaps = slices.Grow(gaps, count)[:start+count]; unpack(data, total, from, gaps[start:]) != nil {
			return gaps
		}
	}
	p.fail(err)
	return gaps[:start]
}
