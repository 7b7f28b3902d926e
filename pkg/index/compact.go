package index

import (
	"encoding/binary"

	"webindex/pkg/codec"
)

// A compact list is in stretches of 128 postings, and can only be read from the start of one. Its record is:
//
//	if there are several stretches, for each, little-endian: its last id (4 bytes),
//	  its offset from the first (4), and the address of its positions (8)
//	each stretch: its first id as a varint; the ids' gaps less 1, packed (packed.go);
//	  (count - 1) × 2, plus 1 where there are Marks, packed; those Marks, as varints
//	the last stretch's positions
//
// For example, a word that is the 10th and 14th of page 5's body, which starts at position 40, is 05 02 31 04.
const (
	stretchSize = 128
	skipSize    = 16
)

// appendCompact writes a list of fewer than fewestInBlocks postings, but for its positions.
func appendCompact(b []byte, postings []posting) []byte {
	var gaps, codes [fewestInBlocks]uint32
	for i, p := range postings {
		gaps[i], codes[i] = uint32(p.id-postings[max(i, 1)-1].id-1), (p.count-1)<<1|min(uint32(p.marks), 1)
	}
	b = appendPacked(appendPacked(codec.AppendUint(b, postings[0].id), gaps[1:len(postings)]), codes[:len(postings)])
	for _, p := range postings {
		if p.marks != 0 {
			b = codec.AppendUint(b, p.marks)
		}
	}
	return b
}

// expansion is a compact list as blocks, so that there is one way to search a list.
type expansion struct {
	firsts, offsets, blocks []byte
	runs                    []positionsRun // for each block
	postings                []posting
	numbers                 []uint32
}

// positionsRun is where a block's positions lie among those of its stretch.
type positionsRun struct {
	data          []byte // or nil
	at            address
	before, total int
}

func (e *expansion) reset() {
	if cap(e.runs) > stretchSize {
		*e = expansion{}
	}
	clear(e.runs)
	e.firsts, e.offsets, e.blocks, e.runs = e.firsts[:0], e.offsets[:0], e.blocks[:0], e.runs[:0]
}

func (p *Probe) expand(data []byte) bool {
	if p.expanded == nil {
		p.expanded = new(expansion)
	}
	e, skips := p.expanded, data[:0]
	if p.Pages > stretchSize {
		size := min(len(data), (p.Pages+stretchSize-1)/stretchSize*skipSize)
		skips, data = data[:size], data[size:]
	}
	for left := p.Pages; left > 0; left -= stretchSize {
		var run positionsRun
		if data, run.total = e.readStretch(data, min(left, stretchSize)); data == nil {
			return p.fail(nil)
		} else if left <= stretchSize {
			run.data = data
		} else {
			run.at, skips = address(binary.LittleEndian.Uint64(skips[8:])), skips[skipSize:]
		}
		for rest := e.postings; len(rest) > 0; {
			some := rest[:min(len(rest), BlockSize)]
			e.firsts = binary.LittleEndian.AppendUint32(e.firsts, uint32(some[0].id))
			e.offsets = binary.LittleEndian.AppendUint32(e.offsets, uint32(len(e.blocks)))
			e.blocks, e.runs, rest = appendBlock(e.blocks, some), append(e.runs, run), rest[len(some):]
			for _, each := range some {
				run.before += int(each.count)
			}
		}
	}
	e.blocks = append(e.blocks, make([]byte, padding)...)
	p.firsts, p.offsets, p.blocks = e.firsts, e.offsets, e.blocks
	return true
}

// readStretch decodes n postings. It gives the bytes after them, or nil if they are damaged, and the sum of their counts.
func (e *expansion) readStretch(data []byte, n int) (rest []byte, total int) {
	e.numbers, e.postings = append(e.numbers[:0], make([]uint32, 2*n)...), e.postings[:0]
	gaps, codes := e.numbers[:n], e.numbers[n:]
	id, rest := uvarint(data)
	rest = unpack(unpack(rest, n-1, 0, gaps[:n-1]), n, 0, codes)
	for i, code := range codes {
		var marks uint64
		if code&1 != 0 {
			marks, rest = uvarint(rest)
		}
		if id > maxPageID || code>>1 >= maxOccurrences || marks > uint64(allMarks) {
			return nil, 0
		}
		e.postings = append(e.postings, posting{PageID(id), code>>1 + 1, Marks(marks)})
		id, total = id+uint64(gaps[i])+1, total+int(code>>1)+1
	}
	return rest, total
}
