package index

import (
	"bytes"
	"encoding/binary"
	"sort"

	"webindex/pkg/codec"
)

// A dictionary is a segment's entries (terms.go) in order, in leaves of about
// 16 KB, or 4 in a large segment. Its root lists each leaf's first entry and address. Root and leaves are
// records that start with their length. A leaf is:
//
//	the number of runs, and each run's offset from the first, in 2 bytes each, little-endian
//	runs of 16 entries; each entry has, as varints and bytes:
//	  how many bytes it shares with the one before (0 at a run's start), and the rest with its length
//	  its number of postings and, unless that is 0, their address less the one before in the run
const (
	leafSize = 16 << 10
	runSize  = 16
)

type dictionaryWriter struct {
	heap          *heapWriter
	root          []byte
	offsets, runs []byte
	first, last   []byte
	entries       int
	lastAddress   address
	size          int
}

func (w *dictionaryWriter) add(entry []byte, pages int, at address) {
	shared := 0
	if w.entries == 0 {
		w.first = append(w.first[:0], entry...)
	}
	if w.entries%runSize == 0 {
		w.offsets, w.lastAddress = binary.LittleEndian.AppendUint16(w.offsets, uint16(len(w.runs))), 0
	} else {
		for shared < min(len(entry), len(w.last)) && entry[shared] == w.last[shared] {
			shared++
		}
	}
	w.runs = codec.AppendUint(codec.AppendString(codec.AppendUint(w.runs, shared), entry[shared:]), pages)
	if pages > 0 {
		w.runs, w.lastAddress = codec.AppendUint(w.runs, at-w.lastAddress), at
	}
	w.last, w.entries = append(w.last[:0], entry...), w.entries+1
	if len(w.runs) >= leafSize || w.heap.fine && len(w.runs) >= finePack {
		w.closeLeaf()
	}
}

func (w *dictionaryWriter) closeLeaf() {
	leaf := codec.AppendUint(make([]byte, 0, 16+len(w.offsets)+len(w.runs)), 2+len(w.offsets)+len(w.runs))
	leaf = append(append(binary.LittleEndian.AppendUint16(leaf, uint16(len(w.offsets)/2)), w.offsets...), w.runs...)
	w.heap.closePack()
	before := w.heap.size
	w.root = codec.AppendUint(codec.AppendString(w.root, w.first), w.heap.addApart(leaf))
	w.offsets, w.runs, w.entries, w.size = w.offsets[:0], w.runs[:0], 0, w.size+w.heap.size-before
}

func (w *dictionaryWriter) close() address {
	if w.entries > 0 {
		w.closeLeaf()
	}
	return w.heap.add(codec.AppendString(nil, w.root))
}

type leafEntry struct {
	head  uint64 // of first, which spares most comparisons a wait for memory
	first []byte
	at    address
}

// headOf gives numbers that are in the order of the entries, where they differ.
func headOf(entry []byte) uint64 {
	var head [8]byte
	copy(head[:], entry)
	return binary.BigEndian.Uint64(head[:])
}

func (s *segment) root() ([]leafEntry, error) {
	if leaves := s.leaves.Load(); leaves != nil {
		return *leaves, nil
	}
	data, err := s.sized(s.dictionary)
	if err != nil {
		return nil, err
	}
	var leaves []leafEntry
	d := codec.NewDecoder(data)
	for d.Len() > 0 {
		first := d.Bytes()
		leaves = append(leaves, leafEntry{headOf(first), first, address(d.Uint())})
	}
	if d.Err() == nil {
		s.leaves.Store(&leaves)
	}
	return leaves, d.Err()
}

// scanner walks a segment's dictionary. When seek or next gives false, it is at the end or has an err.
type scanner struct {
	segment *segment
	leaves  []leafEntry
	leaf    int
	offsets []byte
	runs    []byte // of the leaf
	rest    []byte // of runs, after the entry
	read    int    // entries of the leaf, up to this one

	entry []byte
	pages int
	at    address
	err   error
}

func (c *scanner) list() List { return List{segment: c.segment, at: c.at, Pages: c.pages} }

// split gives the entry's term, its kind and what follows that.
func (c *scanner) split() (term []byte, kind byte, form []byte) {
	term, form, _ = bytes.Cut(c.entry, []byte{0})
	if len(form) == 0 {
		return term, stemKind, nil
	}
	return term, form[0], form[1:]
}

