package index

import (
	"math/bits"
	"slices"
)

// Cursor reads a List a whole block at a time. The zero value is ready for Reset.
type Cursor struct {
	Probe
	// IDs are the current block's pages; Counts and Marks go with them.
	IDs    []PageID
	Counts []uint32
	Marks  []Marks

	ids    [BlockSize]PageID
	counts [BlockSize]uint32
	marks  [BlockSize]Marks
	sums   [BlockSize + 1]int // of the counts before each page's; then of all
}

// Reset points the cursor at a list, and keeps its memory.
func (c *Cursor) Reset(list List) {
	c.Probe.Reset(list)
	c.IDs = nil
}

// Seek moves to the first block that reaches id, and gives the index in IDs of the first page not below it.
func (c *Cursor) Seek(id PageID) (at int, ok bool) {
	for id < End {
		if (len(c.IDs) == 0 || id < c.first || id >= c.next) && (!c.moveTo(id) || !c.decode()) {
			c.IDs = nil
			break
		}
		if at, _ = slices.BinarySearch(c.IDs, id); at < len(c.IDs) {
			return at, true
		}
		id = c.next
	}
	return 0, false
}

// NextBlock moves to the first block after Reset, and from then on to the following one.
func (c *Cursor) NextBlock() bool {
	_, ok := c.Seek(c.next)
	return ok
}

func (c *Cursor) decode() bool {
	b := &c.block
	c.IDs, c.Counts, c.Marks = c.ids[:b.size], c.counts[:b.size], c.marks[:b.size]
	least := c.first
	for i, rest := uint(0), b.highs; rest != 0; i, rest = i+1, rest&(rest-1) {
		id := b.base + PageID(bits.TrailingZeros64(rest))
		if b.low > 0 {
			id = b.idAt(i, uint(bits.TrailingZeros64(rest)))
		}
		if id < least || id > maxPageID {
			return c.fail(nil)
		}
		c.IDs[i], c.Counts[i], c.Marks[i], least = id, b.count(i), b.marksOf(i), id+1
		c.sums[i+1] = c.sums[i] + int(c.Counts[i])
	}
	return least <= c.next || c.fail(nil)
}

// appendGaps appends the first position and then the gaps of the page IDs[at].
func (c *Cursor) appendGaps(gaps []uint32, at int) []uint32 {
	return c.Probe.appendGaps(gaps, c.sums[at], int(c.Counts[at]), c.sums[len(c.IDs)])
}
