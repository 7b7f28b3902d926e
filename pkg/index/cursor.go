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

// Same reports whether two lists are the same postings.
func (l *List) Same(other List) bool { return l.segment == other.segment && l.at == other.at }

// Family is what the list was made from.
func (l *List) Family() Family { return l.segment.family }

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
	*block        // the current one, or nil
	own           *block
	shelf         *Shelf
	shelved       []*block // by number
}

// Reset points the cursor at a list, and keeps its memory.
func (c *Cursor) Reset(list List) {
	if c.own != nil {
		c.own.rest = nil
	}
	clear(c.shelved)
	*c = Cursor{List: list, own: c.own, shelved: c.shelved[:0]}
}

// KeepOn makes the cursor, until its next Reset, keep the blocks that it decodes on a shelf while that has room.
func (c *Cursor) KeepOn(shelf *Shelf) { c.shelf = shelf }

func (c *Cursor) fail(err error) bool {
	if err == nil {
		err = damaged("a list of pages in segment %d cannot be read", c.segment.id)
	}
	c.Err, c.IDs = err, nil
	return false
}

// Seek moves to the first block that reaches id, and gives the index in IDs of the first page not below it.
func (c *Cursor) Seek(id PageID) (at int, ok bool) {
	if (len(c.IDs) == 0 || id < c.from || id > c.IDs[len(c.IDs)-1]) && !c.moveTo(id) {
		return 0, false
	}
	if id > c.IDs[0] {
		at = c.find(id)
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
	if blocks == 1 {
		return c.block == nil && c.decode(0, c.blocks)
	}
	number := 0
	if c.block != nil {
		number = c.number + 1
	}
	if number >= blocks || c.lastOf(number) < id || number > 0 && c.lastOf(number-1) >= id {
		if c.lastOf(blocks-1) < id {
			return false
		}
		number = sort.Search(blocks-1, func(i int) bool { return c.lastOf(i) >= id })
	}
	if number < len(c.shelved) && c.shelved[number] != nil {
		c.enter(c.shelved[number])
		return true
	}
	offset := int(binary.LittleEndian.Uint32(c.skips[number*skipSize+4:]))
	if !c.decode(number, c.blocks[min(len(c.blocks), offset):]) || c.IDs[len(c.IDs)-1] != c.lastOf(number) {
		return c.fail(nil)
	}
	if number > 0 {
		c.from = c.lastOf(number-1) + 1
	}
	return true
}

func (c *Cursor) enter(b *block) {
	c.block, c.IDs, c.Counts, c.Marks = b, b.ids[:b.size], b.counts[:b.size], b.marks[:b.size]
}

// decode moves to a block that is not on the shelf.
func (c *Cursor) decode(number int, data []byte) bool {
	b := c.shelf.take()
	if b != nil {
		if missing := number + 1 - len(c.shelved); missing > 0 {
			c.shelved = append(c.shelved, make([]*block, missing)...)
		}
		c.shelved[number] = b
	} else if b = c.own; b == nil {
		b = new(block)
		c.own = b
	}
	b.number, b.size, b.from, b.loaded = number, min(BlockSize, c.Pages-number*BlockSize), 0, false
	c.enter(b)
	return b.decodeIDs(data) || c.fail(nil)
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

// Load decodes the current block's Counts and Marks.
func (c *Cursor) Load() bool { return c.loaded || c.load() }

func (c *Cursor) load() bool { return c.decodeCounts() || c.fail(nil) }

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
	if (c.number+1)*BlockSize < c.Pages {
		var err error
		if data, err = c.segment.record(address(binary.LittleEndian.Uint64(c.skips[c.number*skipSize+8:]))); err != nil {
			c.fail(err)
			return gaps
		}
	}
	start, count := len(gaps), int(c.Counts[at])
	if count > 8*len(data) {
		c.fail(nil)
		return gaps
	}
	if gaps = slices.Grow(gaps, count)[:start+count]; unpack(data, int(c.before[c.size]), int(c.before[at]), gaps[start:]) == nil {
		c.fail(nil)
		return gaps[:start]
	}
	return gaps
}