func (c *scanner) fail() bool {
	c.rest, c.leaf = nil, len(c.leaves)
	if c.err == nil {
		c.err = damaged("the dictionary of segment %d cannot be read", c.segment.id)
	}
	return false
}

func (c *scanner) openLeaf(number int) bool {
	if c.leaf = number; number >= len(c.leaves) {
		return false
	}
	data, err := c.segment.sized(c.leaves[number].at)
	if err != nil || len(data) < 2 {
		c.err = err
		return c.fail()
	}
	end := 2 + 2*int(binary.LittleEndian.Uint16(data))
	if end == 2 || end > len(data) {
		return c.fail()
	}
	c.offsets, c.runs, c.rest, c.read = data[2:end], data[end:], data[end:], 0
	return true
}

func (c *scanner) run(number int) []byte {
	return c.runs[min(len(c.runs), int(binary.LittleEndian.Uint16(c.offsets[2*number:]))):]
}

func (c *scanner) startsAfter(number int, target []byte) bool {
	run := c.run(number)
	length, rest := uvarint(run[min(1, len(run)):])
	return bytes.Compare(rest[:min(length, uint64(len(rest)))], target) > 0
}

// leadsTo reports whether target's place is further on in the current leaf.
func (c *scanner) leadsTo(target []byte) bool {
	return c.leaf < len(c.leaves) && bytes.Compare(c.entry, target) < 0 &&
		(c.leaf+1 == len(c.leaves) || bytes.Compare(c.leaves[c.leaf+1].first, target) > 0)
}

// seek moves to the first entry of a segment that is not below target.
func (c *scanner) seek(s *segment, target []byte) bool {
	if c.err != nil {
		return false
	}
	first, end := 0, 0 // the target's place is in one of these runs of the leaf
	if c.segment == s && c.leadsTo(target) {
		// A word's forms, and the next term that may be like a misspelt word, are mostly a few entries on.
		first, end = (c.read-1)/runSize, (c.read-1)/runSize+1
		for step := 1; end < len(c.offsets)/2 && !c.startsAfter(end, target); step *= 2 {
			first, end = end, min(end+step, len(c.offsets)/2)
		}
	} else {
		c.segment = s
		if c.leaves, c.err = s.root(); c.err != nil {
			return false
		}
		head := headOf(target)
		after := sort.Search(len(c.leaves), func(i int) bool {
			leaf := &c.leaves[i]
			return leaf.head > head || leaf.head == head && bytes.Compare(leaf.first, target) > 0
		})
		if !c.openLeaf(max(0, after-1)) {
			return false
		}
		end = len(c.offsets) / 2
	}
	first += sort.Search(end-first-1, func(i int) bool { return c.startsAfter(first+1+i, target) })
	if first*runSize > c.read {
		c.rest, c.read = c.run(first), first*runSize
	}
	for c.next() {
		if bytes.Compare(c.entry, target) >= 0 {
			return true
		}
	}
	return false
}

func (c *scanner) next() bool {
	if len(c.rest) == 0 && !c.openLeaf(c.leaf+1) {
		return false
	}
	if c.read%runSize == 0 {
		c.entry, c.at = c.entry[:0], 0
	}
	shared, rest := uvarint(c.rest)
	length, rest := uvarint(rest)
	if shared > uint64(len(c.entry)) || length > uint64(len(rest)) {
		return c.fail()
	}
	c.entry = append(c.entry[:shared], rest[:length]...)
	pages, rest := uvarint(rest[length:])
	if pages > 0 {
		var step uint64
		step, rest = uvarint(rest)
		c.at += address(step)
	}
	if rest == nil || pages > uint64(c.segment.pages) {
		return c.fail()
	}
	c.pages, c.rest, c.read = int(pages), rest, c.read+1
	return true
}

// uvarint reads a number, and gives the bytes after it; these are nil if b is damaged or nil.
func uvarint(b []byte) (uint64, []byte) {
	n := uint64(0)
	for i, c := range b {
		if n |= uint64(c&0x7f) << (7 * uint(i)); c < 0x80 {
			return n, b[i+1:]
		}
	}
	return 0, nil
}
