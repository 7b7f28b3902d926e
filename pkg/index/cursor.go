package index

import (
	"encoding/binary"
	"math"
	"slices"
	"sort"
)

// A list of postings is in order of page id, in blocks of 128. Its record is:
//
//	if there are several blocks, for each, little-endian: its last id (4 bytes),
//	  its offset from the first block (4), and the address of its positions (8)
//	each block: its first id as a varint; the ids' gaps less 1, packed (packed.go);
//	  (count - 1) × 2, plus 1 where there are Marks, packed; those Marks, as varints
//	the last block's positions
//
// A block's positions are one packed run: for each page, the first position and
// then the gaps. Keys and link text have none. For example, a word that is the 10th and 14th
// of page 5's body, which starts at position 40, is 05 02 31 04.
const (
	BlockSize = 128
	skipSize  = 16
)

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

// Family is what the list was made from.
func (l *List) Family() Family { return l.segment.family }

// Fresh reports that no posting is stale.
func (l *List) Fresh() bool { return l.segment.live == l.segment.pages }

// Cursor reads a List a block at a time, in any order. The zero value is ready for Reset.
// After damage it finds nothing more, and has an Err.
type Cursor struct {
	List
	Err error
	// IDs are the current block's pages. After Load, Counts and Marks go with them.
	IDs    []PageID
	Counts []uint32
	Marks  []Marks

	skips, blocks []byte
	block         int    // the current one, or -1
	from          PageID // ids from here to the block's last can only be in this block
	rest          []byte // what follows the part of the block that is decoded
	loaded        bool
	// before is how many positions precede those of IDs[summed]; total is how many the block has.
	summed, before, total int
}

// Reset points the cursor at a list, and keeps its memory.
func (c *Cursor) Reset(list List) {
	*c = Cursor{List: list, block: -1, IDs: c.IDs[:0], Counts: c.Counts, Marks: c.Marks}
}

func (c *Cursor) fail(err error) bool {
	if err == nil {
		err = damaged("a list of pages in segment %d cannot be read", c.segment.id)
	}
	c.Err, c.IDs = err, c.IDs[:0]
	return false
}

// Seek moves to the first block that reaches id, and gives the index in IDs of the first page not below it.
func (c *Cursor) Seek(id PageID) (at int, ok bool) {
	if (len(c.IDs) == 0 || id < c.from || id > c.IDs[len(c.IDs)-1]) && !c.moveTo(id) {
		return 0, false
	}
	if id > c.IDs[0] {
		at, _ = slices.BinarySearch(c.IDs, id)
	}
	return at, at < len(c.IDs)
}

// NextBlock moves to the first block after Reset, and from then on to the following one.
func (c *Cursor) NextBlock() bool {
	id := PageID(0)
	if len(c.IDs) > 0 {
		id = c.IDs[len(c.IDs)-1] + 1
	}
	_, ok := c.Seek(id)
	return ok
}

func (c *Cursor) lastOf(block int) PageID {
	return PageID(binary.LittleEndian.Uint32(c.skips[block*skipSize:]))
}

func (c *Cursor) moveTo(id PageID) bool {
	blocks := (c.Pages + BlockSize - 1) / BlockSize
	if c.Err != nil || blocks == 0 || c.blocks == nil && !c.open(blocks) {
		return false
	}
	block, data := 0, c.blocks
	if blocks > 1 {
		if block = c.block + 1; block >= blocks || c.lastOf(block) < id || block > 0 && c.lastOf(block-1) >= id {
			block = sort.Search(blocks, func(i int) bool { return c.lastOf(i) >= id })
		}
		if block == blocks {
			return false
		}
		if c.from = 0; block > 0 {
			c.from = c.lastOf(block-1) + 1
		}
		data = data[min(len(data), int(binary.LittleEndian.Uint32(c.skips[block*skipSize+4:]))):]
	} else if c.block == 0 {
		return false
	}
	c.block, c.loaded = block, false
	if !c.decodeIDs(data, min(BlockSize, c.Pages-block*BlockSize)) || blocks > 1 && c.IDs[len(c.IDs)-1] != c.lastOf(block) {
		return c.fail(nil)
	}
	return true
}

func (c *Cursor) open(blocks int) bool {
	data, err := c.segment.record(c.at)
	if blocks == 1 {
		blocks = 0
	}
	if err != nil || len(data) < blocks*skipSize {
		return c.fail(err)
	}
	c.skips, c.blocks = data[:blocks*skipSize], data[blocks*skipSize:]
	return true
}

func (c *Cursor) decodeIDs(data []byte, n int) bool {
	c.IDs, c.Counts = slices.Grow(c.IDs[:0], n)[:n], slices.Grow(c.Counts[:0], n)[:n]
	id, data := uvarint(data)
	gaps := c.Counts[1:] // free until Load
	if c.rest = unpack(data, n-1, 0, gaps); c.rest == nil || id > maxPageID {
		return false
	}
	c.IDs[0] = PageID(id)
	ids := c.IDs[1:][:len(gaps)]
	for i, gap := range gaps {
		id += uint64(gap) + 1
		ids[i] = PageID(id)
	}
	return id <= maxPageID
}

// Load decodes the current block's Counts and Marks.
func (c *Cursor) Load() bool { return c.loaded || c.load() }

func (c *Cursor) load() bool {
	n := len(c.IDs)
	c.Marks = slices.Grow(c.Marks[:0], n)[:n]
	counts := c.Counts[:n]
	rest, total := unpack(c.rest, n, 0, counts), 0
	for i, code := range counts {
		marks := uint32(0)
		if len(rest) >= 4 {
			// Without a branch, which the processor could not foresee: Marks take at most 3 bytes.
			b, marked := binary.LittleEndian.Uint32(rest), code&1
			second := b >> 7 & 1
			third := b >> 15 & second
			marks, rest = (b&0x7f|b>>1&0x3f80&-second|b>>2&0x1fc000&-third)&-marked, rest[(1+second+third)&-marked:]
		} else {
			rest = nil
		}
		counts[i], c.Marks[i] = code>>1+1, Marks(marks)
		total += int(code>>1) + 1
	}
	if rest == nil || total > n*maxOccurrences {
		return c.fail(nil)
	}
	c.rest, c.loaded, c.summed, c.before, c.total = rest, true, 0, 0, total
	return true
}

// Positions appends those of the term on the page IDs[at], in order.
func (c *Cursor) Positions(positions []uint32, at int) []uint32 {
	start := len(positions)
	positions = c.appendGaps(positions, at)
	sum := uint32(0)
	for i, gap := range positions[start:] {
		sum += gap
		positions[start+i] = sum
	}
	return positions
}

func (c *Cursor) appendGaps(gaps []uint32, at int) []uint32 {
	if !c.Load() {
		return gaps
	}
	data := c.rest
	if (c.block+1)*BlockSize < c.Pages {
		var err error
		if data, err = c.segment.record(address(binary.LittleEndian.Uint64(c.skips[c.block*skipSize+8:]))); err != nil {
			c.fail(err)
			return gaps
		}
	}
	if at < c.summed {
		c.summed, c.before = 0, 0
	}
	for ; c.summed < at; c.summed++ {
		c.before += int(c.Counts[c.summed])
	}
	start, count := len(gaps), int(c.Counts[at])
	if count > 8*len(data) {
		c.fail(nil)
		return gaps
	}
	if gaps = slices.Grow(gaps, count)[:start+count]; unpack(data, c.total, c.before, gaps[start:]) == nil {
		c.fail(nil)
		return gaps[:start]
	}
	return gaps
}
