package index

import (
	"math/bits"
	"slices"
)

// Hit is a posting of a page in some window.
type Hit struct {
	Offset uint32 // in the window
	At     uint32 // in the list
	Count  uint32
	Marks  Marks
}

// Sieve says which postings are wanted of a list.
type Sieve struct {
	Base  PageID // of the window
	Pages *PageSet
	// Many is about how many those pages are.
	Many int
	// Least, if above 1, leaves out the postings that have a lower count and are in no Field before Body.
	Least uint32
}

// scanOdds is how many postings can be read in order in the time that it takes to look one page up.
const scanOdds = 6

// Gather appends the postings that pass a sieve, from the page at an offset on. The list
// has no posting from the window's end to before next.
func (p *Probe) Gather(hits []Hit, s *Sieve, offset int) (_ []Hit, next PageID) {
	end := s.Base + Window
	for offset = s.Pages.Next(offset); offset < Window; offset = s.Pages.Next(int(p.next - s.Base)) {
		if !p.moveTo(s.Base + PageID(offset)) {
			return hits, End
		}
		start := len(hits)
		switch next = end; {
		case p.base >= end:
			return hits, p.base
		case s.Least > 1:
			hits = p.pick(hits, s)
		case p.low == 0:
			hits, next = p.overlay(hits, s)
		case s.Many*scanOdds<<(p.low%32) >= Window:
			hits, next = p.scan(hits, s, offset)
		default:
			hits, next = p.lookUp(hits, s, offset)
		}
		for i := range hits[start:] {
			h := &hits[start+i]
			h.At, h.Count, h.Marks = h.At+uint32(p.number*BlockSize), p.count(uint(h.At)), p.marksOf(uint(h.At))
		}
		if p.next >= end {
			return hits, max(end, min(next, p.next))
		}
	}
	return hits, end
}

// The four ways to sift the current block give each Hit its Offset, and its place in the block.
// Those that give an id give the block's first one beyond the window, or a lower one, or End if it has none.

// pick takes the postings that stand out.
func (p *Probe) pick(hits []Hit, s *Sieve) []Hit {
	wanted, width, at := uint32(0), uint(p.markWidth), uint(p.marks)
	for rest := p.marked; rest != 0; rest, at = rest&(rest-1), at+width {
		wanted |= rest & -rest & uint32(int32(WholeShare-bitsAt(p.data, at, width))>>31)
	}
	if 1<<(p.countWidth%32)+1 >= s.Least {
		width, at = uint(p.countWidth), uint(p.counts)
		for rest := p.repeated; rest != 0; rest, at = rest&(rest-1), at+width {
			wanted |= rest & -rest & uint32(int32(s.Least-3-bitsAt(p.data, at, width))>>31)
		}
	}
	for ; wanted != 0; wanted &= wanted - 1 {
		i := uint(bits.TrailingZeros32(wanted))
		if offset := uint32(p.id(i) - s.Base); offset < Window && s.Pages.Has(int(offset)) {
			hits = append(hits, Hit{Offset: offset, At: uint32(i)})
		}
	}
	return hits
}

// overlay is for ids that are a bitmap.
func (p *Probe) overlay(hits []Hit, s *Sieve) (_ []Hit, next PageID) {
	from := int(p.base) - int(s.Base)
	for both := p.highs & s.Pages.from(from); both != 0; both &= both - 1 {
		hits = append(hits, Hit{Offset: uint32(from + bits.TrailingZeros64(both)), At: uint32(bits.OnesCount64(p.highs & (both&-both - 1)))})
	}
	if p.highs>>uint(Window-from) == 0 {
		return hits, End
	}
	return hits, 0
}

// scan reads every id, and takes no branch on which are wanted.
func (p *Probe) scan(hits []Hit, s *Sieve, offset int) (_ []Hit, next PageID) {
	n := len(hits)
	hits = slices.Grow(hits, BlockSize)[:n+BlockSize]
	for i, rest := p.from(s.Base + PageID(offset)); rest != 0; i, rest = i+1, rest&(rest-1) {
		id := p.idAt(i, uint(bits.TrailingZeros64(rest)))
		if at := uint32(id - s.Base); at < Window {
			hits[n].Offset, hits[n].At = at, uint32(i)
			n += int(s.Pages[at/64] >> (at % 64) & 1)
		} else if id > s.Base {
			return hits[:n], id
		}
	}
	return hits[:n], End
}

// lookUp leaps from the pages to the ids and back.
func (p *Probe) lookUp(hits []Hit, s *Sieve, offset int) (_ []Hit, next PageID) {
	for offset < Window && s.Base+PageID(offset) < p.next {
		i, id := p.seek(s.Base + PageID(offset))
		if id-s.Base >= Window {
			return hits, id
		}
		if offset = int(id - s.Base); s.Pages.Has(offset) {
			hits = append(hits, Hit{Offset: uint32(offset), At: uint32(i)})
		}
		offset = s.Pages.Next(offset + 1)
	}
	return hits, 0
}
